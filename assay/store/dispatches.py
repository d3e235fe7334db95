"""Which queries are being asked now. The generator writes the rows."""

from sqlalchemy import Connection

from assay.store.database import execute
from assay.store.leases import is_held

OVERDUE = "overdue"
"""The `problem` of a query that was returned because nobody was heard from."""
ABANDONED = """EXISTS (SELECT 1 FROM runs JOIN plans p ON p.run_id = id AND NOT shadow
                       WHERE id = :run AND submission <= abandoned)"""
"""SQL for whether a forced cancel has given up the run's queries, as if their workers had died."""


def in_hand(connection: Connection, run_id: int) -> list[int]:
    """The slots that a living worker is asking now."""
    statement = f"SELECT slot, holder, due FROM dispatches WHERE run_id = :run AND result IS NULL AND NOT {ABANDONED}"
    rows = execute(connection, statement, run=run_id).all()
    return [slot for slot, holder, due in rows if is_held(connection, holder, due)]
