"""Writes what the other modules cannot for a restored run: its own dates, and work that is already done."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import model_of
from assay.store import reuse, tables
from assay.store.database import insert_many
from assay.store.runs import Run
from assay.store.spending import served_name
from assay.v1.archive_pb2 import ArchivedOverride
from assay.v1.domain_pb2 import Progress, Reply
from assay.v1.work_pb2 import VerdictReached
from assay_analytics.store import run_writes

_ELSEWHERE = 0
"""The id of no run."""


def date_run(connection: Connection, run_id: int, created: float) -> None:
    tables.update(connection, "runs", {"id": run_id}, created=created)


def date_verdicts(connection: Connection, run_id: int, times: Sequence[tuple[int, float]]) -> None:
    statement = "UPDATE verdicts SET created = ? WHERE run_id = ? AND sequence = ?"
    insert_many(connection, statement, [(time, run_id, sequence) for sequence, time in times])


def note_reused(connection: Connection, run: Run, copies: Sequence[tuple[int, Reply]]) -> None:
    rows = [(run.id, _ELSEWHERE, slot, model_of(slot), served_name(reply), run.created) for slot, reply in copies]
    insert_many(connection, reuse.NOTE, rows)


def add_override(connection: Connection, event: VerdictReached, record: ArchivedOverride) -> None:
    """The run's outbox must exist."""
    run, number = {"run_id": event.answer.run_id}, run_writes.add_override(connection, event)
    if record.lapsed:
        tables.update(connection, "overrides", run | {"number": number}, grounds=record.grounds)
    if not record.pending:
        tables.update(connection, "outboxes", run, overrides=number)


def end(connection: Connection, run: Run, progress: Progress) -> None:
    """As a planner would have left the run, so that none takes it up."""
    ended = {"submission": run.submission, "ended": True, "progress": progress.SerializeToString()}
    tables.insert(connection, "plans", run_id=run.id, shadow=False, due=0, epochs=0, **ended)
