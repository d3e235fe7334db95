"""A sheet's rows with its merges, pictures and equations applied."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from assay.domain.limits import COLUMNS
from assay.readers.rows import Flag
from assay.readers.tables import Record
from assay.readers.workbook.cells import Shown

_EMPTY = Shown("")


class SheetRow(NamedTuple):
    number: int
    hidden: bool
    # Only the cells that hold something, by column.
    cells: dict[int, Shown]


class SheetContent(NamedTuple):
    """Rows count from 1 and columns from 0."""

    rows: list[SheetRow]
    # Top, bottom, left and right of each, from the top down.
    merges: list[tuple[int, int, int, int]]
    objects: dict[tuple[int, int], Flag]


def records_of(content: SheetContent) -> Iterator[Record]:
    objects = sorted(content.objects.items(), reverse=True)
    held: Record | None = None
    for number, cells in _merged(content.rows, iter(content.merges)):
        # A picture in the blank rows under an item belongs to that item, so each row waits for the next.
        if held:
            yield _with_objects(held, objects, number) if objects else held
        texts = [""] * (max(cells) + 1)
        flags: tuple[tuple[int, Flag], ...] = ()
        fault = ""
        for column, (text, flag, problem) in cells.items():
            texts[column] = text
            if flag:
                flags += ((column, flag),)
            if problem and not fault:
                fault = f"the cell {get_column_letter(column + 1)}{number} {problem}"
        held = Record(number, texts, flags, fault)
    if held:
        yield _with_objects(held, objects, float("inf"))


def _with_objects(record: Record, objects: list[tuple[tuple[int, int], Flag]], next_row: float) -> Record:
    flags = dict.fromkeys(record.flags)
    while objects and objects[-1][0][0] < next_row:
        (_, column), flag = objects.pop()
        flags[column, flag] = None
    return record._replace(flags=tuple(flags))


def _merged(
    rows: Iterable[SheetRow], merges: Iterator[tuple[int, int, int, int]]
) -> Iterator[tuple[int, dict[int, Shown]]]:
    """Fills a merged value down but not across: a title stays one cell, and a question is not also option A."""
    upcoming = next(merges, None)
    open_merges: dict[int, tuple[int, int, Shown]] = {}
    for number, _, stored in rows:
        cells = dict(stored)
        while upcoming and upcoming[0] <= number:
            top, bottom, left, right = upcoming
            if left < COLUMNS and bottom >= number:
                open_merges[left] = bottom, right, cells.get(left, _EMPTY) if top == number else _EMPTY
            upcoming = next(merges, None)
        filled = {}
        for left, (bottom, right, cell) in list(open_merges.items()):
            if bottom < number:
                del open_merges[left]
                continue
            # Some programs keep the values that a merge covers.
            for column in [left] if left == right else [column for column in cells if left <= column <= right]:
                if cells.get(column) is not cell:
                    cells.pop(column, None)
            if cell.text:
                filled[left] = cell
        # With nothing of its own, a row is only the lower part of a tall one.
        if cells:
            yield number, cells | filled
