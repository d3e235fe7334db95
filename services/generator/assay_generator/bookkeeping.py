"""A planner's transactions on the queries that are out, and on its lease."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from assay.store import dispatches, plans, scores, spending
from assay.store.dispatches import Finished
from assay.store.runs import Run
from assay.store.spending import Account, Charge
from assay.v1.domain_pb2 import Progress


def news(
    connection: Connection, run: Run, sequence: int
) -> tuple[list[Finished], Sequence[Sequence[Any]], dict[Account, Charge]]:
    """Of one moment, so that every call is either still out or already in the charges."""
    finished = dispatches.finished(connection, run.id)
    verdicts = scores.stored_since(connection, run.id, sequence)
    return finished, verdicts, spending.load(connection, run.id) if run.asking.HasField("budget") else {}


def inherit(connection: Connection, run_id: int, holder: str) -> list[int]:
    return dispatches.take_over(connection, run_id) if plans.keep(connection, run_id, holder) else []


def exchange(connection: Connection, run_id: int, holder: str, closed: Sequence[int], opened: Sequence[int]) -> bool:
    # A planner that stalled past its lease would delete results for which its successor then waits for ever.
    if held := plans.keep(connection, run_id, holder):
        dispatches.exchange(connection, run_id, closed, opened)
    return held


def check_in(connection: Connection, run: Run, holder: str, progress: Progress) -> plans.Standing:
    standing = plans.report(connection, run, holder, progress)
    if standing.held:
        dispatches.return_overdue(connection, run.id, unclaimed_too=standing.cancelled)
    return standing
