"""What a check finds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from assay.readers.column_use import Columns


class Severity(StrEnum):
    # The row cannot be read, or a right reply to it could be scored as wrong.
    ERROR = "error"
    WARNING = "warning"


class ProblemKind(StrEnum):
    BAD_FILE = "bad_file"
    BAD_ROW = "bad_row"
    UNKNOWN_COLUMN = "unknown_column"
    PLACEHOLDER_KEY = "placeholder_key"
    CONFLICTING_KEYS = "conflicting_keys"
    DUPLICATE = "duplicate"
    NEAR_DUPLICATE = "near_duplicate"
    REPEATED_OPTIONS = "repeated_options"
    BLANKS = "blanks"
    LOPSIDED_KEYS = "lopsided_keys"


class Finding(NamedTuple):
    """A problem, as seen by code that does not know the place."""

    severity: Severity
    kind: ProblemKind
    message: str

    def at(self, file: str, place: str, other_place: str | None = None) -> "Problem":
        return Problem(self.severity, self.kind, file, place, self.message, other_place)


@dataclass(frozen=True, slots=True)
class Problem:
    severity: Severity
    kind: ProblemKind
    # Empty where the problem is of all the files together.
    file: str
    # As in "items.csv, row 14".
    place: str
    # The cause and the way out.
    message: str
    # The place of the earlier item, for a question asked twice.
    other_place: str | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


@dataclass(frozen=True)
class ItemCheck:
    # How many rows gave an item.
    items: int
    errors: int
    warnings: int
    # The number of items by theme, then by type.
    counts: dict[str, dict[str, int]]
    # In the order of the files and their rows.
    problems: list[Problem]
    # What the readers want known though nothing needs fixing, such as a skipped sheet.
    notices: list[str]
    # By file.
    columns: dict[str, Columns]
