"""What is left of a deleted run: its last event."""

from sqlalchemy import Connection

from assay.domain.ids import digest
from assay.store import tables
from assay.store.database import AnyRow
from assay.v1.events_pb2 import Event, RunDeleted


def find(connection: Connection, run_id: int, reader: str) -> Event | None:
    row = tables.select(connection, "deleted_runs", run=run_id, reader=reader).first()
    return None if row is None else event_of(row)


def event_of(row: AnyRow) -> Event:
    deletion = RunDeleted(sequence=row.sequence, team=row.team, run=row.name, run_id=row.run)
    deletion.id = digest(row.team, row.name, row.run, row.sequence)
    deletion.time.FromMicroseconds(int(row.created * 1e6))
    return Event(run_deleted=deletion)
