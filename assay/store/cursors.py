"""Reads a run's events from a cursor on, for the relay and for subscriptions."""

from bisect import bisect_left
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import events, outbox, runs
from assay.store.database import execute
from assay.store.events import EVERYTHING, Wanted
from assay.store.outbox import Cursor
from assay.v1.events_pb2 import Event

_FIRST = "(SELECT min(sequence) FROM {} WHERE run_id = :run AND sequence >= :sequence)"
_NEXT = [
    f"SELECT sequence, {time} FROM {table} WHERE run_id = :run AND sequence = {_FIRST.format(table)}"
    for table, time in (("verdicts", "created"), ("withdrawals", "created"), ("notices", "body"))
]


class Step(NamedTuple):
    events: list[Event]
    cursor: Cursor
    more: bool
    repaid: bool = False
    """The events are a new primary's answers, which the reader had passed."""


def step(connection: Connection, run_id: int, cursor: Cursor, wanted: Wanted = EVERYTHING, *, repay: bool) -> Step:
    """The next page. With `repay`, a change of primary is followed by the new primary's earlier answers."""
    if not runs.exists(connection, run_id):
        return Step([], cursor, False)
    run, head = runs.load(connection, run_id), outbox.position(connection, run_id)
    if cursor.promotion != head.promotion:
        cursor = Cursor(head.promotion, cursor.sequence, owed=cursor.sequence if repay else 0)
    owing = cursor.repaid < cursor.owed
    if repaying := owing and cursor.sequence >= cursor.promotion:
        found, until = events.scored(connection, run, cursor.repaid, cursor.owed, wanted._replace(primary_only=True))
        cursor = cursor._replace(repaid=until)
    else:
        last = cursor.promotion if owing else head.stored
        found, until = events.between(connection, run, cursor.sequence, last, wanted)
        cursor = cursor._replace(sequence=until)
    return Step(found, cursor, cursor.lag(head.stored) > 0, repaying)


def at_sequence(sequence: int, promotion: int) -> Cursor:
    """A reader that starts before the last change of primary is owed the new primary's earlier answers."""
    return Cursor(promotion if promotion <= sequence else 0, sequence)


def last_before(connection: Connection, run_id: int, stored: int, time: float) -> int:
    """The number of the last event that was stored before `time`."""

    def time_of(sequence: int) -> float:
        # A restored run has gaps, so this takes the first event from there on.
        rows = [row for statement in _NEXT for row in execute(connection, statement, run=run_id, sequence=sequence)]
        _, when = min(rows, key=lambda row: row.sequence, default=(0, time))
        if isinstance(when, bytes):
            return events.body_of(Event.FromString(when)).time.ToMicroseconds() / 1e6
        return float(when)

    # A run's id is the millisecond in which it was made or restored, whatever its events' own times say.
    if time <= run_id / 1000:
        return 0
    return bisect_left(range(1, stored + 1), time, key=time_of)
