"""Loads answers with their texts: a page of abridged ones, or one in full."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from assay.domain.ids import item_of
from assay.domain.text import quoted
from assay.errors import NotFoundError
from assay.kinds import traits_of
from assay.messages import msg
from assay.store import events, items
from assay.store.runs import Run
from assay.v1.answers_pb2 import GetAnswerResponse
from assay.v1.domain_pb2 import Translatable, Verdict
from assay.v1.events_pb2 import AnswerScored
from assay.v1.runs_pb2 import AnswerName
from assay_analytics.analysis.answers.messages import sent_messages
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.store import revisions

BRIEF_CHARACTERS = 300
_NAMED_CHECKS = 6


def brief_answers(connection: Connection, run: Run, grading: int, slots: Sequence[int]) -> events.AnswerPage:
    answers: list[AnswerScored] = []
    while slots:
        page = events.answers_among(connection, run, grading, slots)
        answers += map(_brief, page.answers)
        slots = [] if page.last_slot is None else slots[slots.index(page.last_slot) + 1 :]
    return events.AnswerPage(answers, None)


def _brief(answer: AnswerScored) -> AnswerScored:
    for name in ("reply", "places", "reasoning", "options", "tags", "data", "marking_notes", "key_review"):
        answer.ClearField(name)
    if answer.marks.feedback:
        answer.marks.ClearField("feedback")
    for name in ("question", "reference", "extracted", "reason"):
        if text := getattr(answer, name):
            setattr(answer, name, _cut(text))
    for place, check in enumerate(answer.checks):
        check.name, check.reason = _cut(check.name) if place < _NAMED_CHECKS else "", ""
    answer.abridged = True
    # A copy, since a message keeps the memory of what was cleared from it.
    return AnswerScored.FromString(answer.SerializeToString())


def _cut(text: str) -> str:
    return text[:BRIEF_CHARACTERS] + "…" * (len(text) > BRIEF_CHARACTERS)


def one_answer(connection: Connection, run: Run, frames: Frames, name: AnswerName) -> GetAnswerResponse:
    grading = run.grading_named(name.grading)
    slot = revisions.find_slot(connection, run, name.model, name.item_id, name.repeat)
    scored = events.answers_among(connection, run, grading.number, [slot], sent_messages).answers
    # Every override invalidates the cached frame, and a large run's takes seconds to read again.
    plain = scored and not run.asking.HasField("sampling")
    weight = None if plain else _weight(frames.load(connection, run, grading), slot, name)
    (item,) = items.load(connection, run.id, [item_of(slot)]).values()
    response = GetAnswerResponse(item=item, grading=grading.name, sampled=weight is not None)
    response.item_checks.extend(traits_of(item.type).checks(item))
    for answer in scored:
        for field in ("question", "options", "reference", "tags"):
            answer.ClearField(field)
        if weight is not None:
            answer.weight = weight
        response.answer.CopyFrom(answer)
        response.translatable.extend(translatable_reasons(connection, run, grading.number, [slot]))
    for other in run.gradings:
        if other.number != grading.number and (score := revisions.current(connection, run.id, other.number, slot)):
            response.others.add(grading=other.name, verdict=Verdict.FromString(score.body))
    return response


def translatable_reasons(connection: Connection, run: Run, grading: int, slots: Sequence[int]) -> list[Translatable]:
    """An answer has the form of its event, which holds only the English."""
    scores = (revisions.current(connection, run.id, grading, slot) for slot in slots)
    return [one for score in scores if score for one in Verdict.FromString(score.body).translatable]


def _weight(frame: Frame, slot: int, name: AnswerName) -> float | None:
    """The answer's weight in a sampled run, or else None. Raises NotFoundError if the run has no such answer."""
    frame = frame.entire or frame
    row = int(np.searchsorted(frame.slot, slot))
    if row == len(frame.slot) or frame.slot[row] != slot:
        repeat = msg(", repeat {repeat}", repeat=name.repeat) if name.repeat else ""
        raise NotFoundError(
            msg(
                "The run {run} has no answer of {model} to item {item}{repeat}.",
                run=quoted(name.run),
                model=quoted(name.model),
                item=quoted(name.item_id),
                repeat=repeat,
            )
        )
    return None if frame.weight is None else float(frame.weight[row])
