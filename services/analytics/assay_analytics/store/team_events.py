"""Each team's own sequence of the events that are in no run's: revoked shares and changed ranks."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import digest
from assay.store import shares, tables
from assay.store.database import execute, scalar
from assay.store.pages import PAGE_ROWS, within_size
from assay.v1.events_pb2 import Event, RanksChanged, ShareRevoked

STREAM = 0
"""Stands for this sequence where a cursor names a run."""
_LOCK = 0x5348415245


def lock(connection: Connection) -> None:
    """Keep other changes of shares and ranks waiting, so that each sees the last and numbers commit in order."""
    # SQLite has one writer at a time anyway.
    if connection.dialect.name != "sqlite":
        execute(connection, f"SELECT pg_advisory_xact_lock({_LOCK})")


def append(connection: Connection, reader: str, body: RanksChanged | ShareRevoked) -> None:
    """The caller holds the lock."""
    now, body.sequence = time.time(), last(connection, reader) + 1
    body.time.FromMicroseconds(int(now * 1e6))
    # With the time in it, a broker that outlives the database does not take it for a repeat.
    body.id = digest(reader, body.sequence, body.time.ToMicroseconds())
    event = Event(ranks_changed=body) if isinstance(body, RanksChanged) else Event(share_revoked=body)
    row = {"reader": reader, "sequence": body.sequence, "team": body.team, "name": event.share_revoked.run}
    tables.insert(connection, "team_events", **row, created=now, replays=0, body=event.SerializeToString())


def last(connection: Connection, reader: str, before: float | None = None) -> int:
    statement = "SELECT max(sequence) FROM team_events WHERE reader = :reader"
    statement += "" if before is None else " AND created < :before"
    return int(scalar(connection, statement, reader=reader, before=before) or 0)


def after(connection: Connection, reader: str, sequence: int) -> tuple[list[Event], int]:
    """A page, and the last number that it covers."""
    statement = f"""SELECT sequence, body FROM team_events WHERE reader = :reader AND sequence > :after
                    ORDER BY sequence LIMIT {PAGE_ROWS}"""
    with execute(connection, statement, reader=reader, after=sequence) as result:
        rows, _ = within_size(result)
    return [Event.FromString(row.body) for row in rows], rows[-1].sequence if rows else sequence


def revoked_runs(connection: Connection, reader: str, sequence: int, until: int) -> list[int]:
    statement = """SELECT body FROM team_events
                   WHERE reader = :reader AND sequence > :after AND sequence <= :until AND name <> ''"""
    bodies = execute(connection, statement, reader=reader, after=sequence, until=until).scalars()
    return [Event.FromString(body).share_revoked.run_id for body in bodies]


def passes(event: Event, runs: Sequence[str], models: Sequence[str]) -> bool:
    """Whether a subscription with those filters takes it."""
    if event.HasField("share_revoked"):
        return not runs or shares.shared_name(event.share_revoked.team, event.share_revoked.run) in runs
    return not runs and (not models or any(change.model in models for change in event.ranks_changed.changes))
