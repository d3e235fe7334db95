"""Writes what the other modules cannot for a restored run: its own dates, and work that is already done."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import model_of
from assay.store.database import insert_many, sql
from assay.store.runs import Run
from assay.store.spending import served_name
from assay.v1.domain_pb2 import Progress, Reply
from assay.v1.work_pb2 import VerdictReached
from assay_analytics.store import run_writes

_ELSEWHERE = 0
"""The id of no run."""


def date_run(connection: Connection, run_id: int, created: float) -> None:
    connection.execute(sql("UPDATE runs SET created = :created WHERE id = :run"), {"run": run_id, "created": created})


def date_verdicts(connection: Connection, run_id: int, times: Sequence[tuple[int, float]]) -> None:
    statement = "UPDATE verdicts SET created = ? WHERE run_id = ? AND sequence = ?"
    insert_many(connection, statement, [(time, run_id, sequence) for sequence, time in times])


def note_reused(connection: Connection, run: Run, copies: Sequence[tuple[int, Reply]]) -> None:
    statement = "INSERT INTO reuses (run_id, source_run, source_slot, model, served, created) VALUES (?, ?, ?, ?, ?, ?)"
    rows = [(run.id, _ELSEWHERE, slot, model_of(slot), served_name(reply), run.created) for slot, reply in copies]
    insert_many(connection, statement, rows)


def add_override(connection: Connection, event: VerdictReached, *, lapsed: bool, pending: bool) -> None:
    """The run's outbox must exist."""
    key = {"run": event.answer.run_id, "number": run_writes.add_override(connection, event)}
    if lapsed:
        connection.execute(sql("UPDATE overrides SET grounds = '' WHERE run_id = :run AND number = :number"), key)
    if not pending:
        connection.execute(sql("UPDATE outboxes SET overrides = :number WHERE run_id = :run"), key)


def end(connection: Connection, run: Run, progress: Progress) -> None:
    """As a planner would have left the run, so that none takes it up."""
    statement = """INSERT INTO plans (run_id, shadow, due, submission, epochs, ended, progress)
                   VALUES (?, FALSE, 0, ?, 0, TRUE, ?)"""
    insert_many(connection, statement, [(run.id, run.submission, progress.SerializeToString())])
