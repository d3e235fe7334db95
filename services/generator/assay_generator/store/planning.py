"""A planner's lease on a run's submission or shadow, and what it records under that lease."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.vocabulary import ACTIVE_STATES, RunState
from assay.messages.wire import add_problems
from assay.store import plans, runs, shadows, tables
from assay.store.database import execute, frequent
from assay.store.leases import is_held, next_due
from assay.store.runs import EPOCH, SUBMISSION, Run
from assay.v1.domain_pb2 import Progress
from assay.v1.work_pb2 import MeterReading, OpenMeters

_PLAN = "run_id = :run_id AND shadow = :shadow"
_UNFINISHED = f"""
    SELECT id, FALSE AS shadow, embedded, holder, due FROM runs LEFT JOIN plans ON run_id = id AND NOT shadow
    WHERE {plans.UNFINISHED}
    UNION ALL SELECT id, TRUE, s.embedded, holder, due
    FROM shadows s JOIN runs ON id = s.run_id LEFT JOIN plans ON plans.run_id = id AND shadow
    WHERE s.submission = {SUBMISSION} AND (ended AND plans.submission = s.number) IS NOT TRUE
    ORDER BY 1, 2"""
_STANDING = f"""SELECT {EPOCH} AS epoch, cancelled, (SELECT number FROM shadows WHERE run_id = id) AS shadow
                FROM runs WHERE id = :run"""


class Standing(NamedTuple):
    """What a planner learns when it renews its lease."""

    held: bool
    current: bool
    """No later submission or shadow has replaced this one, and nobody has withdrawn it."""
    cancelled: bool


def _key(run: Run) -> dict[str, object]:
    return {"run_id": run.id, "shadow": run.shadow}


def unattended(connection: Connection) -> list[tuple[int, bool, bool]]:
    """Runs with work to do and no planner: whether it is a shadow, and whether an embedded process wants it."""
    first: dict[tuple[int, bool], tuple[bool, bool]] = {}
    # The shadow of a cancelled run waits until a planner has ended the run.
    for run_id, shadow, embedded, holder, due in execute(connection, _UNFINISHED).all():
        first.setdefault((run_id, bool(embedded)), (bool(shadow), is_held(connection, holder, due)))
    return [(run_id, shadow, embedded) for (run_id, embedded), (shadow, held) in first.items() if not held]


def acquire(connection: Connection, run_id: int, holder: str, *, shadow: bool = False) -> Run | None:
    """The run as it is to be planned, unless that has ended or another planner has it."""
    runs.hold_still(connection, run_id)
    if not runs.exists(connection, run_id):
        return None
    key = {"run_id": run_id, "shadow": shadow}
    statement = """INSERT INTO plans (run_id, shadow, due, submission, epochs, ended, progress)
                   VALUES (:run_id, :shadow, 0, 0, 0, FALSE, :empty)
                   ON CONFLICT (run_id, shadow) DO UPDATE SET due = plans.due RETURNING *"""
    plan = execute(connection, statement, **key, empty=b"").one()
    own = runs.load(connection, run_id)
    run = shadows.wanted(connection, own) if shadow else own
    if run is None or is_held(connection, plan.holder, plan.due) or (plan.ended and plan.submission == run.submission):
        return None
    # Workers drop the work of epochs that have ended, so a new shadow needs a new one.
    begun = int(shadow and plan.submission != run.submission)
    tables.update(connection, "plans", key, holder=holder, due=next_due(), epochs=plan.epochs + begun)
    return replace(run, epoch=run.epoch + begun)


def is_under_way(connection: Connection, run: Run) -> bool:
    """Whether a planner has already worked on this submission."""
    return (plan := plans.load(connection, run)) is not None and plan.submission == run.submission


def reopen(connection: Connection, run_id: int, epoch: int) -> None:
    """Plan a server's run again as it stands, unless it has been cancelled or has had another epoch since."""
    runs.hold_still(connection, run_id)
    # Locks the row, so that of the generators that all heard of the retry, only one finds the epoch unchanged.
    execute(connection, "UPDATE plans SET due = due WHERE run_id = :run AND NOT shadow", run=run_id)
    statement = f"""
        UPDATE plans SET epochs = epochs + 1 WHERE run_id = :run AND NOT shadow
          AND EXISTS (SELECT 1 FROM runs WHERE id = :run AND {EPOCH} = :epoch AND NOT cancelled AND NOT embedded)"""
    execute(connection, statement, run=run_id, epoch=epoch)


def keep(connection: Connection, run: Run, holder: str) -> bool:
    """Whether `holder` still has the run. If so, nobody can take it before this transaction ends."""
    statement = f"UPDATE plans SET due = :due WHERE {_PLAN} AND holder = :holder RETURNING run_id"
    return bool(frequent(connection, statement, **_key(run), holder=holder, due=next_due()))


def save_meters(connection: Connection, run: Run, sequence: int, readings: Iterable[MeterReading]) -> None:
    meters = OpenMeters(sequence=sequence, readings=readings).SerializeToString()
    frequent(connection, f"UPDATE plans SET meters = :meters WHERE {_PLAN}", **_key(run), meters=meters)


def report(connection: Connection, run: Run, holder: str, progress: Progress) -> Standing:
    """Store the progress and renew the lease."""
    own = _key(run) | {"holder": holder}
    shown = {"ended": progress.state not in ACTIVE_STATES, "progress": progress.SerializeToString()}
    held = tables.update(connection, "plans", own, due=next_due(), submission=run.submission, **shown) == 1
    now = execute(connection, _STANDING, run=run.id).first()
    if now is None:  # A run can be deleted as soon as its shadow is withdrawn.
        return Standing(held, current=False, cancelled=False)
    if run.shadow:
        return Standing(held, (now.epoch, now.shadow) == (run.epoch, run.submission), cancelled=False)
    return Standing(held, now.epoch == run.epoch, bool(now.cancelled))


def release(connection: Connection, run: Run, holder: str) -> None:
    tables.update(connection, "plans", _key(run) | {"holder": holder}, holder=None)


def fail(connection: Connection, run: Run, holder: str, problem: str) -> None:
    """End the run as incomplete."""
    progress = plans.progress_of(connection, run)
    progress.state = RunState.INCOMPLETE
    add_problems(progress, problem)
    report(connection, run, holder, progress)
    release(connection, run, holder)
