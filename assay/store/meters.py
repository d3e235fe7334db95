"""The calls that a run has made and not yet charged, as its planner last recorded them."""

from sqlalchemy import Connection

from assay.store import scores, spending, tables
from assay.store.costs import Costs
from assay.store.database import execute
from assay.store.dispatches import OVERDUE
from assay.store.runs import Run
from assay.v1.work_pb2 import MeterReading, OpenMeters

_UNSTORED = "SELECT slot FROM dispatches WHERE run_id = :run AND (result IS NULL OR problem = :overdue)"


def load(connection: Connection, run: Run) -> list[MeterReading]:
    """Without those whose reply or verdict has been stored, and so charged, since."""
    saved = tables.select(connection, "plans", "meters", run_id=run.id, shadow=run.shadow).scalar()
    meters = OpenMeters.FromString(bytes(saved or b""))
    if not meters.readings:
        return []
    unstored = set(execute(connection, _UNSTORED, run=run.id, overdue=OVERDUE).scalars())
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
