"""How far a run, or a shadow of it, has come. The generator writes the plans."""

import time

from sqlalchemy import Connection

from assay.domain.vocabulary import RunState
from assay.messages.wire import add_notices
from assay.store import meters, replies, tables
from assay.store.database import AnyRow
from assay.store.leases import LEASE_SECONDS, is_held
from assay.store.runs import Run
from assay.v1.domain_pb2 import Progress

UNFINISHED = """NOT EXISTS (SELECT 1 FROM plans p WHERE p.run_id = runs.id AND NOT p.shadow AND p.ended
                                                  AND p.submission = runs.epoch + p.epochs)"""
"""SQL for whether the latest submission of a row of `runs` has yet to be ended by a planner."""
_SILENT_SECONDS = 2.0


def load(connection: Connection, run: Run) -> AnyRow | None:
    return tables.select(connection, "plans", run_id=run.id, shadow=run.shadow).first()


def is_silent(connection: Connection, run: Run) -> bool:
    """Whether no planner has written of the run lately. One at work does so several times a second."""
    due = row.due if (row := load(connection, run)) else 0.0
    return time.time() > max(due - LEASE_SECONDS, run.submitted) + _SILENT_SECONDS


def progress_of(connection: Connection, run: Run) -> Progress:
    row = load(connection, run)
    current = row is not None and row.submission == run.submission
    progress = Progress.FromString(row.progress) if row and current else Progress()
    if row and current and row.ended:
        # Calls that were not waited for may have been charged since.
        if progress.state != RunState.COMPLETE:
            _count_money(connection, run, progress, ended=True)
        return progress
    if row and is_held(connection, row.holder, row.due):
        progress.state = RunState.CANCELLING if run.cancelled else RunState.RUNNING if current else RunState.QUEUED
    elif run.cancelled:
        progress.state = RunState.CANCELLED
    elif run.embedded and (current or time.time() > run.submitted + LEASE_SECONDS):
        progress.state = RunState.INTERRUPTED
        # Replies went on arriving after the planner's last report.
        progress.replied = sum(replies.count(connection, run.id, model.number)[0] for model in run.models)
    else:
        progress.state = RunState.QUEUED
    if progress.state in (RunState.QUEUED, RunState.CANCELLED, RunState.INTERRUPTED):
        _count_money(connection, run, progress)
    return progress


def _count_money(connection: Connection, run: Run, progress: Progress, *, ended: bool = False) -> None:
    costs = meters.costs_at_rest(connection, run)
    # A shadow can bring prices to a run that had none, and has ended without a figure.
    if costs.spent or (costs.known and not ended):
        progress.spent = costs.spent
        add_notices(progress, *[notice for notice in costs.notices() if notice not in progress.notices])
    if run.asking.HasField("budget"):
        progress.budget = run.asking.budget
