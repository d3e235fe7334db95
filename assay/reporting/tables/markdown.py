"""A table in GitHub's Markdown."""

import re

from assay.domain.text import printable
from assay.reporting.tables.table import Table

# Brackets stay as they are, for the intervals' sake. Without a parenthesis after them they make no link.
_MARKUP = re.compile(r"[\\`*_<>|&~$^@]|(?<=\])\(|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def as_markdown(table: Table) -> str:
    head, *rows = (f"| {' | '.join(map(escaped, row))} |" for row in table.texts())
    rule = "|---|" + "".join("--:|" if numeric else "---|" for numeric in table.numeric()[1:])
    return "\n".join([f"**{escaped(table.title)}**", "", head, rule, *rows, "", escaped(" ".join(table.notes)), ""])
