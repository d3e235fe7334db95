"""The calls that a run has made and not yet charged, as its planner last recorded them."""

from sqlalchemy import Connection

from assay.store import scores, spending, tables
from assay.store.costs import Costs
from assay.store.database import execute, frequent
from assay.store.dispatches import OVERDUE
from assay.store.runs import Run
from assay.v1.work_pb2 import MeterReading, OpenMeters

_UNSTORED = "SELECT slot FROM dispatches WHERE run_id = :run AND (result IS NULL OR problem = :overdue)"


def charged_with_steps(connection: Connection, run_id: int) -> dict[tuple[int, str], int]:
    """By slot and worker, the latest meter that was charged with a step. A worker numbers its meters in order."""
    statement = "SELECT slot, worker, meter FROM dispatches WHERE run_id = :run AND meter IS NOT NULL"
    return {(slot, worker): meter for slot, worker, meter in frequent(connection, statement, run=run_id)}


def load(connection: Connection, run: Run) -> list[MeterReading]:
    """Without those whose step, reply or verdict has been stored, and so charged, since."""
    saved = tables.select(connection, "plans", "meters", run_id=run.id, shadow=run.shadow).scalar()
    meters = OpenMeters.FromString(bytes(saved or b""))
    if not meters.readings:
        return []
    unstored = set(execute(connection, _UNSTORED, run=run.id, overdue=OVERDUE).scalars())
    judged = {(grading, slot) for _, grading, slot, *_ in scores.stored_since(connection, run.id, meters.sequence)}
    charged = charged_with_steps(connection, run.id)

    def is_open(reading: MeterReading) -> bool:
        if reading.HasField("grading"):
            return (reading.grading, reading.slot) not in judged
        return reading.slot in unstored and reading.meter > charged.get((reading.slot, reading.worker), 0)

    return list(filter(is_open, meters.readings))


def costs_at_rest(connection: Connection, run: Run) -> Costs:
    """Of a run that nobody works on, so that whatever is still open counts as lost."""
    costs = Costs(run, spending.load(connection, run.id, run.shadow))
    costs.add(costs.of_lost(load(connection, run)))
    return costs
