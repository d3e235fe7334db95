"""Who has which entry of a review queue open. A claim only steers others away: it forbids no decision."""

import time
from collections.abc import Sequence
from hashlib import sha256

from sqlalchemy import Connection

from assay.store import tables
from assay.store.database import execute

LEASE_SECONDS = 60


def claim_first(connection: Connection, run_id: int, holder: str, entries: Sequence[str]) -> str:
    """The first of the entries that no other holder has, or "". The run must be locked."""
    now, own = time.time(), _digest(holder)
    execute(connection, "DELETE FROM claims WHERE run_id = :run AND expires < :now", run=run_id, now=now)
    held = {row.entry: row.holder for row in tables.select(connection, "claims", "entry, holder", run_id=run_id)}
    free = next((entry for entry in entries if held.get(_digest(entry), own) == own), "")
    if free:
        key = {"run_id": run_id, "entry": _digest(free)}
        tables.upsert(connection, "claims", key, holder=own, expires=now + LEASE_SECONDS)
    return free


def release(connection: Connection, run_id: int, holder: str, entry: str) -> None:
    tables.delete(connection, "claims", run_id=run_id, entry=_digest(entry), holder=_digest(holder))


def _digest(text: str) -> str:
    """Callers choose these texts, and PostgreSQL rejects a NUL or a long key."""
    return sha256(text.encode()).hexdigest()
