"""A table in CSV."""

import csv
import io

from assay.domain.text import printable
from assay.reporting.tables.table import MISSING, Cell, Table

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(table: Table) -> str:
    """Intervals get columns of their own, so that figures read as numbers. The notes follow an empty row."""
    detailed = [any(cell.detail for cell in column) for column in zip(*table.rows, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in ([Cell(head, f"{head} (range)") for head in table.heads], *table.rows):
        cells = zip(row, detailed, strict=True)
        writer.writerow(field for cell, wide in cells for field in _fields(cell)[: 1 + wide])
    writer.writerows([[], *([_as_text(note)] for note in (table.title, *table.notes))])
    return text.getvalue()


def _fields(cell: Cell) -> tuple[str, str]:
    if cell == MISSING:
        return "", ""
    return cell.text if cell.figure else _as_text(cell.text), _as_text(cell.detail)


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula."""
    return "'" * text.lstrip().startswith(_FORMULA_STARTS) + printable(text)
