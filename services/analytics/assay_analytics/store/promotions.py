"""Which grading of a run is primary, and which one a swap replaced."""

from sqlalchemy import Connection

from assay.store import notices, outbox, tables
from assay.store.runs import Run
from assay.v1.events_pb2 import Event, PrimaryChanged
from assay_analytics.store import run_writes


def set_primary(connection: Connection, run: Run, grading: int) -> None:
    """Every change of primary comes through here. The run must be locked, and have another primary."""
    tables.update(connection, "runs", {"id": run.id}, primary_grading=grading)
    notices.withdraw_stale(connection, run.id)
    change = PrimaryChanged(grading=run.gradings[grading].name, previous_grading=run.grading_named("").name)
    change.time.GetCurrentTime()
    position = notices.append(connection, run.id, [Event(primary_changed=change)])
    outbox.advance(connection, run.id, position._replace(promotion=position.stored))


def promote(connection: Connection, run: Run, grading: int, *, by_swap: bool) -> None:
    """Only what a swap did can be rolled back: a team's own choice stands."""
    tables.delete(connection, "promotions", run_id=run.id, grading=grading)
    if by_swap:
        tables.insert(connection, "promotions", run_id=run.id, grading=grading, previous=run.own_grading.number)
    (_swap_in if by_swap else set_primary)(connection, run, grading)


def _swap_in(connection: Connection, run: Run, grading: int) -> None:
    """A published rule stays primary, so there a swap replaces the grading beside it."""
    if run.own_grading.number == run.primary_grading:
        set_primary(connection, run, grading)
    else:
        run_writes.change_asking(connection, run, careful_grading=run.gradings[grading].name)


def replaced(connection: Connection, run: Run) -> int | None:
    """The grading that was primary before a swap promoted the present one."""
    return tables.select(connection, "promotions", "previous", run_id=run.id, grading=run.own_grading.number).scalar()


def previous_primary(connection: Connection, run: Run) -> str:
    """The name of the grading that was primary before the present one, whoever changed that. Empty if none was."""
    sequence = outbox.position(connection, run.id).promotion
    body = sequence and tables.select(connection, "notices", "body", run_id=run.id, sequence=sequence).scalar()
    return Event.FromString(body).primary_changed.previous_grading if body else ""


def roll_back(connection: Connection, run: Run, previous: int) -> None:
    tables.delete(connection, "promotions", run_id=run.id, grading=run.own_grading.number)
    _swap_in(connection, run, previous)
