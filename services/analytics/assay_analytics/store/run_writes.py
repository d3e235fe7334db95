"""Writes a run, its models and its gradings, and people's overrides."""

import json
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from assay.errors import DeniedError
from assay.messages import msg
from assay.prompts import Templates
from assay.store import shares, tables
from assay.store.database import execute, scalar
from assay.store.overrides import grounds_of
from assay.store.runs import Grading, Model, Run, find, id_of, load
from assay.v1.domain_pb2 import Asking
from assay.v1.work_pb2 import VerdictReached
from assay_analytics.store import share_writes


def _read_only(name: str) -> DeniedError:
    return DeniedError(
        msg('The run "{name}" is another team\'s, shared for reading. Only that team can change it.', name=name)
    )


def create(connection: Connection, team: str, name: str, templates: Templates) -> None:
    """Make the run unless it exists."""
    while id_of(connection, team, name) is None:
        if shares.run_id(connection, team, name) is not None:
            raise _read_only(name)
        if shares.is_reserved(connection, team, name):
            raise DeniedError(
                msg(
                    "Names that begin with {start} are kept for the runs that this team shares with yours. "
                    "Give another --name.",
                    start=name[: name.index("/") + 1],
                )
            )
        # Ids follow the clock, since a broker can outlive a database: were they counted from 1, the
        # queries and verdicts that it still held would pass for those of the new database's runs.
        now = time.time()
        run_id = max(int(now * 1000), scalar(connection, "SELECT coalesce(max(id), 0) + 1 FROM runs"))
        blank = {"templates": json.dumps(templates), "asking": b"", "embedded": False, "cancelled": False}
        tables.insert(connection, "runs", id=run_id, team=team, name=name, created=now, submitted=now, **blank)


def lock(connection: Connection, team: str, name: str) -> Run:
    """The team's own run, with other submissions of it kept waiting until this transaction ends."""
    run = find(connection, team, name)
    if run.shared:
        raise _read_only(name)
    execute(connection, "UPDATE runs SET epoch = epoch WHERE id = :run", run=run.id)
    return load(connection, run.id)


def disown_queries(connection: Connection, run: Run, model: int) -> None:
    """Mark what the model has been asked so far as belonging to other items or settings."""
    tables.update(connection, "models", {"run_id": run.id, "number": model}, since=run.epoch + 1)


def want_nothing(connection: Connection, run_id: int) -> None:
    for table in ("models", "gradings"):
        tables.update(connection, table, {"run_id": run_id}, wanted=False)


def put_model(connection: Connection, run_id: int, model: Model) -> None:
    key, if_new = {"run_id": run_id, "number": model.number}, {"name": model.name, "since": 0}
    endpoint = model.endpoint.SerializeToString() if model.endpoint else None
    tables.upsert(connection, "models", key, if_new, simulated=model.simulated, wanted=model.wanted, endpoint=endpoint)


def put_grading(connection: Connection, run_id: int, grading: Grading) -> None:
    key, if_new = {"run_id": run_id, "number": grading.number}, {"name": grading.name}
    tables.upsert(connection, "gradings", key, if_new, wanted=grading.wanted, judge=grading.judge.SerializeToString())


def put_asking(connection: Connection, run_id: int, templates: Templates, asking: Asking) -> None:
    frozen = {"templates": json.dumps(templates), "asking": asking.SerializeToString()}
    team, suite = tables.select(connection, "runs", "team, suite", id=run_id).one()
    with nullcontext() if suite in ("", asking.suite) else share_writes.announcing_losses(connection, team):
        tables.update(connection, "runs", {"id": run_id}, **frozen, suite=asking.suite)


def change_asking(connection: Connection, run: Run, **fields: Any) -> Run:
    """Replace those fields of `asking`. None clears one."""
    asking = Asking(**{field.name: value for field, value in run.asking.ListFields()} | fields)
    put_asking(connection, run.id, run.prompts, asking)
    return replace(run, asking=asking)


def submit(connection: Connection, run_id: int, *, grading: int, primary: int, embedded: bool) -> None:
    """Begin a new epoch, which a planner will take up."""
    statement = """UPDATE runs SET epoch = epoch + 1, submitted = :now, cancelled = FALSE, embedded = :embedded,
                     grading = :grading, primary_grading = :primary,
                     item_count = (SELECT count(*) FROM items WHERE run_id = :run)
                   WHERE id = :run"""
    execute(connection, statement, run=run_id, now=time.time(), embedded=embedded, grading=grading, primary=primary)


def cancel(connection: Connection, run: Run, *, force: bool = False) -> None:
    """With `force`, nobody waits for the calls in flight."""
    statement = "UPDATE runs SET cancelled = TRUE" + ", abandoned = :submission" * force
    execute(connection, f"{statement} WHERE id = :run", run=run.id, submission=run.submission)


def note_label_change(connection: Connection, run_id: int) -> None:
    """So that reports kept in memory lapse."""
    execute(connection, "UPDATE runs SET label_changes = label_changes + 1 WHERE id = :run", run=run_id)


def note_key_change(connection: Connection, run_id: int) -> None:
    """So that frames kept in memory lapse."""
    execute(connection, "UPDATE runs SET key_changes = key_changes + 1 WHERE id = :run", run=run_id)


def add_override(connection: Connection, event: VerdictReached) -> int:
    """Return the override's number. The run must be locked."""
    run_id, slot = event.answer.run_id, event.answer.slot
    statement = """
        INSERT INTO overrides (run_id, number, grading, slot, grounds, body)
        SELECT :run, coalesce(max(number), 0) + 1, :grading, :slot, :grounds, :body FROM overrides WHERE run_id = :run
        RETURNING number"""
    values = {"run": run_id, "grading": event.basis.grading, "slot": slot, "body": event.SerializeToString()}
    return int(scalar(connection, statement, **values, grounds=grounds_of(connection, run_id, slot)))
