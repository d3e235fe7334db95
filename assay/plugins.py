"""What a judge, a kind or a target from another package is given and gives back. See docs/extending.md.

A package registers its class in the entry-point group `assay.judges`, `assay.kinds` or `assay.targets`. The entry's
name then works as `--judge`, as an item's `type`, or as a model's `api`. An `Environment` goes in
`assay.environments`: see docs/agents.md.
"""

from typing import Protocol

from assay.domain.conversations import text_of
from assay.domain.json_values import RowError
from assay.domain.rulings import JudgeCase, Ruling
from assay.environments import Environment, ToolError
from assay.kinds.base import Kind
from assay.targets.base import Attempt
from assay.targets.faults import Fault, FaultKind

__all__ = [
    "Attempt",
    "Environment",
    "Fault",
    "FaultKind",
    "JudgeCase",
    "JudgePlugin",
    "Kind",
    "RowError",
    "Ruling",
    "ToolError",
    "text_of",
]


class JudgePlugin(Protocol):
    """Constructed once, with the judge's `options` as keyword arguments, and then given one case at a time.

    An `AssayError` from the constructor or from `grade` pauses judging with its message.
    """

    def grade(self, case: JudgeCase) -> Ruling | None:
        """The ruling, or None to leave the answer undecided."""
