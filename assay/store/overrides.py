"""People's verdicts, which the API takes and the scorer stores as revisions."""

from sqlalchemy import Connection

from assay.domain.ids import digest, item_of
from assay.store import items
from assay.store.database import execute, scalar
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import VerdictReached


def taken(connection: Connection, run_id: int) -> int:
    """The number of the last override that the scorer has stored."""
    return int(scalar(connection, "SELECT overrides FROM outboxes WHERE run_id = :run", run=run_id))


def waiting(connection: Connection, run_id: int, grading: int) -> dict[int, Verdict]:
    """By slot, the latest of the overrides that no scorer has stored yet."""
    statement = """SELECT slot, body FROM overrides WHERE run_id = :run AND number > :after AND grading = :grading
                   ORDER BY number"""
    rows = execute(connection, statement, run=run_id, grading=grading, after=taken(connection, run_id))
    return {slot: VerdictReached.FromString(body).verdict for slot, body in rows}


def standing(connection: Connection, run_id: int, grading: int, slot: int) -> Verdict | None:
    """The answer's latest override, unless the item's key has changed since."""
    statement = """SELECT grounds, body FROM overrides WHERE run_id = :run AND grading = :grading AND slot = :slot
                   ORDER BY number DESC LIMIT 1"""
    row = execute(connection, statement, run=run_id, grading=grading, slot=slot).first()
    if row is None or row.grounds != grounds_of(connection, run_id, slot):
        return None
    return VerdictReached.FromString(row.body).verdict


def count(connection: Connection, run_id: int, grading: int) -> int:
    """How many of the grading's answers were ever overridden."""
    statement = "SELECT count(DISTINCT slot) FROM overrides WHERE run_id = :run AND grading = :grading"
    return int(scalar(connection, statement, run=run_id, grading=grading))


def grounds_of(connection: Connection, run_id: int, slot: int) -> str:
    (item,) = items.load(connection, run_id, [item_of(slot)]).values()
    # Not `key_columns`, which are unknown once the kind's package is gone. A run's other columns cannot change.
    own = sorted(item.data.items())
    notes = [item.marking_notes] if item.marking_notes else []
    return digest(list(item.references), [list(blank.references) for blank in item.blanks], *own, *notes)
