"""What a judge from another package is given and gives back.

A package registers its class in the entry-point group `assay.judges`, and the entry's name then works as `--judge`.
"""

from typing import Protocol

from assay.domain.json_values import RowError
from assay.domain.rulings import JudgeCase, Ruling
from assay.kinds.base import Kind

__all__ = ["JudgeCase", "JudgePlugin", "Kind", "RowError", "Ruling"]


class JudgePlugin(Protocol):
    """Constructed once, with the judge's `options` as keyword arguments, and then given one case at a time.

    An `AssayError` from the constructor or from `grade` pauses judging with its message.
    """

    def grade(self, case: JudgeCase) -> Ruling | None:
        """The ruling, or None to leave the answer undecided."""
