"""The calls that a run has made and not yet charged, as its planner last recorded them."""

from sqlalchemy import Connection

from assay.store import scores, spending
from assay.store.costs import Costs
from assay.store.database import sql
from assay.store.dispatches import OVERDUE
from assay.store.runs import Run
from assay.v1.work_pb2 import MeterReading, OpenMeters

_UNSTORED = sql("SELECT slot FROM dispatches WHERE run_id = :run AND (result IS NULL OR problem = :overdue)")


def load(connection: Connection, run: Run) -> list[MeterReading]:
    """Without those whose reply or verdict has been stored, and so charged, since."""
    statement = sql("SELECT meters FROM plans WHERE run_id = :run AND shadow = :shadow")
    saved = connection.scalar(statement, {"run": run.id, "shadow": run.shadow})
    meters = OpenMeters.FromString(bytes(saved or b""))
    if not meters.readings:
        return []
    unstored = set(connection.scalars(_UNSTORED, {"run": run.id, "overdue": OVERDUE}))
    judged = {(grading, slot) for _, grading, slot, *_ in scores.stored_since(connection, run.id, meters.sequence)}
    return [
        reading
        for reading in meters.readings
        if ((reading.grading, reading.slot) not in judged if reading.HasField("grading") else reading.slot in unstored)
    ]


def costs_at_rest(connection: Connection, run: Run) -> Costs:
    """Of a run that nobody works on, so that whatever is still open counts as lost."""
    costs = Costs(run, spending.load(connection, run.id, run.shadow))
    costs.add(costs.of_lost(load(connection, run)))
    return costs
