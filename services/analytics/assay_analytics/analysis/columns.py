"""A run's items, grouped by one column of the user's files."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from assay.domain.column_names import ITEM_COLUMNS, column_word, translations
from assay.domain.items import reference_text, tags_of
from assay.domain.scores import points_of
from assay.domain.text import natural_order, quoted, theme_key, trimmed
from assay.errors import InputError, NotFoundError
from assay.messages import joined, msg
from assay.store import items
from assay.store.runs import Run
from assay.v1.domain_pb2 import Item
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.frame import Grouping

MAX_COLUMNS, MAX_VALUES, MAX_CHARACTERS = 10, 500, 200
_BUDGET_BYTES = 64 << 20
_NAMES_IN_ERROR = 60

Read = Callable[[Item], str]

_FIELDS: dict[str, Read] = {
    **{
        name: attrgetter(name)
        for name in ("theme", "type", "subtheme", "domain", "capability", "source", "id", "question", "match")
    },
    "points": lambda item: f"{points_of(item):g}",
    "reference": reference_text,
}
_FIELD_OF = {word: field for field in _FIELDS for word in ITEM_COLUMNS[field].split()}


class Column(NamedTuple):
    name: str
    field: str
    """The item's field that the column was read into, if any."""
    groups: Grouping
    """Its names are in natural order. The empty one stands for blank cells."""


class Columns:
    def __init__(self) -> None:
        self._cache = Cache[Column](
            _BUDGET_BYTES, lambda one: one.groups.code.nbytes + sum(map(sys.getsizeof, (one.name, *one.groups.names)))
        )

    def load(self, connection: Connection, run: Run, names: Sequence[str]) -> list[Column]:
        if len(names := list(dict.fromkeys(names))) > MAX_COLUMNS:
            raise InputError(msg("At most {most} columns can be given at once. Give fewer.", most=MAX_COLUMNS))
        every, stamp = partial(items.every, connection, run.id), (run.epoch, run.submitted, run.key_changes)
        return [self._cache.get((run.id, name), stamp, partial(_column, every, run, name)) for name in names]


def _column(every: Callable[[], Iterable[Item]], run: Run, name: str) -> Column:
    known = {own for item in every() for own in (*item.tags, *item.data)}
    word = column_word(name)
    # Files may spell one column in several ways. Within one file, two spellings are two columns.
    spellings = sorted((own for own in known if column_word(own) == word), key=lambda own: (own != name, own))
    if len(spellings) > 1 and any(len(_cells(item, spellings)) > 1 for item in every()):
        del spellings[1:]
    if spellings:
        return Column(name, "", _grouped(name, ("".join(_cells(item, spellings)[:1]) for item in every())))
    told = run.asking.column_fields
    field = _FIELD_OF.get(word, "")
    field = told.get(name) or next((told[own] for own in sorted(told) if column_word(own) == word), field)
    if field in _FIELDS and any((groups := _grouped(name, map(_FIELDS[field], every()))).names):
        return Column(name, field, groups)
    if len(bilingual := [own for own in known if word in translations(column_word(own))]) == 1:
        return _column(every, run, bilingual[0])._replace(name=name)
    known.update(own for item in every() for own in tags_of(item))
    names = ["theme", "type", *sorted(known.union(own for own in told if told[own] in _FIELDS) - {"theme", "type"})]
    shown = joined(map(quoted, names[:_NAMES_IN_ERROR]))
    raise NotFoundError(
        msg(
            "No item of the run {run} has a value in a column {name}. Choose from {names}.",
            run=quoted(run.name),
            name=quoted(name),
            names=msg("{names} and others", names=shown) if len(names) > _NAMES_IN_ERROR else shown,
        )
    )


def _cells(item: Item, spellings: Sequence[str]) -> list[str]:
    return [cells[name] for name in spellings for cells in (item.tags, item.data) if name in cells]


def _grouped(name: str, cells: Iterable[str]) -> Grouping:
    """As with themes, the first spelling stands for the values that differ from it only in case or width."""
    first: dict[str, str] = {}
    values = []
    for cell in cells:
        if len(cell) > MAX_CHARACTERS:
            raise InputError(
                msg(
                    "The column {name} has a value of over {most} characters. Choose a column of short labels.",
                    name=quoted(name),
                    most=MAX_CHARACTERS,
                )
            )
        values.append(first.setdefault(theme_key(cell), trimmed(cell)))
        if len(first) > MAX_VALUES:
            raise InputError(
                msg(
                    "The column {name} has over {most} different values. Choose a column that has fewer.",
                    name=quoted(name),
                    most=MAX_VALUES,
                )
            )
    codes = {value: code for code, value in enumerate(sorted(first.values(), key=natural_order))}
    return Grouping(list(codes), np.array([codes[value] for value in values], np.int32))
