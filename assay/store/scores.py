"""Verdicts, and each answer's current score.

A score counts only while it rests on the stored item and the stored reply.
"""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from assay.domain import cutoffs
from assay.domain.ids import item_of
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.store import figures, outbox
from assay.store.database import AnyRow, execute, frequent, insert_many, inserting, scalar
from assay.store.lookups import (
    aggregate,
    among,
    concatenation,
    is_current,
    look_up,
    of_item,
    of_reply,
    of_verdict,
    scores_among,
)
from assay.store.replies import model_span
from assay.store.runs import Model
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import VerdictReached

UNJUDGED = -1
"""The epoch of a score that a corrected key left undecided, and that its judge has yet to see."""


class Score(NamedTuple):
    """What decides whether another verdict replaces this one."""

    revision: int
    item_version: int
    reply_version: int
    epoch: int
    outcome: str
    decided_by: str | None = None


_UNGRADED = f"""
    SELECT r.slot, {of_item("version", "r.slot")} AS item_version, r.version AS reply_version,
           {of_item("body", "r.slot")} AS item, r.body AS reply
    FROM {{}} AND (
      SELECT s.item_version = {of_item("version", "r.slot")} AND s.reply_version = r.version
        AND (s.outcome <> 'judge_failed' OR s.epoch >= :epoch) AND s.epoch <> {UNJUDGED}
      FROM scores s WHERE s.run_id = :run AND s.grading = :grading AND s.slot = r.slot) IS NOT TRUE"""
_CELL = f"{of_item('theme', 's.slot')} AS theme, {of_item('type', 's.slot')} AS type"
_WHICH = "run_id, grading, slot, sequence, revision, item_version, reply_version"
_APPEND = inserting("verdicts", f"{_WHICH}, created, body")
_PUT = inserting("scores", f"{_WHICH}, epoch, outcome, decided_by, reply_length, figures", "run_id, grading, slot")
_REPEAT = f"""INSERT INTO verdicts ({_WHICH}, created, body)
              SELECT run_id, grading, slot, ?, revision + 1, item_version, reply_version, ?, body
              FROM verdicts WHERE run_id = ? AND sequence = ?"""
_MOVE = "UPDATE scores SET sequence = ?, revision = revision + 1 WHERE run_id = ? AND grading = ? AND slot = ?"


def ungraded_after(
    connection: Connection, run_id: int, grading: int, epoch: int, after: int, limit: int
) -> Sequence[AnyRow]:
    """Replies whose verdict is missing, outdated, left open by a new key, or a failure from an earlier submission."""
    statement = _UNGRADED.format("replies r WHERE run_id = :run AND slot > :after") + " ORDER BY r.slot LIMIT :limit"
    return execute(connection, statement, run=run_id, grading=grading, epoch=epoch, after=after, limit=limit).all()


def ungraded_among(
    connection: Connection, run_id: int, grading: int, epoch: int, slots: Sequence[int]
) -> Sequence[Sequence[Any]]:
    statement = _UNGRADED.format(f"{among(connection, 'replies')} r WHERE TRUE")
    return look_up(connection, statement, slots, run=run_id, grading=grading, epoch=epoch)


def load(connection: Connection, run_id: int, grading: int, slots: Sequence[int]) -> dict[int, Score]:
    statement = f"SELECT slot, {', '.join(Score._fields)} FROM {scores_among(connection)} s"
    return {slot: Score(*score) for slot, *score in look_up(connection, statement, slots, run=run_id, grading=grading)}


def verdicts_among(
    connection: Connection, run_id: int, grading: int, slots: Sequence[int]
) -> list[tuple[int, Verdict]]:
    """The latest verdict of each slot."""
    statement = f"SELECT slot, {of_verdict('body', 's.sequence')} FROM {scores_among(connection)} s"
    rows = look_up(connection, statement, slots, run=run_id, grading=grading)
    return [(slot, Verdict.FromString(body)) for slot, body in rows]


def history_among(connection: Connection, run_id: int, grading: int, slots: Sequence[int]) -> list[tuple[int, Verdict]]:
    """Every verdict on the stored item and reply in those slots, oldest first."""
    listed = among(connection, "verdicts", where="run_id = :run AND grading = :grading")
    statement = f"SELECT slot, body FROM {listed} v WHERE {is_current('v')} ORDER BY sequence"
    rows = look_up(connection, statement, slots, run=run_id, grading=grading)
    return [(slot, Verdict.FromString(body)) for slot, body in rows]


def append(connection: Connection, first_sequence: int, revisions: Sequence[tuple[int, VerdictReached]]) -> None:
    """Store verdicts with their revision numbers, each as its answer's current score."""
    now = time.time()
    history, current = [], []
    for sequence, (revision, event) in enumerate(revisions, first_sequence):
        answer, basis, verdict = event.answer, event.basis, event.verdict
        which = answer.run_id, basis.grading, answer.slot, sequence, revision, basis.item_version, basis.reply_version
        history.append((*which, now, verdict.SerializeToString()))
        decision = verdict.outcome, verdict.decided_by or None
        epoch = UNJUDGED if verdict.outcome == Outcome.UNDECIDED and verdict.HasField("earlier") else answer.epoch
        current.append((*which, epoch, *decision, event.reply_length, figures.of_score(event)))
    insert_many(connection, _APPEND, history)
    insert_many(connection, _PUT, current)


def stored_since(connection: Connection, run_id: int, sequence: int) -> Sequence[Sequence[Any]]:
    statement = """SELECT sequence, grading, slot, item_version, reply_version FROM verdicts
                   WHERE run_id = :run AND sequence > :after ORDER BY sequence"""
    return frequent(connection, statement, run=run_id, after=sequence)


def _of_model(
    connection: Connection, run_id: int, grading: int, model: int, columns: str, rest: str = ""
) -> Sequence[AnyRow]:
    statement = f"""SELECT {columns} FROM scores s WHERE run_id = :run AND grading = :grading
                      AND slot >= :start AND slot < :end AND {is_current("s")} {rest}"""
    return execute(connection, statement, grading=grading, **model_span(run_id, model)).all()


def totals(connection: Connection, run_id: int, grading: int, model: int, *, each: bool = False) -> Sequence[AnyRow]:
    """How many of the model's answers share a theme, type, outcome, points and packed score, and the first one's slot.

    Truncated answers have a row each, as all do with `each`.
    """
    columns = f"{_CELL}, outcome, {of_item('points', 's.slot')}, {figures.CREDIT}, count(*), min(slot)"
    apart = "slot" if each else "CASE WHEN outcome = 'truncated' THEN slot END"
    return _of_model(connection, run_id, grading, model, columns, f"GROUP BY 1, 2, 3, 4, 5, {apart}")


def outcomes(connection: Connection, run_id: int, grading: int, model: int) -> dict[str, int]:
    return dict(_of_model(connection, run_id, grading, model, "outcome, count(*)", "GROUP BY 1"))


def current_outcomes(
    connection: Connection, run_id: int, grading: int, model: int, *of_items: str
) -> Sequence[Sequence[Any]]:
    """The slot and outcome of each of the model's scores, and those columns of its item."""
    columns = ", ".join(["slot", "outcome", *(of_item(column, "s.slot") for column in of_items)])
    return _of_model(connection, run_id, grading, model, columns)


def current_figures(connection: Connection, run_id: int, grading: int, model: int) -> bytes:
    """The packed figures of each of the model's scores."""
    return b"".join(row.figures for row in _of_model(connection, run_id, grading, model, "figures"))


def cut_by_provider(connection: Connection, run_id: int, grading: int, model: Model) -> dict[int, tuple[str, str]]:
    """The theme and type of the model's truncated answers that are unsettled, by slot."""
    columns = f"slot, {of_reply('figures', 's.slot')}, {_CELL}"
    rows = _of_model(connection, run_id, grading, model.number, columns, "AND outcome = 'truncated'")
    return {
        slot: (theme, kind)
        for slot, reply, theme, kind in rows
        if cutoffs.cut_by_provider(model.endpoint, figures.unpack_reply(reply)["completion_tokens"])
    }


def first_judge_error(connection: Connection, run_id: int, grading: int) -> str:
    statement = f"""
        SELECT {of_verdict("body", "s.sequence")} FROM scores s
        WHERE run_id = :run AND grading = :grading AND outcome = 'judge_failed' AND {is_current("s")} LIMIT 1"""
    return Verdict.FromString(scalar(connection, statement, run=run_id, grading=grading) or b"").reason


def any_by_model(connection: Connection, run_id: int, grading: int, epoch: int) -> bool:
    """Whether a judging model has given a verdict in that submission."""
    statement = (
        "SELECT 1 FROM scores WHERE run_id = :run AND grading = :grading AND epoch = :epoch AND decided_by = :by"
    )
    found = scalar(connection, f"{statement} LIMIT 1", run=run_id, grading=grading, epoch=epoch, by=DecidedBy.LLM.value)
    return found is not None


def packed(connection: Connection, run_id: int, grading: int, slots: range | list[int]) -> bytes:
    """The figures of the scores in those slots, outdated ones included, in any order."""
    column, where = figures.joined(connection, "figures"), "run_id = :run AND grading = :grading"
    return bytes.fromhex(aggregate(connection, column, "scores", where, slots, run=run_id, grading=grading)[0])


def slots_since(connection: Connection, run_id: int, grading: int, sequence: int) -> str:
    """The slots of the grading's later verdicts, with spaces between them."""
    statement = f"""SELECT {concatenation(connection)}(CAST(slot AS text), ' ') FROM verdicts
                    WHERE run_id = :run AND sequence > :after AND grading = :grading"""
    return scalar(connection, statement, run=run_id, grading=grading, after=sequence) or ""


def reissue(connection: Connection, run_id: int, items: Collection[int]) -> None:
    """Give the verdicts on those items a new revision, so that subscribers get the answers again."""
    position, now = outbox.lock(connection, run_id), time.time()
    statement = f"SELECT grading, slot, sequence FROM scores s WHERE run_id = :run AND {is_current('s')}"
    due = [row for row in execute(connection, statement, run=run_id) if item_of(row.slot) in items]
    numbered = list(enumerate(due, position.stored + 1))
    insert_many(connection, _REPEAT, [(new, now, run_id, row.sequence) for new, row in numbered])
    insert_many(connection, _MOVE, [(new, run_id, row.grading, row.slot) for new, row in numbered])
    outbox.advance(connection, run_id, position._replace(stored=position.stored + len(due)))
