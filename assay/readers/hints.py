"""What the user says to settle a file that does not speak for itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from assay.domain.column_names import FIELD_OF, ITEM_COLUMNS, REPLY_COLUMNS
from assay.domain.text import folded, quoted
from assay.domain.vocabulary import KeyForm, ListKeys, Matching, UnknownColumns
from assay.errors import InputError
from assay.kinds import kind_named, kinds
from assay.v1.domain_pb2 import PicturePart

# The meaning that keeps a column from being read as a field.
TAG = "tag"
IMAGE = "image"
_MEANINGS = (*ITEM_COLUMNS, *REPLY_COLUMNS, IMAGE, TAG)
_CHOICES = {"key_form": KeyForm, "list_keys": ListKeys, "unknown_columns": UnknownColumns, "match": Matching}


def _meanings() -> list[str]:
    return list(dict.fromkeys([*_MEANINGS, *(name for kind in kinds().values() for name in kind.columns)]))


def _field(meaning: str) -> str:
    """A field may go by any name that a header could give it, such as "answer" for the reference."""
    return meaning if meaning in _meanings() else FIELD_OF.get(folded(str(meaning)), meaning)


@dataclass(frozen=True)
class Hints:
    # What each column means, by its name in the file: a field, an option's capital letter, or "tag".
    columns: Mapping[str, str] = field(default_factory=dict)
    key_form: str = ""
    list_keys: str = ""
    # The type of every item whose row states none that is known.
    type: str = ""
    # The only sheet to read.
    sheet: str = ""
    # The top-level key that the rows are nested under.
    rows_key: str = ""
    # Orders the options of items that have a right answer and wrong ones.
    option_seed: int = 0
    # Read on past dates, pictures and equations.
    read_flagged: bool = False
    # What the columns are that Assay does not know and that hold sentences: "passage" or "tag".
    unknown_columns: str = ""
    # "exact", for every item whose row does not say how it is matched.
    match: str = ""
    # The keys are not public. Only a benchmark's split says so: elsewhere, a file without keys is a mistake.
    keyless: bool = field(default=False, compare=False)
    # Readers call it with what the user should know but need not fix, such as a skipped sheet.
    on_notice: Callable[[str], object] = field(default=lambda _: None, compare=False, repr=False)
    # Readers call it with a picture's bytes before they give an item that names it, and keep none themselves.
    on_picture: Callable[[PicturePart, bytes], object] = field(default=lambda *_: None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # A DataFrame's columns may be named by numbers.
        object.__setattr__(self, "columns", {str(name): _field(meaning) for name, meaning in self.columns.items()})
        for name, allowed in _CHOICES.items():
            if (value := getattr(self, name)) and value not in list(allowed):
                raise InputError(f"`{name}` cannot be {value!r}. Use one of {', '.join(allowed)}.")
        if self.type:
            kind_named(self.type)
        taken: dict[str, str] = {}
        for column, meaning in self.columns.items():
            meanings = _meanings()
            if meaning not in meanings and not (len(meaning) == 1 and "A" <= meaning <= "Z"):
                raise InputError(
                    f"The column {quoted(column)} cannot mean {quoted(meaning)}. Write --column NAME=FIELD, "
                    f"where FIELD is an option's capital letter or one of {', '.join(meanings)}."
                )
            if meaning not in (TAG, IMAGE, "distractors", "passage") and taken.setdefault(meaning, column) != column:
                raise InputError(f"Both {quoted(taken[meaning])} and {quoted(column)} are the {meaning}. Keep one.")

    def meaning_of(self, column: str) -> str | None:
        """A name as given wins over one that differs in case, width or spacing."""
        loosely = (meaning for name, meaning in self.columns.items() if folded(name) == folded(column))
        return self.columns.get(column) or next(loosely, None)

    def is_header(self, test: Callable[[Iterable[str]], bool], cells: Iterable[str]) -> bool:
        return test([self.meaning_of(cell) or cell for cell in cells] if self.columns else cells)

    def noticing_once(self) -> Self:
        """A file may be read several times over, and its notices should not be."""
        return replace(self, on_notice=cache(self.on_notice))


NO_HINTS = Hints()
