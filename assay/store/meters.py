"""The calls that a run has made and not yet charged, as its planner last recorded them."""

from collections.abc import Iterable

from sqlalchemy import Connection

from assay.store import scores, spending
from assay.store.costs import Costs
from assay.store.database import Frequent, sql
from assay.store.dispatches import OVERDUE
from assay.store.runs import Run
from assay.v1.work_pb2 import MeterReading, OpenMeters

_SAVE = Frequent("UPDATE plans SET meters = :meters WHERE run_id = :run RETURNING run_id")
_UNSTORED = sql("SELECT slot FROM dispatches WHERE run_id = :run AND (result IS NULL OR problem = :overdue)")


def save(connection: Connection, run_id: int, sequence: int, readings: Iterable[MeterReading]) -> None:
    meters = OpenMeters(sequence=sequence, readings=readings)
    _SAVE.run(connection, {"run": run_id, "meters": meters.SerializeToString()})


def load(connection: Connection, run_id: int) -> list[MeterReading]:
    """Without those whose reply or verdict has been stored, and so charged, since."""
    saved = connection.scalar(sql("SELECT meters FROM plans WHERE run_id = :run"), {"run": run_id})
    meters = OpenMeters.FromString(bytes(saved or b""))
    if not meters.readings:
        return []
    unstored = set(connection.scalars(_UNSTORED, {"run": run_id, "overdue": OVERDUE}))
    judged = {(grading, slot) for _, grading, slot, *_ in scores.stored_since(connection, run_id, meters.sequence)}
    return [
        reading
        for reading in meters.readings
        if ((reading.grading, reading.slot) not in judged if reading.HasField("grading") else reading.slot in unstored)
    ]


def costs_at_rest(connection: Connection, run: Run) -> Costs:
    """Of a run that nobody works on, so that whatever is still open counts as lost."""
    costs = Costs(run, spending.load(connection, run.id))
    costs.add(costs.of_lost(load(connection, run.id)))
    return costs
