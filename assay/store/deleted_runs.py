"""What is left of a deleted run: its last event."""

from sqlalchemy import Connection

from assay.domain.ids import digest
from assay.store.database import AnyRow, sql
from assay.store.pages import PAGE_ROWS
from assay.v1.events_pb2 import Event, RunDeleted


def find(connection: Connection, run_id: int, reader: str) -> Event | None:
    statement = sql("SELECT * FROM deleted_runs WHERE run = :run AND reader = :reader")
    row = connection.execute(statement, {"run": run_id, "reader": reader}).first()
    return None if row is None else _event(row)


def unsent(connection: Connection) -> list[tuple[Event, int]]:
    """Each with the number of its replay."""
    statement = sql("SELECT * FROM deleted_runs WHERE NOT sent ORDER BY run LIMIT :limit")
    return [(_event(row), row.replays) for row in connection.execute(statement, {"limit": PAGE_ROWS})]


def mark_sent(connection: Connection, sent: list[tuple[Event, int]]) -> None:
    statement = sql("UPDATE deleted_runs SET sent = TRUE WHERE run = :run AND replays = :replays")
    connection.execute(statement, [{"run": event.run_deleted.run_id, "replays": replays} for event, replays in sent])


def _event(row: AnyRow) -> Event:
    deletion = RunDeleted(sequence=row.sequence, team=row.team, run=row.name, run_id=row.run)
    deletion.id = digest(row.team, row.name, row.run, row.sequence)
    deletion.time.FromMicroseconds(int(row.created * 1e6))
    return Event(run_deleted=deletion)
