"""How far the relay has published each run's events, and its rewinds."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import cursors, deleted_runs, outbox, tables
from assay.store.database import execute, insert_many, inserting
from assay.store.leases import is_held, next_due
from assay.store.outbox import Cursor
from assay.store.pages import PAGE_ROWS
from assay.v1.events_pb2 import Event, RanksChanged

RESTORED_SECONDS, RESTORED_EVENTS = 7 * 24 * 3600, 1_000_000
"""What is sent again to a broker that has lost its storage: about what it would have held."""

_REWIND = """sent_promotion = CASE WHEN promotion > :sequence THEN 0 ELSE sent_promotion END,
             owed = CASE WHEN promotion > :sequence THEN 0 ELSE owed END,
             repaid = CASE WHEN promotion > :sequence THEN 0 ELSE repaid END,
             sent = CASE WHEN sent > :sequence THEN :sequence ELSE sent END WHERE run_id = :run"""
_UNSENT = """SELECT run_id FROM outboxes WHERE sent < stored OR repaid < owed
             UNION SELECT run_id FROM replays JOIN outboxes USING (run_id) WHERE number > outboxes.replays"""
_UNSENT_DELETIONS = f"""
    SELECT * FROM deleted_runs d WHERE reader = team
      AND NOT EXISTS (SELECT 1 FROM sent_deletions s WHERE s.run = d.run AND s.replays = d.replays)
    ORDER BY run LIMIT {PAGE_ROWS}"""
_UNSENT_RANKS = f"""
    SELECT body, replays FROM team_events e WHERE reader = team AND NOT EXISTS (
      SELECT 1 FROM sent_team_events s WHERE s.reader = e.reader AND s.sequence = e.sequence AND s.replays = e.replays)
    ORDER BY reader, sequence LIMIT {PAGE_ROWS}"""


class Sending(NamedTuple):
    cursor: Cursor
    replays: int
    replayed: int
    """Events up to this one were on the broker before the last replay."""


def unsent(connection: Connection) -> Sequence[int]:
    return execute(connection, _UNSENT).scalars().all()


def begin(connection: Connection, run_id: int, holder: str) -> Sending | None:
    """Lease the run's outbox. None if another scorer is sending, or the run is gone."""
    if outbox.lock_unless_gone(connection, run_id) is None:
        return None
    row = tables.select(connection, "outboxes", run_id=run_id).one()
    if row.holder != holder and is_held(connection, row.holder, row.due):
        return None
    replay = tables.select(connection, "replays", run_id=run_id).first()
    if replay and replay.number > row.replays:
        statement = f"UPDATE outboxes SET replays = :number, replayed = :stored, {_REWIND}"
        execute(connection, statement, run=run_id, **replay._asdict())
    statement = "UPDATE outboxes SET holder = :holder, due = :due WHERE run_id = :run RETURNING *"
    row = execute(connection, statement, run=run_id, holder=holder, due=next_due()).one()
    return Sending(Cursor(row.sent_promotion, row.sent, row.owed, row.repaid), row.replays, row.replayed)


def end(connection: Connection, run_id: int, holder: str, sent: Cursor) -> None:
    statement = """UPDATE outboxes SET sent = :sequence, sent_promotion = :promotion, owed = :owed,
                     repaid = :repaid, holder = NULL WHERE run_id = :run AND holder = :holder"""
    execute(connection, statement, run=run_id, holder=holder, **sent._asdict())


def unsent_deletions(connection: Connection) -> list[tuple[Event, int]]:
    """Each with the number of its replay."""
    return [(deleted_runs.event_of(row), row.replays) for row in execute(connection, _UNSENT_DELETIONS)]


def mark_sent(connection: Connection, deletions: list[tuple[Event, int]]) -> None:
    rows = [(event.run_deleted.run_id, replays) for event, replays in deletions]
    insert_many(connection, inserting("sent_deletions", "run, replays", "run"), rows)


def unsent_ranks(connection: Connection) -> list[tuple[RanksChanged, int]]:
    """Each with the number of its replay. Only the owner's go to the broker."""
    return [(Event.FromString(body).ranks_changed, replays) for body, replays in execute(connection, _UNSENT_RANKS)]


def mark_ranks_sent(connection: Connection, changes: list[tuple[RanksChanged, int]]) -> None:
    rows = [(change.team, change.sequence, replays) for change, replays in changes]
    insert_many(connection, inserting("sent_team_events", "reader, sequence, replays", "reader, sequence"), rows)


def restore(connection: Connection, history: str) -> bool:
    """Note the broker's history. If it had another, rewind the recent events, and say so."""
    tables.insert(connection, "broker", id=1, history=history)
    statement = "UPDATE broker SET history = :history WHERE history <> :history"
    if not execute(connection, statement, history=history).rowcount:
        return False
    since, room = time.time() - RESTORED_SECONDS, RESTORED_EVENTS
    statement = "SELECT run_id, stored FROM outboxes WHERE changed >= :since ORDER BY changed DESC"
    for run_id, stored in execute(connection, statement, since=since).all():
        sequence = max(cursors.last_before(connection, run_id, stored, since), stored - room)
        # Under their old ids, so that the broker drops those that it has been sent since the loss.
        # Without a holder, a page that is on its way cannot move the cursor forward again.
        execute(connection, f"UPDATE outboxes SET holder = NULL, {_REWIND}", run=run_id, sequence=sequence)
        if not (room := room - (stored - sequence)):
            break
    statement = "DELETE FROM sent_deletions WHERE run IN (SELECT run FROM deleted_runs WHERE created >= :since)"
    execute(connection, statement, since=since)
    statement = """DELETE FROM sent_team_events
                   WHERE (reader, sequence) IN (SELECT reader, sequence FROM team_events WHERE created >= :since)"""
    execute(connection, statement, since=since)
    return True
