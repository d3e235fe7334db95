"""Writes the sheets on which items are reviewed."""

import math
import os
import random
from collections.abc import Sequence
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from assay.authoring.review.cells import SOURCE_COLUMNS, cells_of, item_of, written
from assay.authoring.review.decisions import (
    ITEMS,
    Choice,
    Folder,
    RecheckDraw,
    Record,
    append_log,
    holding,
    read_folder,
    read_log,
)
from assay.authoring.review.headings import OFFERED, heading_of
from assay.client.exports.delimited import excel_writer
from assay.client.exports.files import new_sheet
from assay.domain.json_values import RowError
from assay.domain.language import Language, language_of
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.v1.domain_pb2 import Item

RECHECK_SIZE = 100

_WIDTHS = {"question": 44, "answer": 22, "quote": 40, "source_passage": 80, "note": 20, "source": 20, "decision": 10}
_WIDTH = 16
_LINE_POINTS, _TALLEST_ROW = 15, 409


def write_review(
    folder: Folder, sheet: str | os.PathLike[str], *, decided: bool = False, language: Language | None = None
) -> int:
    """Writes the items that await a decision, or with `decided` the others too, and gives how many there are."""
    kept, _ = read_folder(folder)
    log = read_log(folder)
    latest = log.latest()
    rows = [row for row in kept if decided or row["id"] not in latest]
    if decided:
        rows += [decision.item for decision in latest.values() if decision.decision == Choice.REJECTED]
    if not rows:
        way_out = "Give --all to review them again." if latest else "See rejected.jsonl for the reasons."
        raise InputError(f"{printable(os.fspath(folder))}: no item awaits a decision. {way_out}")
    _write(folder, Path(sheet), rows, _name("review", len(log.decisions)), language)
    return len(rows)


def write_recheck(
    folder: Folder,
    sheet: str | os.PathLike[str],
    *,
    size: int = RECHECK_SIZE,
    seed: int = 0,
    language: Language | None = None,
) -> RecheckDraw:
    """Draws from the accepted and edited items. The sheet shows nothing of the first review."""
    if size < 1:
        raise InputError(f"The sample's size is {size}. Give 1 or more.")
    with holding(folder):
        kept, _ = read_folder(folder)
        log = read_log(folder)
        latest = log.latest()
        accepted = sorted((row for row in kept if row["id"] in latest), key=lambda row: row["id"])
        if not accepted:
            raise InputError(
                f"{printable(os.fspath(folder))}: no item is accepted yet. Start with `assay items review`."
            )
        rows = random.Random(seed).sample(accepted, min(size, len(accepted)))
        draw = RecheckDraw(_name("recheck", len(log.decisions)), seed, len(accepted), [row["id"] for row in rows])
        _write(folder, Path(sheet), rows, draw.sheet, language)
        try:
            append_log(folder, [draw])
        except InputError:
            Path(sheet).unlink()
            raise
    return draw


def _name(kind: str, decisions: int) -> str:
    """The count of decisions so far shows later which were made after the sheet was written."""
    return f"{kind}-{decisions}-{token_hex(3)}"


def _write(folder: Folder, path: Path, rows: Sequence[Record], name: str, language: Language | None) -> None:
    shown, suffix = printable(str(path)), path.suffix.lower()
    if suffix not in (".xlsx", ".csv"):
        raise InputError(f"{shown}: unknown format. Give a name that ends in .xlsx or .csv.")
    items = [_item(folder, row) for row in rows]
    language = language or ("zh" if 2 * sum(language_of(item) == "zh" for item in items) > len(items) else "en")
    labels = sorted({option.label for item in items for option in item.options})
    columns = ["decision", "note", "question", *labels, "answer", *SOURCE_COLUMNS]
    columns += ["solution"] * any(item.solution for item in items) + ["type", "theme", "id", "sheet"]
    table = [[heading_of(column, language) for column in columns]]
    for item in items:
        cells = cells_of(item) | {"sheet": name}
        table.append([written(cells.get(column, ""), csv=suffix == ".csv") for column in columns])
    with new_sheet(path) as file:
        if suffix == ".csv":
            excel_writer(file).writerows(table)
        else:
            _write_xlsx(file, table, columns, language)


def _item(folder: Folder, row: Record) -> Item:
    try:
        return item_of(row)
    except RowError as error:
        raise error.at(f"{printable(str(Path(folder, ITEMS)))}, item {quoted(row['id'])}") from None


def _write_xlsx(file: BinaryIO, table: list[list[str]], columns: list[str], language: Language) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    from assay.client.exports.workbook import escaped

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "审核" if language == "zh" else "review"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    grey = PatternFill("solid", fgColor="EEEEEE")
    widths = [_WIDTHS.get(column, _WIDTH) for column in columns]
    for number, texts in enumerate(table, 1):
        for position, (column, text) in enumerate(zip(columns, texts, strict=True), 1):
            cell = sheet.cell(number, position, escaped(text) or None)
            if text:
                cell.data_type = "s"
            # The text format also keeps what is typed later, such as 3-4, from becoming a date.
            cell.number_format, cell.alignment = "@", wrapped
            if number == 1:
                cell.font = bold
            if column in (*SOURCE_COLUMNS, "id", "sheet"):
                cell.fill = grey
        sheet.row_dimensions[number].height = min(_TALLEST_ROW, _LINE_POINTS * max(map(_lines, texts, widths)))
    for position, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(position)].width = width
    choices = DataValidation(type="list", formula1=f'"{",".join(OFFERED[language])}"', allow_blank=True)
    choices.add(f"A2:A{len(table)}")
    sheet.add_data_validation(choices)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    book.save(file)


def _lines(text: str, width: int) -> int:
    """Not every spreadsheet fits a row to its wrapped text. A Chinese character is two units wide."""
    return sum(math.ceil(1.1 * len(line.encode("gb18030")) / width) or 1 for line in text.split("\n"))
