"""People's verdicts, which the API takes and the scorer stores as revisions."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import digest, item_of
from assay.store import items
from assay.store.database import sql
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import VerdictReached


def add(connection: Connection, event: VerdictReached) -> int:
    """Return the override's number. The run must be locked."""
    run_id, slot = event.answer.run_id, event.answer.slot
    statement = sql("""
        INSERT INTO overrides (run_id, number, grading, slot, grounds, body)
        SELECT :run, coalesce(max(number), 0) + 1, :grading, :slot, :grounds, :body FROM overrides WHERE run_id = :run
        RETURNING number""")
    values = {"run": run_id, "grading": event.basis.grading, "slot": slot, "body": event.SerializeToString()}
    return int(connection.scalar(statement, {**values, "grounds": _grounds(connection, run_id, slot)}))


def waiting_runs(connection: Connection) -> Sequence[int]:
    statement = sql("""SELECT run_id FROM outboxes b WHERE EXISTS (
                         SELECT 1 FROM overrides o WHERE o.run_id = b.run_id AND o.number > b.overrides)""")
    return connection.scalars(statement).all()


def taken(connection: Connection, run_id: int) -> int:
    """The number of the last override that the scorer has stored."""
    return int(connection.scalar(sql("SELECT overrides FROM outboxes WHERE run_id = :run"), {"run": run_id}))


def waiting(connection: Connection, run_id: int, grading: int) -> dict[int, Verdict]:
    """By slot, the latest of the overrides that no scorer has stored yet."""
    statement = sql("""SELECT slot, body FROM overrides WHERE run_id = :run AND number > :after AND grading = :grading
                       ORDER BY number""")
    rows = connection.execute(statement, {"run": run_id, "grading": grading, "after": taken(connection, run_id)})
    return {slot: VerdictReached.FromString(body).verdict for slot, body in rows}


def take(connection: Connection, run_id: int) -> list[VerdictReached]:
    """The overrides that no scorer has stored yet, in order. The outbox must be locked."""
    statement = sql("SELECT number, body FROM overrides WHERE run_id = :run AND number > :after ORDER BY number")
    rows = connection.execute(statement, {"run": run_id, "after": taken(connection, run_id)}).all()
    if rows:
        statement = sql("UPDATE outboxes SET overrides = :last WHERE run_id = :run")
        connection.execute(statement, {"run": run_id, "last": rows[-1].number})
    return [VerdictReached.FromString(row.body) for row in rows]


def standing(connection: Connection, run_id: int, grading: int, slot: int) -> Verdict | None:
    """The answer's latest override, unless the item's key has changed since."""
    statement = sql("""SELECT grounds, body FROM overrides WHERE run_id = :run AND grading = :grading AND slot = :slot
                       ORDER BY number DESC LIMIT 1""")
    row = connection.execute(statement, {"run": run_id, "grading": grading, "slot": slot}).first()
    if row is None or row.grounds != _grounds(connection, run_id, slot):
        return None
    return VerdictReached.FromString(row.body).verdict


def count(connection: Connection, run_id: int, grading: int) -> int:
    """How many of the grading's answers were ever overridden."""
    statement = sql("SELECT count(DISTINCT slot) FROM overrides WHERE run_id = :run AND grading = :grading")
    return int(connection.scalar(statement, {"run": run_id, "grading": grading}))


def _grounds(connection: Connection, run_id: int, slot: int) -> str:
    (item,) = items.load(connection, run_id, [item_of(slot)]).values()
    return digest(list(item.references), [list(blank.references) for blank in item.blanks])
