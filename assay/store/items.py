"""A run's items, numbered from 0 in the order of their submission."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import orjson
from sqlalchemy import Connection

from assay.domain.ids import MAX_ITEMS, short_digest
from assay.kinds import kind_named
from assay.store.database import AnyRow, Scattered, insert_many, sql
from assay.store.pages import PAGE_ROWS, within_size
from assay.v1.domain_pb2 import Item

_PUT = """
    INSERT INTO items (run_id, number, version, key, item_id, type, theme, subtheme, domain, capability,
                       chance, content_digest, key_digest, body)
    VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (run_id, number) DO UPDATE SET version = items.version + 1,
      item_id = excluded.item_id, type = excluded.type, theme = excluded.theme, subtheme = excluded.subtheme,
      domain = excluded.domain, capability = excluded.capability, chance = excluded.chance,
      content_digest = excluded.content_digest, key_digest = excluded.key_digest, body = excluded.body"""
_LOAD = Scattered("SELECT number, body FROM {rows} i", "items", "number")


def put(connection: Connection, run_id: int, numbered: Iterable[tuple[int, Item]]) -> None:
    """Store new items and replace old ones, whose verdicts then no longer count."""
    insert_many(connection, _PUT, [_row(run_id, number, item) for number, item in numbered])


def _row(run_id: int, number: int, item: Item) -> tuple[object, ...]:
    # Slices, since a loop over a repeated field ends in an IndexError, which costs more than all of its turns.
    kind, options, references = kind_named(item.type), item.options[:], tuple(item.references[:])
    blanks = tuple([tuple(blank.references) for blank in item.blanks[:]])
    shown = [item.data.get(name, "") for name in kind.question_columns]
    grading = tuple([item.data.get(name, "") for name in kind.key_columns])
    return (
        run_id,
        number,
        item.key,
        item.id,
        kind.name,
        item.theme,
        item.subtheme,
        item.domain,
        item.capability,
        kind.chance(item),
        _digest([kind.name, item.question, [(o.label, o.text) for o in options], *sorted(item.labels[:]), *shown]),
        _key_digest(references, blanks, item.match, grading),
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
    return {number: Item.FromString(body) for number, body in _LOAD.run(connection, numbers, run=run_id)}


def page(connection: Connection, run_id: int, start: int) -> list[Item]:
    """The items from number `start` on, as many as fit one message."""
    statement = sql("SELECT body FROM items WHERE run_id = :run AND number >= :start ORDER BY number LIMIT :limit")
    with connection.execute(statement, {"run": run_id, "start": min(start, MAX_ITEMS), "limit": PAGE_ROWS}) as result:
        return [Item.FromString(row.body) for row in within_size(result)[0]]


def every(connection: Connection, run_id: int) -> Iterator[Item]:
    """In order, with one page in memory."""
    start = 0
    while some := page(connection, run_id, start):
        yield from some
        start += len(some)


def index(connection: Connection, run_id: int) -> Sequence[AnyRow]:
    """Every item's number, version, key, item_id, type and theme, in order."""
    statement = sql("SELECT number, version, key, item_id, type, theme FROM items WHERE run_id = :run ORDER BY number")
    return connection.execute(statement, {"run": run_id}).all()


def columns(connection: Connection, run_id: int, numbers: range) -> Sequence[AnyRow]:
    """What a frame needs of those items, in order."""
    statement = sql("""SELECT version, item_id, type, theme, subtheme, domain, capability, chance, content_digest,
                              key_digest
                       FROM items WHERE run_id = :run AND number >= :start AND number < :end ORDER BY number""")
    return connection.execute(statement, {"run": run_id, "start": numbers.start, "end": numbers.stop}).all()


def count_by_type(connection: Connection, run_id: int) -> dict[str, int]:
    statement = sql("SELECT type, count(*) FROM items WHERE run_id = :run GROUP BY type")
    return dict(connection.execute(statement, {"run": run_id}).all())


def clear(connection: Connection, run_id: int) -> None:
    connection.execute(sql("DELETE FROM items WHERE run_id = :run"), {"run": run_id})
