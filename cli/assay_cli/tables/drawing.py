"""Draws tables and lines in a terminal. All text is made safe here, so callers pass it as it is.

A table that is too wide goes on below, and nothing is ever cut off.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from assay.reporting.tables import wording
from assay.reporting.tables.table import GROUP, MISSING, Cell, Table
from assay_cli.tables.text import safe

_GAP = 2
_READABLE_WIDTH = 160
_SHORT_LABEL, _LONG_LABEL = 12, 48
_UNLIMITED_WIDTH = 100_000
_EXCERPT = 400


def print_table(console: Console, table: Table) -> None:
    """In the clearest layout that takes the fewest panels. A table without figures is skipped."""
    console = unfolded(console)
    if not table:
        return
    columns = min(_layouts(table), key=lambda layout: len(_panels(layout, min(console.width, _READABLE_WIDTH))))
    numeric = table.numeric()
    for number, panel in enumerate(_panels(columns, console.width)):
        print_heading(console, table.title + ", continued" * bool(number))
        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, _GAP - 1), pad_edge=False)
        for at, width in panel.items():
            head = Text(columns[at][0])
            drawn.add_column(head, width=width, justify="right" if numeric[at] else "left", overflow="fold")
        for row in zip(*(columns[at][1:] for at in panel), strict=True):
            drawn.add_row(*map(Text, row))
        console.print(drawn)
    for note in table.notes:
        print_line(console, note, "dim", fold=True)


def fits(console: Console, table: Table) -> bool:
    """Whether the table can be read at a glance: in one piece, a line to a row, and not too wide for the eye."""
    _, folded_headings, *_ = _layouts(table)
    return len(_panels(folded_headings, min(unfolded(console).width, _READABLE_WIDTH))) == 1


def in_words(table: Table, console: Console) -> Table:
    return wording.in_words(table, lambda one: fits(console, one))


def print_line(console: Console, text: str, style: str = "", *, fold: bool = False) -> None:
    """A line that is not folded can be searched for and copied."""
    console.print(safe(text), style=style, soft_wrap=not fold, overflow="fold" if fold else "ignore")


def print_heading(console: Console, text: str, style: str = "bold") -> None:
    console.print()
    print_line(console, text, style, fold=True)


def print_notes(console: Console, notes: Sequence[str]) -> None:
    console = unfolded(console)
    if notes:
        print_heading(console, "Notes")
        for note in notes:
            print_line(console, f"- {note}", fold=True)


def print_entry(console: Console, heading: str, lines: Iterable[tuple[str, object]]) -> None:
    """Named texts under a heading. Empty ones are left out. Long ones keep both ends, as an answer is at one."""
    print_heading(console, heading)
    for name, value in lines:
        if text := " ".join(str(value).split()):
            if len(text) > _EXCERPT:
                text = f"{text[: _EXCERPT // 2]} […] {text[-_EXCERPT // 2 :]}"
            line = Text.assemble((safe(f"{name}: ").plain, "dim"), safe(text), overflow="fold")
            console.print(Padding.indent(line, 2))


def unfolded(console: Console) -> Console:
    """A pipe or a file has no width to keep to, unless COLUMNS gives one."""
    if console.file is not sys.stdout or console.is_terminal or os.environ.get("COLUMNS"):
        return console
    return Console(highlight=False, width=_UNLIMITED_WIDTH)


def written(cell: Cell, gap: str = " ") -> str:
    """With hyphens in figures, since Chinese terminals draw a dash twice as wide."""
    text = gap.join(safe(part).plain for part in (cell.text, cell.detail) if part)
    if not cell.figure:
        return text
    return text.replace("–", "n/a" if cell.text == MISSING.text else "-")


def _layouts(table: Table) -> Iterator[list[list[str]]]:
    """Columns of safe text: as they are, then with two lines for headings, for intervals too, and for names too."""
    indent = "  " * any(row[0].style == GROUP for row in table.rows)
    heads = [safe(head).plain for head in table.heads]
    for step in range(4):
        rows = [[written(cell, "\n" if step > 1 else " ") for cell in row] for row in table.rows]
        for row, (name, *_) in zip(rows, table.rows, strict=True):
            row[0] = indent * (name.style != GROUP) + (_folded(row[0], _SHORT_LABEL) if step > 2 else row[0])
        columns = zip(heads, zip(*rows, strict=True), strict=True)
        yield [[_folded(head, _width(own)) if step else head, *own] for head, own in columns]


def _folded(text: str, width: int) -> str:
    """On two lines, if that brings it nearer to the width."""
    breaks = [f"{text[:at]}\n{text[at + 1 :]}" for at, sign in enumerate(text[:_READABLE_WIDTH]) if sign == " "]
    return min([text, *breaks], key=lambda one: max(width, _width([one])))


def _panels(columns: Sequence[Sequence[str]], room: int) -> list[dict[int, int]]:
    """Groups of columns that fit, with their widths. Each group begins with the rows' names.

    A name or heading too long for any panel folds onto more lines. A figure stays whole.
    """
    label_width, *wanted = map(_width, columns)
    reserved = max(*(_width(column[1:]) for column in columns[1:]), min(max(wanted), room // 3))
    label_width = max(2, min(label_width, room - _GAP - reserved))
    # One very long name must not push every column into a panel of its own.
    label_width = min(label_width, max(_LONG_LABEL, room - sum(wanted) - _GAP * len(wanted)))
    room = max(room - label_width, _GAP + 2)
    panels: list[dict[int, int]] = []
    left = 0
    for column, width in enumerate((min(width, room - _GAP) for width in wanted), 1):
        if _GAP + width > left:
            panels.append({0: label_width})
            left = room
        panels[-1][column] = width
        left -= _GAP + width
    return panels


def _width(texts: Sequence[str]) -> int:
    return max((cell_len(line) for text in texts for line in text.split("\n")), default=0)
