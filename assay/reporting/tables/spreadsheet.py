"""A table in CSV."""

import csv
import io

from assay.domain.text import printable
from assay.reporting.tables.table import MISSING, Cell, Table

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(table: Table) -> str:
    """Ranges and places get columns of their own, so that figures read as numbers. The notes follow an empty row."""
    columns = []
    for at, (head, cells) in enumerate(zip(table.heads, zip(*table.rows, strict=True), strict=True)):
        values, ranges = zip(*(_fields(cell) if at else (_as_text(str(cell)), "") for cell in cells), strict=True)
        columns.append([_as_text(head), *values])
        for name, fields in (("range", ranges), ("place", [str(cell.place or "") for cell in cells])):
            if any(fields):
                columns.append([_as_text(f"{head} ({name})"), *fields])
    text = io.StringIO()
    notes = ([_as_text(note)] for note in (table.title, *table.notes))
    csv.writer(text, lineterminator="\n").writerows([*zip(*columns, strict=True), [], *notes])
    return text.getvalue()


def _fields(cell: Cell) -> tuple[str, str]:
    """A range that stands in place of a withheld figure leaves the figure empty."""
    if cell == MISSING:
        return "", ""
    if not cell.figure or cell.text.startswith("["):
        return _as_text(cell.text), _as_text(cell.detail)
    value, _, beside = str(cell).partition(" ")
    return ("", _as_text(str(cell))) if "–" in value else (value.replace(",", ""), _as_text(beside))


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula."""
    return "'" * text.lstrip().startswith(_FORMULA_STARTS) + printable(text)
