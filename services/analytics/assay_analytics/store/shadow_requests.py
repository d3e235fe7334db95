"""Asks planners for a shadow, and withdraws the request. `assay.store.shadows` reads it."""

import math
import time
from dataclasses import replace

from sqlalchemy import Connection

from assay.store import meters
from assay.store.costs import Costs
from assay.store.database import sql
from assay.store.runs import Run


def costs(connection: Connection, run: Run) -> Costs:
    """What swaps have spent on the run."""
    return meters.costs_at_rest(connection, replace(run, shadow=True))


def put(connection: Connection, run: Run, grading: int, allowance: float, *, embedded: bool) -> None:
    """The run must be locked. Its epoch numbers the request, since a planner that takes one up raises the epoch."""
    connection.execute(sql("DELETE FROM shadows WHERE run_id = :run"), {"run": run.id})
    statement = sql("""INSERT INTO shadows (run_id, number, submission, grading, budget, embedded, submitted)
                       VALUES (:run, :number, :submission, :grading, :budget, :embedded, :now)""")
    budget = costs(connection, run).spent + allowance if allowance < math.inf else None
    values = {"run": run.id, "number": run.epoch, "submission": run.submission, "grading": grading}
    connection.execute(statement, {**values, "budget": budget, "embedded": embedded, "now": time.time()})


def withdraw(connection: Connection, shadow: Run) -> None:
    """Its planner then calls off the judges."""
    statement = sql("DELETE FROM shadows WHERE run_id = :run AND number = :number AND submitted = :submitted")
    connection.execute(statement, {"run": shadow.id, "number": shadow.submission, "submitted": shadow.submitted})
