"""A place in a JSON or YAML file that only moves forward, so that no more than a row is ever held."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Protocol

from assay.domain.limits import MB, NESTING, ROW_CHARACTERS

TOO_DEEP = f"the data is nested more than {NESTING} levels deep. Flatten it."
TOO_LONG = f"a row is over {ROW_CHARACTERS // MB} MB long, or is never closed. Shorten it."


class Kind(Enum):
    LIST = auto()
    OBJECT = auto()
    SCALAR = auto()


class Cursor(Protocol):
    """Whoever is given a document, an element or a key must consume its value before asking for the next."""

    def documents(self) -> Iterator[None]: ...

    def kind(self) -> Kind:
        """Of the value ahead."""

    def line(self) -> int:
        """On which the value ahead begins."""

    def elements(self) -> Iterator[None]: ...

    def members(self) -> Iterator[str]: ...

    def value(self) -> object:
        """The whole value ahead. After a `RowError` the cursor stands behind it."""
