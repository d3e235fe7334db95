"""What every format is read into: rows that know their place."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

# The text of a cell whose value is a picture.
PICTURE_TEXT = "[picture]"


class Folder(NamedTuple):
    """A picture's path starts from `base`, and must stay within `root`."""

    base: Path
    root: Path
    fetch: Callable[[Path], Path] | None = None
    """For a folder that is elsewhere: brings the file at a path from `root`."""


class Row(NamedTuple):
    # As an error names it: "items.csv, row 14".
    place: str
    values: Mapping[str, object]
    # The values are a table's cells, so a list or a number among them is still text.
    tabular: bool = False
    # Its sheet's name or the key that it is nested under, where that stands for a theme. It outranks the file's name.
    theme: str = ""
    # Why the row cannot be used, with the way out, where the rows after it can still be read.
    fault: str = ""
    # Pairs of a column and what is doubtful about its cell. Whether that matters depends on the column's field.
    flags: tuple[tuple[str, "Flag"], ...] = ()
    # It came from another tool's log, so the user cannot edit it.
    logged: bool = False
    # Why the logged call failed, if it did.
    call_error: str = ""
    # Pairs of a column and what the file itself holds for a picture there, apart from the cell's value.
    pictures: tuple[tuple[str, object], ...] = ()
    folder: Folder | None = None


class Flag(StrEnum):
    DATE = "date"
    # One that is not sent: a chart or a shape, or a picture in a column that the model does not see.
    PICTURE = "picture"
    EQUATION = "equation"
    # YAML's unquoted null or ~, which may be a word or stand for nothing. It is also the parsed value of one.
    NULL = "null"


@dataclass(frozen=True, slots=True)
class Embedded:
    """A workbook's picture, which is unpacked only when it is needed."""

    read: Callable[[], bytes]


@dataclass(frozen=True, slots=True)
class Cell:
    """A table's cell that may hold several values."""

    text: str
