"""Which planner has a run, and how far it has come."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.vocabulary import ACTIVE_STATES, RunState
from assay.messages.wire import add_notices, add_problems
from assay.store import meters, replies, runs, shadows
from assay.store.database import Frequent, sql
from assay.store.leases import LEASE_SECONDS, is_held, next_due
from assay.store.runs import Run
from assay.v1.domain_pb2 import Progress

_SILENT_SECONDS = 2.0
_KEEP = Frequent("UPDATE plans SET due = :due WHERE run_id = :run AND holder = :holder RETURNING run_id")


class Standing(NamedTuple):
    """What a planner learns when it renews its lease."""

    held: bool
    epoch: int
    cancelled: bool


def unattended(connection: Connection) -> list[tuple[int, bool]]:
    """Runs with work to do and no planner, each with whether it belongs to an embedded process."""
    rows = connection.execute(
        sql("""SELECT id, embedded, holder, due FROM runs LEFT JOIN plans ON run_id = id
               WHERE plans.epoch IS NULL OR plans.epoch < runs.epoch OR NOT ended ORDER BY id""")
    ).all()
    return [(run_id, bool(embedded)) for run_id, embedded, holder, due in rows if not is_held(connection, holder, due)]


def acquire(connection: Connection, run_id: int, holder: str) -> bool:
    key = {"run": run_id}
    row = connection.execute(
        sql("""INSERT INTO plans (run_id, due, epoch, ended, progress) VALUES (:run, 0, 0, FALSE, :empty)
               ON CONFLICT (run_id) DO UPDATE SET due = plans.due RETURNING holder, due, epoch, ended"""),
        {**key, "empty": b""},
    ).one()
    epoch = connection.scalar(sql("SELECT epoch FROM runs WHERE id = :run"), key)
    if is_held(connection, row.holder, row.due) or (row.ended and row.epoch == epoch):
        return False
    statement = sql("UPDATE plans SET holder = :holder, due = :due WHERE run_id = :run")
    connection.execute(statement, {**key, "holder": holder, "due": next_due()})
    return True


def is_under_way(connection: Connection, run: Run) -> bool:
    """Whether a planner has already worked on this submission."""
    return bool(connection.scalar(sql("SELECT epoch FROM plans WHERE run_id = :run"), {"run": run.id}) == run.epoch)


def reopen(connection: Connection, run_id: int, epoch: int) -> None:
    """Submit a server's run again as it stands, unless it has been cancelled or submitted since `epoch`."""
    statement = sql("""UPDATE runs SET epoch = epoch + 1
                       WHERE id = :run AND epoch = :epoch AND NOT cancelled AND NOT embedded""")
    connection.execute(statement, {"run": run_id, "epoch": epoch})


def keep(connection: Connection, run_id: int, holder: str) -> bool:
    """Whether `holder` still has the run. If so, nobody can take it before this transaction ends."""
    return bool(_KEEP.run(connection, {"run": run_id, "holder": holder, "due": next_due()}))


def report(connection: Connection, run: Run, holder: str, progress: Progress) -> Standing:
    """Store the progress and renew the lease."""
    updated = connection.execute(
        sql("""UPDATE plans SET due = :due, epoch = :epoch, ended = :ended, progress = :progress
               WHERE run_id = :run AND holder = :holder"""),
        {
            "run": run.id,
            "holder": holder,
            "due": next_due(),
            "epoch": run.epoch,
            "ended": progress.state not in ACTIVE_STATES,
            "progress": progress.SerializeToString(),
        },
    )
    row = connection.execute(sql("SELECT epoch, cancelled FROM runs WHERE id = :run"), {"run": run.id}).one()
    return Standing(updated.rowcount == 1, row.epoch, bool(row.cancelled))


def release(connection: Connection, run_id: int, holder: str) -> None:
    statement = sql("UPDATE plans SET holder = NULL WHERE run_id = :run AND holder = :holder")
    connection.execute(statement, {"run": run_id, "holder": holder})


def fail(connection: Connection, run_id: int, holder: str, problem: str) -> int:
    """End the run as incomplete, and return its epoch."""
    run = runs.load(connection, run_id)
    progress = progress_of(connection, run)
    progress.state = RunState.INCOMPLETE
    add_problems(progress, problem)
    report(connection, run, holder, progress)
    release(connection, run_id, holder)
    return run.epoch


def is_silent(connection: Connection, run: Run) -> bool:
    """Whether no planner has written of the run lately. One at work does so several times a second."""
    due = connection.scalar(sql("SELECT due FROM plans WHERE run_id = :run"), {"run": run.id}) or 0.0
    return time.time() > max(due - LEASE_SECONDS, run.submitted) + _SILENT_SECONDS


def progress_of(connection: Connection, run: Run) -> Progress:
    row = connection.execute(sql("SELECT * FROM plans WHERE run_id = :run"), {"run": run.id}).first()
    current = row is not None and row.epoch == run.epoch
    progress = Progress.FromString(row.progress) if row and current else Progress()
    if row and current and row.ended:
        # Calls that were not waited for may have been charged since. What a swap has paid is not the run's.
        if progress.state != RunState.COMPLETE and not shadows.are_paying(connection, run.id):
            _count_money(connection, run, progress)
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


def _count_money(connection: Connection, run: Run, progress: Progress) -> None:
    if (costs := meters.costs_at_rest(connection, run)).known:
        progress.spent = costs.spent
        add_notices(progress, *[notice for notice in costs.notices() if notice not in progress.notices])
    if run.asking.HasField("budget"):
        progress.budget = run.asking.budget
