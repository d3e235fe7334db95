"""People's verdicts, which the API takes and the scorer stores as revisions. An undo holds the judge's."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import digest, item_of
from assay.domain.vocabulary import DecidedBy
from assay.store import items
from assay.store.database import execute, scalar
from assay.store.lookups import is_current
from assay.v1.domain_pb2 import Item, Verdict
from assay.v1.work_pb2 import VerdictReached


def taken(connection: Connection, run_id: int) -> int:
    """The number of the last override that the scorer has stored."""
    return int(scalar(connection, "SELECT overrides FROM outboxes WHERE run_id = :run", run=run_id))


def last(connection: Connection, run_id: int) -> int:
    return int(scalar(connection, "SELECT coalesce(max(number), 0) FROM overrides WHERE run_id = :run", run=run_id))


def after(connection: Connection, run_id: int, grading: int, number: int) -> list[VerdictReached]:
    statement = "SELECT body FROM overrides WHERE run_id = :run AND number > :after AND grading = :grading"
    rows = execute(connection, f"{statement} ORDER BY number", run=run_id, grading=grading, after=number)
    return list(map(VerdictReached.FromString, rows.scalars()))


def standing(connection: Connection, run_id: int, grading: int, slot: int) -> Verdict | None:
    """The answer's latest override, unless it was undone or the item's key has changed since."""
    return on_grounds(connection, run_id, grading, [slot], grounds_of(connection, run_id, slot)).get(slot)


def on_grounds(
    connection: Connection, run_id: int, grading: int, slots: Sequence[int], grounds: str
) -> dict[int, Verdict]:
    """The overrides that stand while the item of those slots has that key."""
    statement = """SELECT slot, grounds, body FROM overrides WHERE run_id = :run AND grading = :grading
                     AND slot IN :slots ORDER BY number"""
    latest = {row.slot: row for row in execute(connection, statement, run=run_id, grading=grading, slots=list(slots))}
    held = {slot: VerdictReached.FromString(row.body).verdict for slot, row in latest.items() if row.grounds == grounds}
    return {slot: verdict for slot, verdict in held.items() if verdict.decided_by == DecidedBy.PERSON}


def count(connection: Connection, run_id: int, grading: int) -> int:
    """How many of the grading's answers a person has decided."""
    statement = f"""SELECT count(*) FROM scores s WHERE run_id = :run AND grading = :grading
                      AND decided_by = 'person' AND {is_current("s")}"""
    return int(scalar(connection, statement, run=run_id, grading=grading))


def grounds_of(connection: Connection, run_id: int, slot: int) -> str:
    (item,) = items.load(connection, run_id, [item_of(slot)]).values()
    return grounds_in(item)


def grounds_in(item: Item) -> str:
    # Not `key_columns`, which are unknown once the kind's package is gone. A run's other columns cannot change.
    own = sorted(item.data.items())
    notes = [item.marking_notes] if item.marking_notes else []
    return digest(list(item.references), [list(blank.references) for blank in item.blanks], *own, *notes)
