"""Replies: the rows that cost money."""

import struct
import time
from collections.abc import Container, Iterable, Mapping, Sequence

from sqlalchemy import Connection

from assay.domain.conversations import transcript
from assay.domain.ids import item_of, short_digest, slot_of
from assay.store import figures, items
from assay.store.database import execute, frequent, insert_many, inserting, scalar
from assay.store.lookups import aggregate, among, concatenation, look_up
from assay.v1.domain_pb2 import Item, Reply

_COLUMNS = "run_id, slot, version, failed, created, request, figures, body"
_REPLACE = inserting("replies", _COLUMNS, "run_id, slot", version="replies.version + 1")
_COLLECT = _REPLACE + " WHERE replies.failed"
_CHANGED = """INSERT INTO reply_changes (run_id, times) VALUES (:run, 1)
              ON CONFLICT (run_id) DO UPDATE SET times = reply_changes.times + 1 RETURNING times"""
_BATCH = "INSERT INTO reply_batches (run_id, number, slots) VALUES (:run, :number, :slots)"
_BETWEEN = "FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end"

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
        # The counter's row stays locked until the commit, so batches become visible in the order of their numbers.
        ((number,),) = frequent(connection, _CHANGED, run=run_id)
        slots = struct.pack(f"<{len(replies)}q", *[slot for slot, _, _ in replies])
        frequent(connection, _BATCH, run=run_id, number=number, slots=slots)


def changes(connection: Connection, run_id: int) -> int:
    """How often replies have been collected, by which reports kept in memory lapse."""
    return int(scalar(connection, "SELECT times FROM reply_changes WHERE run_id = :run", run=run_id) or 0)


def collected_since(connection: Connection, run_id: int, batch: int) -> list[bytes]:
    """The slots of each later batch, as little-endian numbers of 8 bytes."""
    statement = "SELECT slots FROM reply_batches WHERE run_id = :run AND number > :after"
    return [slots for (slots,) in frequent(connection, statement, run=run_id, after=batch)]


def put_given(connection: Connection, run_id: int, replies: Iterable[tuple[int, Reply]]) -> None:
    """Store replies that a user submitted, in place of any earlier ones."""
    packed = [(slot, reply, figures.of_reply(slot, reply, short_digest(_said(reply)))) for slot, reply in replies]
    _store(connection, _REPLACE, run_id, packed, {})


def _said(reply: Reply) -> str:
    return transcript(reply.conversation) + reply.text if reply.conversation else reply.text


def _store(
    connection: Connection, statement: str, run_id: int, replies: Iterable[_Packed], requests: Mapping[int, bytes]
) -> None:
    now = time.time()
    rows = [
        (run_id, slot, 1, one.failed, now, None if one.failed else requests.get(slot), row, one.SerializeToString())
        for slot, one, row in replies
    ]
    insert_many(connection, statement, rows)


def load(connection: Connection, run_id: int, slots: Sequence[int]) -> dict[int, Reply]:
    rows = look_up(connection, f"SELECT slot, body FROM {among(connection, 'replies')} r", slots, run=run_id)
    return {slot: Reply.FromString(body) for slot, body in rows}


def answered(connection: Connection, run_id: int, start: int, end: int) -> set[int]:
    """The slots in that range that have a successful reply."""
    rows = frequent(connection, f"SELECT slot {_BETWEEN} AND NOT failed", run=run_id, start=start, end=end)
    return {slot for (slot,) in rows}


def answered_among(connection: Connection, run_id: int, slots: Iterable[int]) -> set[int]:
    statement = f"SELECT slot FROM {among(connection, 'replies')} r WHERE NOT failed"
    return {slot for (slot,) in look_up(connection, statement, slots, run=run_id)}


def unanswered(connection: Connection, run_id: int, model: int, repeats: int, places: range) -> list[tuple[int, Item]]:
    """The slots without a successful reply, each with its item. `places` counts through items and their repeats."""
    first, last = (slot_of(model, *divmod(place, repeats)) for place in (places[0], places[-1]))
    done = answered(connection, run_id, first, last + 1)
    if len(done) == len(places):
        return []
    statement = "SELECT number, body FROM items WHERE run_id = :run AND number BETWEEN :first AND :last ORDER BY number"
    missing = []
    for number, body in frequent(connection, statement, run=run_id, first=item_of(first), last=item_of(last)):
        item, start = Item.FromString(body), slot_of(model, number)
        for slot in range(max(start, first), min(start + repeats, last + 1)):
            if slot not in done:
                missing.append((slot, item))
    return missing


def unanswered_among(connection: Connection, run_id: int, slots: Sequence[int]) -> list[tuple[int, Item]]:
    """As `unanswered`, for scattered slots and in their order."""
    done = answered_among(connection, run_id, slots)
    missing = [slot for slot in slots if slot not in done]
    found = items.load(connection, run_id, [item_of(slot) for slot in missing])
    return [(slot, found[item_of(slot)]) for slot in missing if item_of(slot) in found]


def model_span(run_id: int, model: int) -> dict[str, int]:
    """Parameters for `run_id = :run AND slot >= :start AND slot < :end`."""
    return {"run": run_id, "start": slot_of(model), "end": slot_of(model + 1)}


def count(connection: Connection, run_id: int, model: int, items: Container[int] | None = None) -> tuple[int, int]:
    """How many of the model's calls succeeded, and how many failed. Given `items`, only theirs count."""
    if items is not None:
        rows = frequent(connection, f"SELECT slot, failed {_BETWEEN}", **model_span(run_id, model))
        failures = [failed for slot, failed in rows if item_of(slot) in items]
        return len(failures) - sum(failures), sum(failures)
    statement = f"SELECT count(*) FILTER (WHERE NOT failed), count(*) FILTER (WHERE failed) {_BETWEEN}"
    succeeded, failed = execute(connection, statement, **model_span(run_id, model)).one()
    return succeeded, failed


def items_replied(connection: Connection, run_id: int, model: int) -> set[int]:
    """The numbers of the items to which the model has a reply, or a failure."""
    return set(map(item_of, execute(connection, f"SELECT slot {_BETWEEN}", **model_span(run_id, model)).scalars()))


def any_since(connection: Connection, run_id: int, model: int, since: float) -> bool:
    """Whether one of the model's calls has succeeded since then."""
    statement = f"SELECT 1 {_BETWEEN} AND NOT failed AND created >= :since LIMIT 1"
    return scalar(connection, statement, **model_span(run_id, model), since=since) is not None


def packed(connection: Connection, run_id: int, slots: range | list[int]) -> tuple[bytes, str]:
    """The figures of the replies in those slots, in any order, and `SLOT VERSION ...` of those past version 1."""
    columns = f"""{figures.joined(connection, "figures")},
                  {concatenation(connection)}(slot || ' ' || version, ' ') FILTER (WHERE version > 1)"""
    joined, replaced = aggregate(connection, columns, "replies", "run_id = :run", slots, run=run_id)
    return bytes.fromhex(joined), replaced or ""


def first_error(connection: Connection, run_id: int, model: int) -> str:
    statement = f"SELECT body {_BETWEEN} AND failed ORDER BY slot LIMIT 1"
    return Reply.FromString(scalar(connection, statement, **model_span(run_id, model)) or b"").error
