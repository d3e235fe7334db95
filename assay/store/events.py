"""Scored answers and other events, rebuilt from the record."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.cutoffs import cut_by_provider
from assay.domain.ids import MODEL_SHIFT, digest, model_of, repeat_of
from assay.domain.items import reference_text, tags_of
from assay.domain.pictures import pictures_of
from assay.domain.scores import points_of, score_of
from assay.domain.vocabulary import Outcome
from assay.store import outbox, runs, weights
from assay.store.database import AnyRow, execute
from assay.store.lookups import is_current, of_item, of_reply, of_verdict, scores_among
from assay.store.pages import PAGE_BYTES, PAGE_ROWS, within_size
from assay.v1.domain_pb2 import ChatMessage, Item, Reply, Verdict
from assay.v1.events_pb2 import (
    AnswerScored,
    AnswerWithdrawn,
    Event,
    ModelTotalled,
    PrimaryChanged,
    RunCompleted,
    RunDeleted,
)

Body = AnswerScored | AnswerWithdrawn | ModelTotalled | PrimaryChanged | RunCompleted | RunDeleted
Sent = Callable[[runs.Run, runs.Model, Item, Reply], Sequence[ChatMessage]]
"""Gives an answer's `messages`."""

_BY_SEQUENCE = f"""
    SELECT sequence, grading, slot, revision, created, body, {of_reply("body", "v.slot")}, {of_item("body", "v.slot")}
    FROM verdicts v WHERE run_id = :run AND sequence > :after AND sequence <= :until AND {is_current("v")}
      AND sequence = (SELECT s.sequence FROM scores s
                      WHERE s.run_id = :run AND s.grading = v.grading AND s.slot = v.slot)"""
_SCORED = f"""
    SELECT sequence, grading, slot, revision, {of_verdict("created", "s.sequence")}, {of_verdict("body", "s.sequence")},
           {of_reply("body", "s.slot")}, {of_item("body", "s.slot")}
    FROM {{}} s WHERE {is_current("s")} ORDER BY slot"""
_NOTICES = "SELECT sequence, body FROM notices WHERE run_id = :run AND sequence > :after AND sequence <= :until"
_WITHDRAWALS = f"""
    SELECT sequence, grading, slot, revision, created, {of_item("key", "w.slot")}, {of_item("item_id", "w.slot")}
    FROM withdrawals w WHERE run_id = :run AND sequence > :after AND sequence <= :until"""

_REPLY_FIELDS = {
    "prompt_tokens",
    "completion_tokens",
    "cost",
    "latency",
    "finish_reason",
    "served_model",
    "reasoning",
    "reused_from",
}


class Wanted(NamedTuple):
    """Which events a reader takes. An empty list lets everything through."""

    primary_only: bool = False
    models: Sequence[str] = ()
    themes: Sequence[str] = ()
    types: Sequence[str] = ()


EVERYTHING = Wanted()


class EventPage(NamedTuple):
    events: list[Event]
    until: int
    """The last sequence number that the page covers."""
    more: bool


class AnswerPage(NamedTuple):
    answers: list[AnswerScored]
    last_slot: int | None
    """Where the next page starts, or None after the last."""


def body_of(event: Event) -> Body:
    body: Body = getattr(event, str(event.WhichOneof("event")))
    return body


def after(connection: Connection, run_id: int, sequence: int) -> EventPage:
    """The run's next events, without the revisions that no longer count."""
    if not runs.exists(connection, run_id):
        return EventPage([], sequence, False)
    stored = outbox.position(connection, run_id).stored
    found, until = between(connection, runs.load(connection, run_id), sequence, stored, EVERYTHING)
    return EventPage(found, until, until < stored)


def between(connection: Connection, run: runs.Run, sequence: int, last: int, wanted: Wanted) -> tuple[list[Event], int]:
    """A page of the events after `sequence` and up to `last`, and the last number that it covers."""
    found, until = scored(connection, run, sequence, last, wanted)
    span = {"run": run.id, "after": sequence, "until": until}
    others = [_notice(run, number, body) for number, body in execute(connection, _NOTICES, **span)]
    others += [_withdrawal(run, row) for row in execute(connection, _WITHDRAWALS, **span)]
    if others:
        found += [event for event in others if _concerns(body_of(event), run, wanted)]
        found.sort(key=lambda event: body_of(event).sequence)
    return found, until


def scored(connection: Connection, run: runs.Run, sequence: int, last: int, wanted: Wanted) -> tuple[list[Event], int]:
    """As `between`, with only the scored answers."""
    until = max(sequence, min(sequence + PAGE_ROWS, last))
    values: dict[str, object] = {"run": run.id, "after": sequence, "until": until}
    models = [model.number for model in run.models if model.name in wanted.models]
    statement = _BY_SEQUENCE
    for name, column, allowed in (
        ("gradings", "grading", [run.primary_grading] * wanted.primary_only),
        ("models", f"(slot >> {MODEL_SHIFT})", [-1, *models] if wanted.models else []),
        ("themes", of_item("theme", "v.slot"), wanted.themes),
        ("types", of_item("type", "v.slot"), wanted.types),
    ):
        if allowed:
            statement += f" AND {column} IN :{name}"
            values[name] = list(allowed)
    with execute(connection, f"{statement} ORDER BY sequence", **values) as result:
        rows, full = within_size(result)
    found = [Event() for _ in rows]
    weigh = weights.load(connection, run) if rows else None
    for event, row in zip(found, rows, strict=True):
        _fill(event.answer_scored, run, row, weigh)
    return found, rows[-1].sequence if full else until


def answers_among(
    connection: Connection, run: runs.Run, grading: int, slots: Sequence[int], sent: Sent | None = None
) -> AnswerPage:
    """Those of the slots that are scored, in order, as many as fit one message."""
    statement = _SCORED.format(scores_among(connection))
    with execute(connection, statement, run=run.id, grading=grading, keys=sorted(set(slots))) as result:
        rows, full = within_size(result)
    weigh = weights.load(connection, run) if rows else None
    answers, size = [], 0
    for row in rows:
        answers.append(_fill(AnswerScored(), run, row, weigh, sent))
        # Examples and a system prompt are in every answer's messages, and in no row.
        if sent and (size := size + answers[-1].ByteSize()) > PAGE_BYTES:
            return AnswerPage(answers, row.slot)
    return AnswerPage(answers, rows[-1].slot if full else None)


def _concerns(body: Body, run: runs.Run, wanted: Wanted) -> bool:
    if isinstance(body, AnswerWithdrawn | ModelTotalled) and wanted.models and body.model not in wanted.models:
        return False
    # Withdrawals pass the other filters: a reader may hold the answer under its old theme, or an old primary.
    if isinstance(body, ModelTotalled | RunCompleted) and wanted.primary_only:
        return body.grading == run.grading_named("").name
    return True


def _stamp(body: Body, run: runs.Run, sequence: int) -> None:
    body.id = digest(run.team, run.name, run.id, sequence)
    body.team, body.run, body.run_id, body.sequence = run.team, run.name, run.id, sequence


def _notice(run: runs.Run, sequence: int, stored: bytes) -> Event:
    event = Event.FromString(stored)
    _stamp(body_of(event), run, sequence)
    return event


def _withdrawal(run: runs.Run, row: AnyRow) -> Event:
    sequence, grading, slot, revision, created, key, item_id = row
    model, repeat = run.models[model_of(slot)].name, repeat_of(slot)
    body = AnswerWithdrawn(item_id=item_id, model=model, repeat=repeat, revision=revision)
    body.answer_id, body.grading = digest(run.team, run.name, key, model, repeat), run.gradings[grading].name
    body.time.FromMicroseconds(int(created * 1e6))
    _stamp(body, run, sequence)
    return Event(answer_withdrawn=body)


def _fill(
    answer: AnswerScored, run: runs.Run, row: AnyRow, weigh: weights.Weigh | None, sent: Sent | None = None
) -> AnswerScored:
    sequence, grading_number, slot, revision, created, verdict_body, reply_body, item_body = row
    verdict, reply, item = (
        Verdict.FromString(verdict_body),
        Reply.FromString(reply_body),
        Item.FromString(item_body),
    )
    model, grading = run.models[model_of(slot)], run.gradings[grading_number]

    answer.answer_id = answer_id = digest(run.team, run.name, item.key, model.name, repeat_of(slot))
    # With the run's id in it, its events are not dropped as repeats of an earlier run's of the same name.
    answer.id = digest(answer_id, run.id, grading.name, revision)
    answer.run_id, answer.sequence, answer.revision = run.id, sequence, revision
    answer.time.FromMicroseconds(int(created * 1e6))
    answer.team, answer.run, answer.repeat = run.team, run.name, repeat_of(slot)
    answer.model, answer.simulated, answer.weight = model.name, model.simulated, weigh(slot) if weigh else 1.0
    answer.grading, answer.judge = grading.name, grading.judge.name
    answer.primary = grading_number == run.primary_grading
    answer.item_id, answer.type, answer.theme = item.id, item.type, item.theme
    answer.question, answer.reference, answer.reply = item.question, reference_text(item), reply.text
    answer.points = points_of(item)
    answer.tags.update(tags_of(item))
    if item.marking_notes:
        answer.marking_notes = item.marking_notes
    if item.HasField("key_review"):
        answer.key_review.CopyFrom(item.key_review)
    if item.data:
        answer.data.update(item.data)
    if item.pictures or item.messages:
        answer.pictures.extend(pictures_of(item))
    options = answer.options
    for option in item.options[:]:
        options[option.label] = option.text
    if sent:
        answer.messages.extend(sent(run, model, item, reply))
    for field, value in reply.ListFields():
        if field.name in _REPLY_FIELDS:
            setattr(answer, field.name, value)
    for field, value in verdict.ListFields():
        if field.name == "marks":
            answer.marks.CopyFrom(value)
        elif field.name in ("checks", "places"):
            getattr(answer, field.name).extend(value)
        elif field.name in AnswerScored.DESCRIPTOR.fields_by_name:
            setattr(answer, field.name, value)
    if verdict.outcome == Outcome.TRUNCATED and cut_by_provider(model.endpoint, reply.completion_tokens):
        answer.cut_by_provider = True
        if answer.HasField("marks"):
            answer.marks.ClearField("final")
            answer.marks.ClearField("combined")
        answer.ClearField("score")
    elif (score := score_of(verdict)) is not None:
        answer.score = score
    return answer
