"""An entry of a list that holds rows of its own, as in [{"theme": …, "questions": […]}]."""

from collections.abc import Iterator
from typing import Any

from assay.domain.column_names import column_word
from assay.readers.columns import ITEM_WORDS
from assay.readers.hints import Hints


def rows_within(entry: dict[str, Any], hints: Hints) -> Iterator[Any]:
    """Each row with what its section says and it does not, other than an id. An entry that is no section is a row."""
    if (key := _rows_key(entry, hints)) is None:
        yield entry
        return
    shared = [(name, _field(name, hints)) for name in entry if name != key]
    for row in entry[key]:
        if not isinstance(row, dict):
            yield row
            continue
        own = {"id", *(_field(name, hints) for name in row)}
        yield from rows_within({name: entry[name] for name, field in shared if field not in own} | row, hints)


def _rows_key(entry: dict[str, Any], hints: Hints) -> str | None:
    lists = [name for name, value in entry.items() if type(value) is list and value and type(value[0]) is dict]
    if not lists or any(_field(name, hints) in ("question", "reference") for name in entry if name not in lists):
        return None
    holding = [name for name in lists if _asks(entry[name][0], hints)]
    return holding[0] if len(holding) == 1 else None


def _asks(entry: dict[str, Any], hints: Hints) -> bool:
    return any(_field(name, hints) == "question" for name in entry) or _rows_key(entry, hints) is not None


def _field(name: str, hints: Hints) -> str:
    return hints.meaning_of(name) or ITEM_WORDS.get(column_word(name), (name,))[0]
