"""Each run's sequence of events. An event is appended in the transaction of the change that it reports."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import runs, tables
from assay.store.database import execute, insert_many
from assay.v1.events_pb2 import Event


class Position(NamedTuple):
    stored: int = 0
    ended_epoch: int = 0
    promotion: int = 0
    """The sequence number of the last change of primary."""


class Cursor(NamedTuple):
    """How far a reader has come in one run. Of two, the greater is the one to keep."""

    promotion: int = 0
    """The last change of primary that had been stored when it last read."""
    sequence: int = 0
    owed: int = 0
    """Up to here it read while another grading was primary, so it is to get the primary's answers again."""
    repaid: int = 0

    def lag(self, stored: int) -> int:
        return max(stored - self.sequence, 0) + self.owed - self.repaid


_LOCK = """INSERT INTO outboxes (run_id, stored, sent, ended_epoch, overrides, due) VALUES (:run, 0, 0, 0, 0, 0)
           ON CONFLICT (run_id) DO UPDATE SET stored = outboxes.stored RETURNING stored, ended_epoch, promotion"""


def lock(connection: Connection, run_id: int) -> Position:
    """Keep other writers off the run until this transaction ends, so that numbers commit in order."""
    return Position(*execute(connection, _LOCK, run=run_id).one())


def lock_unless_gone(connection: Connection, run_id: int) -> Position | None:
    """None if the run is deleted, perhaps while this waited, or if the broker kept its work from another database."""
    locked = lock(connection, run_id)
    if locked.stored or runs.exists(connection, run_id):
        return locked
    execute(connection, "DELETE FROM outboxes WHERE run_id = :run", run=run_id)
    return None


def advance(connection: Connection, run_id: int, to: Position) -> None:
    tables.update(connection, "outboxes", {"run_id": run_id}, changed=time.time(), **to._asdict())


def position(connection: Connection, run_id: int) -> Position:
    return Position(*tables.select(connection, "outboxes", ", ".join(Position._fields), run_id=run_id).first() or ())


def add_notices(connection: Connection, run_id: int, first_sequence: int, events: Sequence[Event]) -> None:
    """Their ids, numbers and the run's names are filled in when they are read."""
    rows = [(run_id, number, event.SerializeToString()) for number, event in enumerate(events, first_sequence)]
    insert_many(connection, "INSERT INTO notices (run_id, sequence, body) VALUES (?, ?, ?)", rows)
