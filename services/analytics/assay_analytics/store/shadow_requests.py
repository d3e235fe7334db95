"""Asks planners for a shadow, and withdraws the request. `assay.store.shadows` reads it."""

import math
import time
from dataclasses import replace

from sqlalchemy import Connection

from assay.store import meters, tables
from assay.store.costs import Costs
from assay.store.runs import Run


def costs(connection: Connection, run: Run) -> Costs:
    """What swaps have spent on the run."""
    return meters.costs_at_rest(connection, replace(run, shadow=True))


def put(connection: Connection, run: Run, grading: int, allowance: float, *, embedded: bool) -> None:
    """The run must be locked. Its epoch numbers the request, since a planner that takes one up raises the epoch."""
    budget = costs(connection, run).spent + allowance if allowance < math.inf else None
    request = {"number": run.epoch, "submission": run.submission, "grading": grading, "budget": budget}
    tables.upsert(connection, "shadows", {"run_id": run.id}, None, embedded=embedded, submitted=time.time(), **request)


def withdraw(connection: Connection, shadow: Run) -> None:
    """Its planner then calls off the judges."""
    tables.delete(connection, "shadows", run_id=shadow.id, number=shadow.submission, submitted=shadow.submitted)
