"""A run's items, numbered from 0 in the order of their submission."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

import orjson
from sqlalchemy import Connection

from assay.domain.conversations import conversation_digest
from assay.domain.ids import MAX_ITEMS, short_digest
from assay.domain.items import has_corrected_key
from assay.domain.scores import points_of
from assay.kinds import kind_named
from assay.store import tables
from assay.store.database import AnyRow, execute, insert_many, inserting
from assay.store.lookups import among, look_up
from assay.store.pages import PAGE_ROWS, within_size
from assay.v1.domain_pb2 import Item

_COLUMNS = """run_id, number, version, key, item_id, type, theme, subtheme, domain, capability,
              chance, points, content_digest, key_digest, reviewed, body"""
_PUT = inserting("items", _COLUMNS, "run_id, number", version="items.version + 1")


class Reviewed(IntEnum):
    """What a person has made of an item's key."""

    NOT = 0
    UPHELD = 1
    CORRECTED = 2


def _reviewed(item: Item) -> int:
    if not item.HasField("key_review"):
        return Reviewed.NOT.value
    return (Reviewed.CORRECTED if has_corrected_key(item) else Reviewed.UPHELD).value


def put(connection: Connection, run_id: int, numbered: Iterable[tuple[int, Item]]) -> None:
    """Store new items and replace old ones, whose verdicts then no longer count."""
    insert_many(connection, _PUT, [_row(run_id, number, item) for number, item in numbered])


def amend(connection: Connection, run_id: int, number: int, item: Item) -> None:
    """Replace an item of which only the points or the review have changed. Its verdicts and labels still count."""
    changed = {"points": points_of(item), "reviewed": _reviewed(item), "body": item.SerializeToString()}
    tables.update(connection, "items", {"run_id": run_id, "number": number}, **changed)


def _row(run_id: int, number: int, item: Item) -> tuple[object, ...]:
    # Slices, since a loop over a repeated field ends in an IndexError, which costs more than all of its turns.
    kind, options, references = kind_named(item.type), item.options[:], tuple(item.references[:])
    blanks = tuple([tuple(blank.references) for blank in item.blanks[:]])
    shown = kind.shown(item) + conversation_digest(item)
    grading = tuple([item.data.get(name, "") for name in kind.key_columns])
    if item.marking_notes:
        grading += (item.marking_notes,)
    return (
        run_id,
        number,
        1,
        item.key,
        item.id,
        kind.name,
        item.theme,
        item.subtheme,
        item.domain,
        item.capability,
        kind.chance(item),
        points_of(item),
        _digest([kind.name, item.question, [(o.label, o.text) for o in options], *sorted(item.labels[:]), *shown]),
        _key_digest(references, blanks, item.match, grading),
        _reviewed(item),
        item.SerializeToString(),
    )


def _digest(parts: object) -> int:
    return short_digest(orjson.dumps(parts).decode())


@lru_cache(maxsize=64)
def _key_digest(
    references: tuple[str, ...], blanks: tuple[tuple[str, ...], ...], match: str, data: tuple[str, ...]
) -> int:
    return _digest([sorted(references), [sorted(blank) for blank in blanks], *([match] if match else []), *data])


def load(connection: Connection, run_id: int, numbers: Sequence[int]) -> dict[int, Item]:
    statement = f"SELECT number, body FROM {among(connection, 'items', 'number')} i"
    return {number: Item.FromString(body) for number, body in look_up(connection, statement, numbers, run=run_id)}


def page(connection: Connection, run_id: int, start: int) -> list[Item]:
    """The items from number `start` on, as many as fit one message."""
    statement = "SELECT body FROM items WHERE run_id = :run AND number >= :start ORDER BY number LIMIT :limit"
    with execute(connection, statement, run=run_id, start=min(start, MAX_ITEMS), limit=PAGE_ROWS) as result:
        return [Item.FromString(row.body) for row in within_size(result)[0]]


def every(connection: Connection, run_id: int) -> Iterator[Item]:
    """In order, with one page in memory."""
    start = 0
    while some := page(connection, run_id, start):
        yield from some
        start += len(some)


def index(connection: Connection, run_id: int) -> Sequence[AnyRow]:
    """Every item's number, version, key, item_id, type and theme, in order."""
    columns = "number, version, key, item_id, type, theme"
    return tables.select(connection, "items", columns, order="number", run_id=run_id).all()


def columns(connection: Connection, run_id: int, numbers: range) -> Sequence[AnyRow]:
    """What a frame needs of those items, in order."""
    statement = """SELECT version, item_id, type, theme, subtheme, domain, capability, chance, points,
                          content_digest, key_digest, reviewed
                   FROM items WHERE run_id = :run AND number >= :start AND number < :end ORDER BY number"""
    return execute(connection, statement, run=run_id, start=numbers.start, end=numbers.stop).all()


def count_by_type(connection: Connection, run_id: int) -> dict[str, int]:
    statement = "SELECT type, count(*) FROM items WHERE run_id = :run GROUP BY type"
    return dict(execute(connection, statement, run=run_id).all())


def clear(connection: Connection, run_id: int) -> None:
    tables.delete(connection, "items", run_id=run_id)
