"""A table in GitHub's Markdown."""

import re

from assay.domain.text import printable
from assay.reporting.tables.table import Cell, Table

# Brackets stay as they are, for the intervals' sake. Without a parenthesis after them they make no link.
_MARKUP = re.compile(r"[\\`*_<>|&~$^@]|(?<=\])\(|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _cell(cell: Cell) -> str:
    if not cell.place:
        return escaped(str(cell))
    return f"**{escaped(cell.text)}{'¹²³'[cell.place - 1]}** {escaped(cell.detail)}".rstrip()


def as_markdown(table: Table) -> str:
    head, *rows = (f"| {' | '.join(map(_cell, row))} |" for row in (map(Cell, table.heads), *table.rows))
    rule = "|---|" + "".join("--:|" if numeric else "---|" for numeric in table.numeric()[1:])
    return "\n".join([f"**{escaped(table.title)}**", "", head, rule, *rows, "", escaped(" ".join(table.notes)), ""])
