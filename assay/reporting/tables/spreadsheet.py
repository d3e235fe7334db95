"""A table in CSV."""

import csv
import io
import re

from assay.domain.text import printable
from assay.reporting.tables.table import MISSING, Cell, Table

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NUMBER = r"([-+]?\d[\d,]*(?:\.\d+)?)%?"
_ENDS = {
    ("95% low", "95% high"): re.compile(rf"\[{_NUMBER}(?:, |–){_NUMBER}\]"),
    ("if rest wrong", "if rest right"): re.compile(rf"\(?{_NUMBER}–{_NUMBER}\)?"),
}
_PARTS = ("", *(end for ends in _ENDS for end in ends), "detail", "place")


def as_csv(table: Table) -> str:
    """A field holds one figure, so each end of an interval or range has a column. The notes follow an empty row."""
    columns = []
    for at, (head, cells) in enumerate(zip(table.heads, zip(*table.rows, strict=True), strict=True)):
        rows = [_fields(cell) if at else {"": _as_text(str(cell))} for cell in cells]
        for part in [part for part in _PARTS if any(part in row for row in rows)] or [""]:
            name = part.removeprefix("95% ") if "95%" in head else part
            columns.append([_as_text(f"{head} ({name})" if name else head), *(row.get(part, "") for row in rows)])
    text = io.StringIO()
    notes = ([_as_text(note)] for note in (table.title, *table.notes))
    csv.writer(text, lineterminator="\n").writerows([*zip(*columns, strict=True), [], *notes])
    return text.getvalue()


def _fields(cell: Cell) -> dict[str, str]:
    """A range that stands in place of a withheld figure leaves the figure empty."""
    if cell == MISSING:
        return {}
    fields = {"": _as_text(cell.text), "detail": _as_text(cell.detail), "place": str(cell.place or "")}
    if cell.figure:
        rest = str(cell)
        for ends, pattern in _ENDS.items():
            if found := pattern.search(rest):
                fields.update(zip(ends, (end.replace(",", "") for end in found.groups()), strict=True))
                rest = rest.replace(found[0], "")
        value, _, detail = rest.strip().partition(" ")
        fields |= {"": value.replace(",", ""), "detail": _as_text(detail.strip())}
    is_interval = cell.figure and cell.text.startswith("[")
    return {part: text for part, text in fields.items() if text or not (part or is_interval)}


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula."""
    return "'" * text.lstrip().startswith(_FORMULA_STARTS) + printable(text)
