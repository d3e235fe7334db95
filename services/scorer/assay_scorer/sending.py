"""How far the relay has published each run's events, and its rewinds."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import cursors, deleted_runs, outbox
from assay.store.database import insert_many, sql
from assay.store.leases import is_held, next_due
from assay.store.outbox import Cursor
from assay.store.pages import PAGE_ROWS
from assay.v1.events_pb2 import Event

RESTORED_SECONDS, RESTORED_EVENTS = 7 * 24 * 3600, 1_000_000
"""What is sent again to a broker that has lost its storage: about what it would have held."""

_REWIND = """sent_promotion = CASE WHEN promotion > :sequence THEN 0 ELSE sent_promotion END,
             owed = CASE WHEN promotion > :sequence THEN 0 ELSE owed END,
             repaid = CASE WHEN promotion > :sequence THEN 0 ELSE repaid END,
             sent = CASE WHEN sent > :sequence THEN :sequence ELSE sent END WHERE run_id = :run"""
_UNSENT = sql("""SELECT run_id FROM outboxes WHERE sent < stored OR repaid < owed
                 UNION SELECT run_id FROM replays JOIN outboxes USING (run_id) WHERE number > outboxes.replays""")
_UNSENT_DELETIONS = sql(f"""
    SELECT * FROM deleted_runs d WHERE reader = team
      AND NOT EXISTS (SELECT 1 FROM sent_deletions s WHERE s.run = d.run AND s.replays = d.replays)
    ORDER BY run LIMIT {PAGE_ROWS}""")


class Sending(NamedTuple):
    cursor: Cursor
    replays: int
    replayed: int
    """Events up to this one were on the broker before the last replay."""


def unsent(connection: Connection) -> Sequence[int]:
    return connection.scalars(_UNSENT).all()


def begin(connection: Connection, run_id: int, holder: str) -> Sending | None:
    """Lease the run's outbox. None if another scorer is sending, or the run is gone."""
    if outbox.lock_unless_gone(connection, run_id) is None:
        return None
    key = {"run": run_id}
    row = connection.execute(sql("SELECT * FROM outboxes WHERE run_id = :run"), key).one()
    if row.holder != holder and is_held(connection, row.holder, row.due):
        return None
    replay = connection.execute(sql("SELECT * FROM replays WHERE run_id = :run"), key).first()
    if replay and replay.number > row.replays:
        statement = sql(f"UPDATE outboxes SET replays = :number, replayed = :stored, {_REWIND}")
        connection.execute(statement, {**key, **replay._asdict()})
    statement = sql("UPDATE outboxes SET holder = :holder, due = :due WHERE run_id = :run RETURNING *")
    row = connection.execute(statement, {**key, "holder": holder, "due": next_due()}).one()
    return Sending(Cursor(row.sent_promotion, row.sent, row.owed, row.repaid), row.replays, row.replayed)


def end(connection: Connection, run_id: int, holder: str, sent: Cursor) -> None:
    statement = sql("""UPDATE outboxes SET sent = :sequence, sent_promotion = :promotion, owed = :owed,
                         repaid = :repaid, holder = NULL WHERE run_id = :run AND holder = :holder""")
    connection.execute(statement, {"run": run_id, "holder": holder, **sent._asdict()})


def unsent_deletions(connection: Connection) -> list[tuple[Event, int]]:
    """Each with the number of its replay."""
    return [(deleted_runs.event_of(row), row.replays) for row in connection.execute(_UNSENT_DELETIONS)]


def mark_sent(connection: Connection, deletions: list[tuple[Event, int]]) -> None:
    statement = """INSERT INTO sent_deletions (run, replays) VALUES (?, ?)
                   ON CONFLICT (run) DO UPDATE SET replays = excluded.replays"""
    insert_many(connection, statement, [(event.run_deleted.run_id, replays) for event, replays in deletions])


def restore(connection: Connection, history: str) -> bool:
    """Note the broker's history. If it had another, rewind the recent events, and say so."""
    values = {"history": history}
    connection.execute(sql("INSERT INTO broker (id, history) VALUES (1, :history) ON CONFLICT DO NOTHING"), values)
    if not connection.execute(sql("UPDATE broker SET history = :history WHERE history <> :history"), values).rowcount:
        return False
    since, room = time.time() - RESTORED_SECONDS, RESTORED_EVENTS
    statement = sql("SELECT run_id, stored FROM outboxes WHERE changed >= :since ORDER BY changed DESC")
    for run_id, stored in connection.execute(statement, {"since": since}).all():
        sequence = max(cursors.last_before(connection, run_id, stored, since), stored - room)
        # Under their old ids, so that the broker drops those that it has been sent since the loss.
        # Without a holder, a page that is on its way cannot move the cursor forward again.
        connection.execute(sql(f"UPDATE outboxes SET holder = NULL, {_REWIND}"), {"run": run_id, "sequence": sequence})
        if not (room := room - (stored - sequence)):
            break
    statement = sql("DELETE FROM sent_deletions WHERE run IN (SELECT run FROM deleted_runs WHERE created >= :since)")
    connection.execute(statement, {"since": since})
    return True
