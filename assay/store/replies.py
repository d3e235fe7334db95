"""Replies: the rows that cost money."""

import time
from collections.abc import Container, Iterable, Mapping, Sequence

from sqlalchemy import Connection

from assay.domain.ids import item_of, short_digest, slot_of
from assay.store import figures, items
from assay.store.database import Frequent, Scattered, insert_many, sql
from assay.v1.domain_pb2 import Item, Reply

_REPLACE = """
    INSERT INTO replies (run_id, slot, version, failed, created, request, figures, body)
    VALUES (?, ?, 1, ?, ?, ?, ?, ?)
    ON CONFLICT (run_id, slot) DO UPDATE SET version = replies.version + 1, failed = excluded.failed,
      created = excluded.created, request = excluded.request, figures = excluded.figures, body = excluded.body"""
_COLLECT = _REPLACE + " WHERE replies.failed"
_CHANGED = Frequent("""INSERT INTO reply_changes (run_id, times) VALUES (:run, 1)
                       ON CONFLICT (run_id) DO UPDATE SET times = reply_changes.times + 1""")
_ITEMS = Frequent("""SELECT number, body FROM items
                     WHERE run_id = :run AND number >= :start AND number < :end ORDER BY number""")
_ANSWERED_AMONG = Scattered("SELECT slot FROM {rows} r WHERE NOT failed", "replies", "slot")
_LOAD = Scattered("SELECT slot, body FROM {rows} r", "replies", "slot")
_ANSWERED = Frequent("SELECT slot FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end AND NOT failed")
_FAILED = Frequent("SELECT slot, failed FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end")

_Packed = tuple[int, Reply, bytes]
"""A slot, a reply and its figures."""


def origin_of(run_id: int, slot: int) -> int:
    """What tells a reply that was paid for from all others."""
    return short_digest(f"{run_id}/{slot}")


def collect(
    connection: Connection, run_id: int, replies: Iterable[tuple[int, Reply]], requests: Mapping[int, bytes] = {}
) -> None:
    """Store what models said. The first success wins: it replaces a failure, and nothing replaces it.

    Other runs can reuse a success whose slot has its request's id in `requests`.
    """
    packed = [(slot, reply, figures.of_reply(slot, reply, origin_of(run_id, slot))) for slot, reply in replies]
    collect_packed(connection, run_id, packed, requests)


def collect_packed(
    connection: Connection, run_id: int, replies: Sequence[_Packed], requests: Mapping[int, bytes] = {}
) -> None:
    if replies:
        _store(connection, _COLLECT, run_id, replies, requests)
        _CHANGED.run(connection, {"run": run_id})


def changes(connection: Connection, run_id: int) -> int:
    """How often replies have been collected, by which reports kept in memory lapse."""
    return int(connection.scalar(sql("SELECT times FROM reply_changes WHERE run_id = :run"), {"run": run_id}) or 0)


def put_given(connection: Connection, run_id: int, replies: Iterable[tuple[int, Reply]]) -> None:
    """Store replies that a user submitted, in place of any earlier ones."""
    packed = [(slot, reply, figures.of_reply(slot, reply, short_digest(reply.text))) for slot, reply in replies]
    _store(connection, _REPLACE, run_id, packed, {})


def _store(
    connection: Connection, statement: str, run_id: int, replies: Iterable[_Packed], requests: Mapping[int, bytes]
) -> None:
    now = time.time()
    rows = [
        (run_id, slot, reply.failed, now, None if reply.failed else requests.get(slot), row, reply.SerializeToString())
        for slot, reply, row in replies
    ]
    insert_many(connection, statement, rows)


def load(connection: Connection, run_id: int, slots: Sequence[int]) -> dict[int, Reply]:
    return {slot: Reply.FromString(body) for slot, body in _LOAD.run(connection, slots, run=run_id)}


def unanswered(connection: Connection, run_id: int, model: int, repeats: int, places: range) -> list[tuple[int, Item]]:
    """The slots without a successful reply, each with its item. `places` counts through items and their repeats."""
    first, last = (slot_of(model, *divmod(place, repeats)) for place in (places[0], places[-1]))
    answered = {slot for (slot,) in _ANSWERED.run(connection, {"run": run_id, "start": first, "end": last + 1})}
    if len(answered) == len(places):
        return []
    rows = _ITEMS.run(connection, {"run": run_id, "start": item_of(first), "end": item_of(last) + 1})
    missing = []
    for number, body in rows:
        item, start = Item.FromString(body), slot_of(model, number)
        for slot in range(max(start, first), min(start + repeats, last + 1)):
            if slot not in answered:
                missing.append((slot, item))
    return missing


def unanswered_among(connection: Connection, run_id: int, slots: Sequence[int]) -> list[tuple[int, Item]]:
    """As `unanswered`, for scattered slots and in their order."""
    answered = {slot for (slot,) in _ANSWERED_AMONG.run(connection, slots, run=run_id)}
    missing = [slot for slot in slots if slot not in answered]
    found = items.load(connection, run_id, [item_of(slot) for slot in missing])
    return [(slot, found[item_of(slot)]) for slot in missing if item_of(slot) in found]


def model_span(run_id: int, model: int) -> dict[str, int]:
    """Parameters for `run_id = :run AND slot >= :start AND slot < :end`."""
    return {"run": run_id, "start": slot_of(model), "end": slot_of(model + 1)}


def count(connection: Connection, run_id: int, model: int, items: Container[int] | None = None) -> tuple[int, int]:
    """How many of the model's calls succeeded, and how many failed. Given `items`, only theirs count."""
    if items is not None:
        rows = _FAILED.run(connection, model_span(run_id, model))
        failures = [failed for slot, failed in rows if item_of(slot) in items]
        return len(failures) - sum(failures), sum(failures)
    statement = sql("""SELECT count(*) FILTER (WHERE NOT failed), count(*) FILTER (WHERE failed) FROM replies
                       WHERE run_id = :run AND slot >= :start AND slot < :end""")
    succeeded, failed = connection.execute(statement, model_span(run_id, model)).one()
    return succeeded, failed


def items_replied(connection: Connection, run_id: int, model: int) -> set[int]:
    """The numbers of the items to which the model has a reply, or a failure."""
    statement = sql("SELECT slot FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end")
    return set(map(item_of, connection.scalars(statement, model_span(run_id, model))))


def any_since(connection: Connection, run_id: int, model: int, since: float) -> bool:
    """Whether one of the model's calls has succeeded since then."""
    statement = sql("""SELECT 1 FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end
                         AND NOT failed AND created >= :since LIMIT 1""")
    return connection.scalar(statement, {**model_span(run_id, model), "since": since}) is not None


def packed(connection: Connection, run_id: int, slots: range) -> tuple[bytes, str]:
    """The figures of the replies in those slots, in any order, and `SLOT VERSION ...` of those past version 1."""
    concatenated = "group_concat" if connection.dialect.name == "sqlite" else "string_agg"
    statement = sql(f"""
        SELECT {figures.joined(connection, "figures")},
               {concatenated}(slot || ' ' || version, ' ') FILTER (WHERE version > 1)
        FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end""")
    joined, replaced = connection.execute(statement, {"run": run_id, "start": slots.start, "end": slots.stop}).one()
    return bytes.fromhex(joined), replaced or ""


def first_error(connection: Connection, run_id: int, model: int) -> str:
    statement = sql("""SELECT body FROM replies
                       WHERE run_id = :run AND slot >= :start AND slot < :end AND failed ORDER BY slot LIMIT 1""")
    return Reply.FromString(connection.scalar(statement, model_span(run_id, model)) or b"").error
