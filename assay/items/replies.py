"""Replies from several sources, joined on the item's id."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import orjson

from assay.errors import InputError
from assay.items.build import build_item, conventions_of
from assay.items.columns import Fields, fields_of
from assay.items.hints import NO_HINTS, Hints
from assay.items.keys import Conventions
from assay.items.reply_fields import build_reply
from assay.items.rows import Row, RowError
from assay.items.sources import Source, origins_of
from assay.items.values import name_of, quoted
from assay.items.writing import content_of
from assay.v1.domain_pb2 import Item
from assay.v1.runs_pb2 import GivenReply

_CONTENT = ("question", "options", "reference", "blanks")


class _FirstSeen(NamedTuple):
    place: str
    type: str
    content: Fields


def read_replies(sources: Iterable[Source], hints: Hints = NO_HINTS) -> Iterator[tuple[Item | None, GivenReply]]:
    """Yields each reply in order, with its item the first time that the item is seen."""
    join = _Join()
    for origin in origins_of(sources, hints=hints):
        row = None
        conventions = conventions_of(origin.rows, hints)
        for row in origin.rows():
            try:
                joined = join.add(row, row.theme or origin.default_theme, conventions)
            except RowError as error:
                raise error.at(row.place) from None
            yield joined
        if row is None:
            raise InputError(f"{origin.shown}: the file has no replies. Add some, or leave the file out.")


class _Join:
    def __init__(self) -> None:
        self._items: dict[str, _FirstSeen] = {}
        self._answers: dict[tuple[str, str, int], str] = {}

    def add(self, row: Row, default_theme: str, conventions: Conventions) -> tuple[Item | None, GivenReply]:
        if row.fault:
            raise RowError(row.fault)
        fields = fields_of(row, replies=True, hints=conventions.hints)
        given = build_reply(fields)
        item = None if "id" in fields else build_item(fields, default_theme, conventions)
        key = name_of(fields["id"], "id") if item is None else _derived_id(item)
        if first := self._items.get(key):
            _check_same(key, fields, first, conventions)
            item = None
        else:
            if "question" not in fields:
                raise RowError(f'the id {quoted(key)} is new but has no question. Fill in the "question" column.')
            item = item or build_item(fields, default_theme, conventions)
            item.id = item.key = key
            self._items[key] = _FirstSeen(row.place, item.type, content_of(item))
        answer = (key, given.model, given.repeat)
        if answer in self._answers:
            raise RowError(
                f"{quoted(given.model)} already has a reply to {quoted(key)} (repeat {given.repeat}) at "
                f'{self._answers[answer]}. Remove one, or number them in a "repeat" column.'
            )
        self._answers[answer] = row.place
        given.item_key = key
        return item, given


def _derived_id(item: Item) -> str:
    """Leaves out the reference, so that correcting it does not make another item."""
    asked = [item.question.strip(), [(option.label, option.text.strip()) for option in item.options]]
    return "q-" + hashlib.sha256(orjson.dumps(asked)).hexdigest()[:16]


def _check_same(key: str, fields: Fields, first: _FirstSeen, conventions: Conventions) -> None:
    """Whatever a later row says of the item must agree with the first. It may say nothing."""
    stated = {field: fields[field] for field in _CONTENT if field in fields}
    if stated.items() <= first.content.items():
        return
    # A whole row may be in a layout, such as right and wrong answers, whose parts mean nothing alone.
    if "question" in stated and "reference" in stated:
        with suppress(RowError):
            if content_of(build_item(fields, "any", conventions)) == first.content:
                return
    merged = dict(first.content)
    if "reference" in stated or "blanks" in stated:
        merged.pop("blanks" if "blanks" in merged else "reference")
    merged |= stated
    try:
        content = content_of(build_item(merged | {"type": first.type}, "any", conventions))
    except RowError as error:
        raise RowError(f"the item {quoted(key)} does not agree with {first.place}: {error}") from None
    for field in _CONTENT:
        if _comparable(content.get(field)) != _comparable(first.content.get(field)):
            raise RowError(
                f"the item {quoted(key)} differs in its {field} from {first.place}. "
                "Make the two agree, or give each item an id of its own."
            )


def _comparable(value: object) -> object:
    """A table's cells are trimmed and JSON is not, which must not make two items of one."""
    if isinstance(value, dict):
        return {label: _comparable(text) for label, text in value.items()}
    return value.strip().replace("\r\n", "\n") if isinstance(value, str) else value
