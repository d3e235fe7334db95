"""Which grading of a run is primary, and which one a swap replaced."""

from sqlalchemy import Connection

from assay.store import notices, outbox
from assay.store.database import sql
from assay.store.runs import Run
from assay.v1.events_pb2 import Event, PrimaryChanged


def set_primary(connection: Connection, run: Run, grading: int) -> None:
    """Every change of primary comes through here. The run must be locked, and have another primary."""
    statement = sql("UPDATE runs SET primary_grading = :grading WHERE id = :run")
    connection.execute(statement, {"run": run.id, "grading": grading})
    notices.withdraw_stale(connection, run.id)
    change = PrimaryChanged(grading=run.gradings[grading].name, previous_grading=run.grading_named("").name)
    change.time.GetCurrentTime()
    position = notices.append(connection, run.id, [Event(primary_changed=change)])
    outbox.advance(connection, run.id, position._replace(promotion=position.stored))


def promote(connection: Connection, run: Run, grading: int, *, by_swap: bool) -> None:
    """Only what a swap did can be rolled back: a team's own choice stands."""
    values = {"run": run.id, "grading": grading, "previous": run.primary_grading}
    _forget(connection, run.id, grading)
    if by_swap:
        statement = sql("INSERT INTO promotions (run_id, grading, previous) VALUES (:run, :grading, :previous)")
        connection.execute(statement, values)
    set_primary(connection, run, grading)


def replaced(connection: Connection, run: Run) -> int | None:
    """The grading that was primary before a swap promoted the present one."""
    statement = sql("SELECT previous FROM promotions WHERE run_id = :run AND grading = :grading")
    previous: int | None = connection.scalar(statement, {"run": run.id, "grading": run.primary_grading})
    return previous


def roll_back(connection: Connection, run: Run, previous: int) -> None:
    _forget(connection, run.id, run.primary_grading)
    set_primary(connection, run, previous)


def _forget(connection: Connection, run_id: int, grading: int) -> None:
    statement = sql("DELETE FROM promotions WHERE run_id = :run AND grading = :grading")
    connection.execute(statement, {"run": run_id, "grading": grading})
