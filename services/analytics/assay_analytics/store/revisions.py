"""One answer's verdicts, and when a grading had its latest."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import MAX_REPEATS, model_of, slot_of
from assay.errors import NotFoundError
from assay.messages import msg
from assay.store import overrides, tables
from assay.store.database import AnyRow, execute, scalar
from assay.store.lookups import is_current, look_up, of_verdict, scores_among
from assay.store.runs import Run
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import AnswerRef, Basis, VerdictReached


class State(NamedTuple):
    """An answer as it stands once the scorer has taken every override."""

    event: VerdictReached
    stored: int
    """The last revision that the scorer has stored."""
    waiting: tuple[Verdict, ...] = ()

    @property
    def revision(self) -> int:
        return self.stored + len(self.waiting)

    @property
    def verdict(self) -> Verdict:
        return self.waiting[-1] if self.waiting else self.event.verdict

    def revised(self, verdict: Verdict) -> VerdictReached:
        event = copy(self.event)
        event.verdict.CopyFrom(verdict)
        return event


def find_slot(connection: Connection, run: Run, model: str, item_id: str, repeat: int) -> int:
    numbers = {each.name: each.number for each in run.models}
    if model not in numbers:
        raise NotFoundError(
            msg('The run "{run}" has no model "{model}". `assay status` lists its models.', run=run.name, model=model)
        )
    item = item_number(connection, run, item_id)
    if repeat >= MAX_REPEATS:
        raise NotFoundError(msg("There is no repeat {repeat}. Repeats count from 0.", repeat=repeat))
    return slot_of(numbers[model], item, repeat)


def slots_of_item(connection: Connection, run: Run, item: int) -> list[int]:
    """Those that have a reply or a failed call."""
    statement = "SELECT slot FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end ORDER BY slot"
    starts = (slot_of(model.number, item) for model in run.models)
    ranges = ({"run": run.id, "start": start, "end": start + MAX_REPEATS} for start in starts)
    return [slot for one in ranges for slot in execute(connection, statement, **one).scalars()]


def item_number(connection: Connection, run: Run, item_id: str) -> int:
    statement = "SELECT number FROM items WHERE run_id = :run AND item_id = :id"
    item = None if "\0" in item_id else scalar(connection, statement, run=run.id, id=item_id)
    if item is None:
        raise NotFoundError(
            msg(
                'The run "{run}" has no item "{item_id}". Use the item_id that `assay export` gives.',
                run=run.name,
                item_id=item_id,
            )
        )
    return int(item)


def states(connection: Connection, run: Run, grading: int, slots: Sequence[int]) -> dict[int, State]:
    """Of those answers that have a verdict on the stored item and reply."""
    # One statement, so that an override that the scorer takes meanwhile is counted once.
    statement = f"""
        SELECT slot, revision, item_version, reply_version, reply_length, {of_verdict("body", "s.sequence")},
               (SELECT overrides FROM outboxes WHERE run_id = :run)
        FROM {scores_among(connection)} s WHERE {is_current("s")}"""
    rows, found = look_up(connection, statement, slots, run=run.id, grading=grading), {}
    for slot, revision, item_version, reply_version, length, body, _ in rows:
        model = run.models[model_of(slot)].name
        event = VerdictReached(
            answer=AnswerRef(run_id=run.id, slot=slot, epoch=run.epoch, run=run.name, model=model),
            basis=Basis(grading=grading, item_version=item_version, reply_version=reply_version),
            verdict=Verdict.FromString(body),
            reply_length=length,
        )
        found[slot] = State(event, revision)
    for event in overrides.after(connection, run.id, grading, rows[0][-1]) if rows else ():
        if (state := found.get(event.answer.slot)) and state.event.basis == event.basis:
            found[event.answer.slot] = state._replace(waiting=(*state.waiting, event.verdict))
    return found


def current(connection: Connection, run_id: int, grading: int, slot: int) -> AnyRow | None:
    """The versions, the reply's length and the verdict that count now."""
    statement = f"""
        SELECT item_version, reply_version, reply_length, {of_verdict("body", "s.sequence")} AS body FROM scores s
        WHERE run_id = :run AND grading = :grading AND slot = :slot AND {is_current("s")}"""
    return execute(connection, statement, run=run_id, grading=grading, slot=slot).first()


def history(connection: Connection, run_id: int, grading: int, slot: int) -> Sequence[AnyRow]:
    key = {"run_id": run_id, "grading": grading, "slot": slot}
    return tables.select(connection, "verdicts", "revision, created, body", "revision", **key).all()


def latest_time(connection: Connection, run_id: int, grading: int) -> float | None:
    statement = """SELECT created FROM verdicts WHERE run_id = :run AND grading = :grading
                   ORDER BY sequence DESC LIMIT 1"""
    created: float | None = scalar(connection, statement, run=run_id, grading=grading)
    return created
