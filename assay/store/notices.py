"""Stores the events other than scored answers. Each function belongs in the transaction that makes the change."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from assay.store import outbox
from assay.store.database import execute, insert_many, scalar
from assay.store.lookups import is_current
from assay.v1.events_pb2 import Event

_ANYTHING_REPLACED = """SELECT EXISTS (SELECT 1 FROM items WHERE run_id = :run AND version > 1)
                            OR EXISTS (SELECT 1 FROM replies WHERE run_id = :run AND version > 1)"""
_STALE = f"SELECT grading, slot, revision FROM scores s WHERE run_id = :run AND NOT ({is_current('s')})"
_WITHDRAWN = """SELECT grading, slot, revision FROM withdrawals
                WHERE run_id = :run AND grading IN :gradings AND slot BETWEEN :low AND :high"""
_WITHDRAW = "INSERT INTO withdrawals (run_id, sequence, grading, slot, revision, created) VALUES (?, ?, ?, ?, ?, ?)"


def append(connection: Connection, run_id: int, events: Sequence[Event]) -> outbox.Position:
    """Give the events the run's next numbers."""
    position = outbox.lock(connection, run_id)
    outbox.add_notices(connection, run_id, position.stored + 1, events)
    position = position._replace(stored=position.stored + len(events))
    outbox.advance(connection, run_id, position)
    return position


def withdraw_stale(connection: Connection, run_id: int) -> None:
    """Take back, in every grading, the scores that rest on an item or a reply that has been replaced."""
    if scalar(connection, _ANYTHING_REPLACED, run=run_id):
        outbox.lock(connection, run_id)
        withdraw(connection, run_id, map(tuple, execute(connection, _STALE, run=run_id)))


def withdraw(connection: Connection, run_id: int, revisions: Iterable[tuple[int, int, int]]) -> outbox.Position:
    """Take back each grading, slot and revision, unless that has been done."""
    position, due = outbox.lock(connection, run_id), set(revisions)
    if due:
        slots, gradings = [slot for _, slot, _ in due], list({grading for grading, _, _ in due})
        span = {"run": run_id, "gradings": gradings, "low": min(slots), "high": max(slots)}
        due -= {(row.grading, row.slot, row.revision) for row in execute(connection, _WITHDRAWN, **span)}
    if due:
        now, numbered = time.time(), enumerate(sorted(due), position.stored + 1)
        insert_many(connection, _WITHDRAW, [(run_id, number, *which, now) for number, which in numbered])
        position = position._replace(stored=position.stored + len(due))
        outbox.advance(connection, run_id, position)
    return position
