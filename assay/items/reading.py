"""Items from several sources, each with an id and a key of its own."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from assay.errors import InputError
from assay.items.build import build_item
from assay.items.columns import Fields, fields_of
from assay.items.hints import NO_HINTS, Hints
from assay.items.rows import Row, RowError
from assay.items.sources import Origin, Source, origins_of
from assay.items.values import name_of, quoted
from assay.v1.domain_pb2 import Item


class Reading(NamedTuple):
    """What came of one row, or of a file that cannot be read any further."""

    # The file, as the user typed it.
    file: str
    place: str
    # An error's message starts with its place.
    result: Item | InputError


def read_items(sources: Iterable[Source], hints: Hints = NO_HINTS) -> Iterator[Item]:
    """Yields the items in order, raising `InputError` at the first fault."""
    for _, _, result in readings_of(sources, hints):
        if isinstance(result, InputError):
            raise result
        yield result


def readings_of(sources: Iterable[Source], hints: Hints = NO_HINTS) -> Iterator[Reading]:
    """Goes on past a bad row, and past a broken file to the next. It raises only if a source cannot be opened."""
    origins = origins_of(sources, hints=hints)
    clashing = _clashing_ids(origins) if len(origins) > 1 else set()
    for origin in origins:
        try:
            yield from _readings(origin, clashing)
        except InputError as error:
            yield Reading(origin.shown, origin.shown, error)


def _readings(origin: Origin, clashing: set[str]) -> Iterator[Reading]:
    row = None
    for row, own_id, fields in _identified(origin):
        try:
            if isinstance(fields, RowError):
                raise fields
            item = build_item(fields, row.theme or origin.default_theme)
        except RowError as error:
            yield Reading(origin.shown, row.place, error.at(row.place))
            continue
        item.key = key = f"{origin.name}:{own_id}"
        item.id = key if own_id in clashing else own_id
        yield Reading(origin.shown, row.place, item)
    if row is None:
        raise InputError(f"{origin.shown}: the file has no items. Add some, or leave the file out.")


def _identified(origin: Origin) -> Iterator[tuple[Row, str, Fields | RowError]]:
    seen: dict[str, str] = {}
    for number, row in enumerate(origin.rows(), 1):
        try:
            if row.fault:
                raise RowError(row.fault)
            fields = fields_of(row)
            own_id = name_of(fields["id"], "id") if "id" in fields else str(number)
            if own_id in seen:
                raise RowError(
                    f"the id {quoted(own_id)} is already used at {seen[own_id]}. Give each item an id of its own."
                )
        except RowError as error:
            yield row, "", error
            continue
        seen[own_id] = row.place
        yield row, own_id, fields


def _clashing_ids(origins: list[Origin]) -> set[str]:
    seen: set[str] = set()
    clashing: set[str] = set()
    for origin in origins:
        # The reading proper meets the same fault, and reports it in its turn.
        with suppress(InputError):
            for _, own_id, _ in _identified(origin):
                (clashing if own_id in seen else seen).add(own_id)
    # An id that already looks like a prefixed one must make way for it too.
    prefixes = tuple(f"{origin.name}:" for origin in origins)
    for own_id in sorted((own_id for own_id in seen if own_id.startswith(prefixes)), key=len):
        if any(own_id.startswith(prefix) and own_id.removeprefix(prefix) in clashing for prefix in prefixes):
            clashing.add(own_id)
    return clashing
