"""Columns that change what is asked or how it is scored, in a way that Assay cannot follow yet.

A kind that claims one of these columns gets it, and its rows are not refused.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from assay.domain.text import quoted


class Unsupported(NamedTuple):
    names: re.Pattern[str]
    holds: str
    # It is part of what the model is asked, and so of no account where the replies exist already.
    asked: bool
    beside: str = ""

    def refusal(self, column: str) -> str:
        tag = f"--column {quoted(f'{column}=tag')}"
        if not self.asked:
            return (
                f"the column {quoted(column)} holds {self.holds}, which Assay cannot score by yet. "
                f"To score against a reference answer alone, give {tag}."
            )
        return (
            f"the column {quoted(column)} holds {self.holds}, which Assay cannot send yet. Leave such rows out, "
            f"or give --column {quoted(f'{column}=passage')} to put the cell's text above the question, "
            f"or {tag} to ask without it."
        )


_UNSUPPORTED = (
    Unsupported(re.compile("test"), 'tests for the code at "entry_point", as in HumanEval', False, "entrypoint"),
)


def is_unsupported_name(word: str) -> bool:
    return any(one.names.fullmatch(word) for one in _UNSUPPORTED)


def unsupported(word: str, others: Collection[str]) -> Unsupported | None:
    fitting = (one for one in _UNSUPPORTED if not one.beside or one.beside in others)
    return next((one for one in fitting if one.names.fullmatch(word)), None)
