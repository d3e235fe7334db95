"""A sheet's rows with its merges, pictures and equations applied."""

from collections.abc import Callable, Iterable, Iterator

from assay.domain.limits import COLUMNS
from assay.readers.rows import Flag
from assay.readers.tables import Record
from assay.readers.workbook.cells import SheetRow, Shown
from assay.readers.workbook.overlays import Overlays

_EMPTY = Shown("")


def records_of(rows: Iterable[SheetRow], overlays: Overlays, on_hidden: Callable[[int], object]) -> Iterator[Record]:
    objects = sorted(overlays.objects.items(), reverse=True)
    held: Record | None = None
    for number, hidden, cells in _merged(rows, overlays.merges()):
        if hidden:
            on_hidden(number)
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
                fault = f"the cell {_letters(column)}{number} {problem}"
        held = Record(number, texts, flags, fault)
    if held:
        yield _with_objects(held, objects, float("inf"))


def _with_objects(record: Record, objects: list[tuple[tuple[int, int], Flag]], next_row: float) -> Record:
    flags = dict.fromkeys(record.flags)
    while objects and objects[-1][0][0] < next_row:
        (_, column), flag = objects.pop()
        flags[column, flag] = None
    return record._replace(flags=tuple(flags))


def _merged(rows: Iterable[SheetRow], merges: Iterator[tuple[int, int, int, int]]) -> Iterator[SheetRow]:
    """Fills a merged value down but not across: a title stays one cell, and a question is not also option A."""
    upcoming = next(merges, None)
    open_merges: dict[int, tuple[int, int, Shown]] = {}
    for row in rows:
        number, _, cells = row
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
            cells.update(filled)
            yield row


def _letters(column: int) -> str:
    rest, last = divmod(column, 26)
    return (_letters(rest - 1) if rest else "") + chr(65 + last)
