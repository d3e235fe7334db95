"""A sheet's rows with its merges, pictures and equations applied."""

import sys
from bisect import bisect
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from assay.domain.limits import COLUMNS
from assay.readers.rows import Embedded, Flag
from assay.readers.tables import Record
from assay.readers.workbook.cells import Shown

_EMPTY = Shown("")


class SheetContent(NamedTuple):
    """Rows count from 1 and columns from 0."""

    # Only the cells that hold something, by row and column.
    rows: dict[int, dict[int, Shown]]
    hidden_rows: list[int]
    # Top, bottom, left and right of each.
    merges: list[tuple[int, int, int, int]]
    objects: dict[tuple[int, int], Flag]


def records_of(content: SheetContent) -> Iterator[Record]:
    objects = sorted(content.objects.items(), reverse=True)
    rows = chain(_merged(content), [(sys.maxsize, {})])
    for (number, cells), (next_number, _) in pairwise(rows):
        texts = [""] * (max(cells) + 1)
        flags: dict[tuple[int, Flag], None] = {}
        fault = ""
        for column, (text, flag, problem, _) in cells.items():
            texts[column] = text
            if flag:
                flags[column, flag] = None
            if problem and not fault:
                fault = f"the cell {get_column_letter(column + 1)}{number} {problem}"
        # A shape in the blank rows under an item belongs to that item.
        while objects and objects[-1][0][0] < next_number:
            (_, column), flag = objects.pop()
            flags[column, flag] = None
        pictures = [(column, picture) for column, cell in cells.items() for picture in cell.pictures]
        yield Record(number, texts, tuple(flags), fault, tuple(sorted(pictures, key=lambda pair: pair[0])))


def add_pictures(
    rows: dict[int, dict[int, Shown]],
    merges: list[tuple[int, int, int, int]],
    floating: list[tuple[tuple[int, int], Embedded]],
) -> dict[int, dict[int, Shown]]:
    """Puts each in the cell under it, so that a merged cell gives it to all of its rows."""
    numbers = list(rows)
    for (row, column), picture in floating:
        across = [merge for merge in merges if merge[0] <= row <= merge[1]]
        if under := [merge for merge in across if merge[2] <= column <= merge[3]]:
            row, _, column, _ = under[0]
        if row not in rows and (before := bisect(numbers, row)) and any(top < row for top, *_ in across):
            row = numbers[before - 1]  # It is in the lower part of a tall row.
        cells, column = rows.setdefault(row, {}), min(column, COLUMNS - 1)
        cell = cells.get(column, _EMPTY)
        cells[column] = cell._replace(pictures=(*cell.pictures, picture))
    return dict(sorted(rows.items()))


def _merged(content: SheetContent) -> Iterator[tuple[int, dict[int, Shown]]]:
    """Fills a merged value down but not across: a title stays one cell, and a question is not also option A."""
    upcoming = sorted(content.merges, reverse=True)
    open_merges: dict[int, tuple[int, int, Shown]] = {}
    for number, stored in content.rows.items():
        cells = dict(stored)
        while upcoming and upcoming[-1][0] <= number:
            top, bottom, left, right = upcoming.pop()
            if left < COLUMNS and bottom >= number:
                open_merges[left] = bottom, right, cells.get(left, _EMPTY) if top == number else _EMPTY
        filled = {}
        for left, (bottom, right, cell) in list(open_merges.items()):
            if bottom < number:
                del open_merges[left]
                continue
            # Some programs keep the values that a merge covers.
            for column in [left] if left == right else [column for column in cells if left <= column <= right]:
                if cells.get(column) is not cell:
                    cells.pop(column, None)
            if cell.text or cell.pictures:
                filled[left] = cell
        # With nothing of its own, a row is only the lower part of a tall one.
        if cells:
            yield number, cells | filled
