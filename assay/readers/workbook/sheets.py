"""Which of a workbook's sheets are read, and how they become one run of rows."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from assay.domain.column_names import ITEM_COLUMNS, ROW_NUMBERS, column_word
from assay.domain.limits import TITLE_LINES
from assay.domain.text import folded, quoted, trimmed
from assay.errors import InputError
from assay.readers.hints import Hints
from assay.readers.rows import Flag, Row
from assay.readers.tables import NO_QUESTION, Header, NoHeaderError, Record, header_index, table_rows
from assay.readers.workbook.book import Book, Sheet
from assay.readers.workbook.records import records_of

# Ids that restart do so at the top. A clash further down is reported like any other.
_ROWS_COMPARED = 200
_DEFAULT_NAME = re.compile(
    r"(?:(?:work)?sheet|工作表|工作簿|表格?|シート|시트|tabelle|feuil(?:le)?|hoja|foglio|planilha|blad|лист)\d*(?:\(\d+\))?"
)
_NAMES = {"id": [*ITEM_COLUMNS["id"].split(), *ROW_NUMBERS], "question": ITEM_COLUMNS["question"].split()}


def workbook_rows(path: Path, shown: str, header: Header) -> Iterator[Row]:
    with closing(Book(path, shown)) as book:
        yield from _book_rows(book, shown, header)


def _book_rows(book: Book, shown: str, header: Header) -> Iterator[Row]:
    sheets = _chosen(book.sheets, shown, header.hints)
    prefixed = len(sheets) > 1 and _ids_restart(book, sheets, shown, header)
    if prefixed:
        header.hints.on_notice(f"{shown}: the sheets use the same ids, so each id starts with its sheet's name.")
    skipped: list[tuple[Sheet, NoHeaderError]] = []
    read_any = False
    for sheet in sheets:
        name = trimmed(sheet.name)
        theme = "" if _DEFAULT_NAME.fullmatch(folded(name)) else name
        id_column = None
        try:
            for row in _sheet_rows(book, sheet, shown, header):
                read_any = True
                if prefixed and id_column is None:
                    id_column = _column_of("id", row.values, header.hints)
                values = row.values
                if id_column is not None and values.get(id_column):
                    values = {**values, id_column: f"{name}:{values[id_column]}"}
                yield row._replace(values=values, theme=theme)
        except NoHeaderError as error:
            skipped.append((sheet, error))
    if skipped and not read_any:
        raise skipped[0][1]
    for sheet, _ in skipped:
        header.hints.on_notice(f"{_place(shown, sheet)}: skipped, since it has no header that names {header.names}.")


def _chosen(sheets: list[Sheet], shown: str, hints: Hints) -> list[Sheet]:
    if hints.sheet:
        exact = [sheet for sheet in sheets if sheet.name == hints.sheet]
        if named := exact or [sheet for sheet in sheets if folded(sheet.name) == folded(hints.sheet)]:
            return named[:1]
        names = ", ".join(quoted(sheet.name) for sheet in sheets[:20])
        raise InputError(f"{shown}: there is no sheet {quoted(hints.sheet)}. Give --sheet one of {names}.")
    for sheet in sheets:
        if sheet.hidden:
            hints.on_notice(f"{_place(shown, sheet)}: skipped, since it is hidden. Unhide it, or name it with --sheet.")
    return [sheet for sheet in sheets if not sheet.hidden]


def _place(shown: str, sheet: Sheet) -> str:
    return f"{shown}, sheet {quoted(sheet.name)}"


def _sheet_rows(book: Book, sheet: Sheet, shown: str, header: Header) -> Iterator[Row]:
    where = _place(shown, sheet) if len(book.sheets) > 1 else shown
    content = book.content(sheet)
    records = records_of(content)
    top = list(islice(records, TITLE_LINES + 1))
    if (above := header_index([record.cells for record in top], header)) is not None:
        if top[above].pictures and not header.hints.read_flagged:
            raise InputError(f"{where}, row {top[above].number}: {NO_QUESTION}")
        if any(one.pictures or any(flag != Flag.DATE for _, flag in one.flags) for one in top[: above + 1]):
            header.hints.on_notice(f"{where}: a picture or equation in or above the header is not read.")
        if len(top) > above + 1 and _continues(top[above], top[above + 1], header):
            del top[above]
    pictured = []
    for row in table_rows(chain(top, records), where, header):
        if row.flags and any(flag != Flag.DATE for _, flag in row.flags):
            pictured.append(row.place)
        yield row
    # One beside the table is no error, and may still be what the question is about.
    if pictured:
        header.hints.on_notice(
            f"{pictured[0]}: no model will see this row's drawing or equation (rows with one: {len(pictured):,})."
        )
    if hidden := content.hidden_rows:
        header.hints.on_notice(
            f"{where}: hidden or filtered rows are read too ({len(hidden):,}, from row {hidden[0]}). "
            "Delete them to leave them out."
        )


def _continues(upper: Record, lower: Record, header: Header) -> bool:
    """Whether a header takes two rows: "options" above A to D, and the other names merged down."""
    repeated = [one if one == other else "" for one, other in zip(upper.cells, lower.cells, strict=False)]
    return lower.number == upper.number + 1 and header_index([repeated], header) is not None


def _ids_restart(book: Book, sheets: list[Sheet], shown: str, header: Header) -> bool:
    """Whether one id stands for different questions. For the same question it is a copy, or another model's reply."""
    quiet = header._replace(hints=replace(header.hints, on_notice=lambda _: None))
    seen: dict[int, tuple[str, int]] = {}
    for sheet in sheets:
        # The reading proper meets the same fault, and reports it in its turn.
        with suppress(InputError):
            for row in islice(_sheet_rows(book, sheet, shown, quiet), _ROWS_COMPARED):
                id_column, asked = (_column_of(field, row.values, header.hints) for field in _NAMES)
                if id_column is None or asked is None or not row.values[id_column]:
                    continue
                question = hash(row.values[asked])
                part, earlier = seen.setdefault(hash(row.values[id_column]), (sheet.part, question))
                if part != sheet.part and earlier != question:
                    return True
    return False


def _column_of(field: str, columns: Iterable[str], hints: Hints) -> str | None:
    meanings = {hints.meaning_of(column) or column_word(column): column for column in columns}
    return next((meanings[word] for word in (field, *_NAMES[field]) if word in meanings), None)
