"""XLSX. What is too much for a cell or a sheet goes on in another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from assay.client.exports.cells import CELL_UNITS, FORMULA, SHEET_ROWS, fits
from assay.client.exports.columns import Table
from assay.v1.events_pb2 import AnswerScored

_LONG = "long texts"
# XML cannot hold these, and would read a carriage return as a line feed. The format writes them as _x001B_,
# so an underscore that could begin such a code is written in the same way.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{1,4}[_\x00-\x1f\ufffe\uffff])")


class _Sheets:
    """Rows under the same headings, on as many sheets as they need."""

    def __init__(self, book: Workbook, title: str, headings: Sequence[str]) -> None:
        self._book, self._title, self._headings = book, title, headings
        self._sheet: Any = None
        self._room = self.count = 0

    def begin(self) -> None:
        self.count += 1
        self._sheet = self._book.create_sheet(self._title if self.count == 1 else f"{self._title} {self.count}")
        self._sheet.freeze_panes = "A2"
        self._room = SHEET_ROWS
        self.append([escaped(heading) for heading in self._headings])

    def append(self, row: Sequence[Any]) -> None:
        if not self._room:
            self.begin()
        self._sheet.append([self._cell(value) if isinstance(value, str) else value for value in row])
        self._room -= 1

    def _cell(self, text: str) -> Any:
        if not (text.startswith("#") or FORMULA.match(text)):
            return text or None
        # openpyxl would store =A1 as a formula and #N/A as an error. The prefix keeps it text when it is edited.
        cell = WriteOnlyCell(self._sheet, text)
        cell.data_type, cell.quotePrefix = "s", True
        return cell


def write_xlsx(file: BinaryIO, table: Table, answers: Iterable[AnswerScored]) -> list[str]:
    book = Workbook(write_only=True)
    sheets = _Sheets(book, "answers", table.headings)
    overflow = _Sheets(book, _LONG, ("answer_id", "column", "part", "text"))
    try:
        sheets.begin()
        long_texts = sum(_append(answer, table, sheets, overflow) for answer in answers)
    except BaseException:
        # A sheet left open prints a traceback when it is collected.
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
        raise
    book.save(file)
    notices = []
    if long_texts:
        notices.append(f'Texts too long for a cell, which are whole on the sheet "{_LONG}": {long_texts:,}.')
    if sheets.count > 1:
        notices.append(f"The answers are on {sheets.count} sheets, since one holds {SHEET_ROWS:,} rows.")
    return notices


def write_texts(file: BinaryIO, title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A sheet for people to fill in. A text too long for its cell loses its middle, and says so."""
    book = Workbook(write_only=True)
    sheets = _Sheets(book, title, headings)
    for row in rows:
        sheets.append([_within_a_cell(text) for text in row])
    book.save(file)


def _within_a_cell(text: str) -> str:
    cell, kept = escaped(text), CELL_UNITS
    while not fits(cell):
        kept = min(kept, len(text)) // 3
        cell = escaped(f"{text[:kept]}\n[{len(text) - 2 * kept:,} characters are left out.]\n{text[-kept:]}")
    return cell


def _append(answer: AnswerScored, table: Table, sheets: _Sheets, overflow: _Sheets) -> int:
    """Gives how many of the answer's texts were too long."""
    row, long_texts = table.row(answer), 0
    for column, text in enumerate(row):
        if not isinstance(text, str):
            continue
        row[column] = escaped(text)
        if not fits(row[column]):
            parts = list(_parts(text))
            for number, part in enumerate(parts, 1):
                overflow.append([answer.answer_id, escaped(table.headings[column]), number, part])
            row[column] = f'{parts[0]}\n[It goes on. The sheet "{_LONG}" has all of it, under this answer_id.]'
            long_texts += 1
    sheets.append(row)
    return long_texts


def escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _parts(text: str) -> Iterator[str]:
    """Escaped, and each within a cell's limit even so, since openpyxl silently cuts what is not."""
    start = 0
    while start < len(text):
        size = CELL_UNITS
        while not fits(part := escaped(text[start : start + size])):
            size //= 2
        yield part
        start += size
