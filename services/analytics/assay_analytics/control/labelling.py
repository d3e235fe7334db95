"""Draws answers for people to label (`assay sample`), lists them, and stores their labels."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from sqlalchemy import Connection

from assay.domain.ids import MODEL_SHIFT, REPEAT_BITS, item_of, slot_of
from assay.domain.items import question_text, reference_text
from assay.domain.limits import MAX_LABELS
from assay.domain.names import check_name
from assay.domain.pictures import pictures_of
from assay.domain.text import printable, quoted
from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.errors import ConflictError, InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.messages.wire import add_notices
from assay.store import items, replies, samples
from assay.store.runs import Run
from assay.v1 import audit_pb2 as pb
from assay.v1.domain_pb2 import Conflict, Seen, Verdict
from assay_analytics.analysis.audit.evidence import draw_progress
from assay_analytics.analysis.audit.texts import one_page, texts_of, tools_of
from assay_analytics.analysis.metrics import label_draw
from assay_analytics.analysis.metrics.correction import MIN_LABELS, labels_needed
from assay_analytics.control.criteria import by_criterion
from assay_analytics.control.label_targets import AnswerNames
from assay_analytics.control.overriding import (
    Accepted,
    Decision,
    add_override,
    check_grounds,
    judges_verdict,
    overridden,
)
from assay_analytics.store import draws, labels, revisions

MAX_OVERRIDES = 1000


def draw_answers(connection: Connection, run: Run, size: int, seed: int | None) -> pb.DrawSampleResponse:
    if not 0 < size <= MAX_LABELS:
        raise InputError(
            msg(
                "A sample cannot have {size:,} answers. Give a size from 1 to {max_labels:,}.",
                size=size,
                max_labels=MAX_LABELS,
            )
        )
    draw = draws.load(connection, run.id)
    if seed is not None and draw.slots and seed != draw.seed:
        raise ConflictError(
            msg(
                'The sample of "{run}" was drawn with the seed {seed}, and one chosen among several would not be '
                "random. Leave out --seed.",
                run=run.name,
                seed=draw.seed,
            )
        )
    draw = draw if seed is None else draw._replace(seed=seed)
    population = _population(connection, run)
    if not len(population):
        raise ConflictError(
            msg('The run "{run}" has no replies to label yet. `assay status` shows how far it is.', run=run.name)
        )
    wanted = label_draw.draw(population, draw.seed, size)
    added = wanted[~np.isin(wanted, draw.slots)].tolist()
    draws.extend(connection, run.id, draw, added)
    draw = draw._replace(slots=draw.slots + added)
    progress = draw_progress(draw, labels.stored(connection, run.id))
    return pb.DrawSampleResponse(sample=progress, notices=_size_notices(population, size, progress.size))


def _population(connection: Connection, run: Run) -> label_draw.Slots:
    """A label outside a sampled run's sample could correct no score."""
    slots = np.array(draws.population(connection, run.id), np.int64)
    plan = samples.load(connection, run) if run.asking.HasField("sampling") else None
    if plan is None or plan.is_full:
        return slots
    asked = [
        slot_of(model.number) + (plan.items_of(model.number).astype(np.int64) << REPEAT_BITS) for model in run.models
    ]
    return slots[np.isin(slots >> REPEAT_BITS << REPEAT_BITS, np.concatenate(asked))]


def _size_notices(population: label_draw.Slots, asked: int, size: int) -> Iterator[str]:
    if asked > len(population):
        yield msg("The run has only {count:,} replies, and the sample holds them all.", count=len(population))
    if size > asked:
        yield msg("A sample never shrinks, so with the earlier draws it holds {size:,} answers.", size=size)
    needed = labels_needed(np.bincount(population >> MODEL_SHIFT))
    if size < needed:
        yield msg(
            "Corrected scores take {min_labels} labels for each model, which is --size {needed} for this run.",
            min_labels=MIN_LABELS,
            needed=needed,
        )


def draw_page(connection: Connection, run: Run, start: int, size: int, *, unlabelled: bool) -> pb.ListSampleResponse:
    draw, stored = draws.load(connection, run.id), labels.stored(connection, run.id)
    names = AnswerNames(connection, run)
    rest = [at for at in range(start, len(draw.slots)) if not (unlabelled and draw.slots[at] in stored.by_slot)]
    page = one_page(
        pb.SampledAnswer(
            sample_id=names.drawn_id(slot),
            type=item.type,
            question=question_text(item, reply, columns=not (checks := traits_of(item.type).checks(item))),
            item_checks=checks,
            pictures=pictures_of(item),
            options=item.options,
            tools=tools_of(item),
            reference=reference_text(item),
            key_review=item.key_review if item.HasField("key_review") else None,
            reply=reply.text,
            label=stored.by_slot.get(slot, ""),
        )
        for slot, item, reply in texts_of(connection, run.id, [draw.slots[at] for at in rest[:size]])
    )
    token = str(rest[len(page)]) if len(page) < len(rest) else ""
    return pb.ListSampleResponse(answers=page, next_page_token=token, sample=draw_progress(draw, stored))


def store_labels(
    connection: Connection, run: Run, request: pb.PutLabelsRequest
) -> tuple[pb.PutLabelsResponse, Accepted | None]:
    """Also returns the last override, if any was made."""
    given = request.labels
    if len(given) > MAX_LABELS:
        raise InputError(f"There are {len(given):,} labels. Send at most {MAX_LABELS:,} at a time.")
    if author := request.override.author or request.author:
        check_name(msg("an author"), author)
    by_slot, indexes, outdated = _resolve(connection, run, given, overrides=request.HasField("override"))
    response = pb.PutLabelsResponse(outdated=outdated)
    accepted = _decide(connection, run, request, by_slot, indexes, response)
    refused = {conflict.index for conflict in response.conflicts if not conflict.label_stored}
    by_slot = {slot: one for slot, one in by_slot.items() if indexes[slot] not in refused}
    labels.put(connection, run.id, {slot: one._replace(author=author) for slot, one in by_slot.items()})
    draw, stored = draws.load(connection, run.id), labels.stored(connection, run.id)
    put = {slot for slot, one in by_slot.items() if one.label}
    response.MergeFrom(pb.PutLabelsResponse(stored=len(put), sample=draw_progress(draw, stored)))
    if outdated:
        add_notices(
            response,
            msg(
                "Left out: {outdated:,} of the labels, whose item was corrected after it was shown. `assay sample` "
                "writes those answers again.",
                outdated=outdated,
            ),
        )
    if spared := [conflict for conflict in response.conflicts if conflict.label_stored]:
        add_notices(
            response,
            msg(
                "Stored, but not as overrides: {spared:,} of the labels, which contradict an override that has its "
                'own reason. For one, {author} says {outcome}: "{reason}" `assay override` replaces one.',
                spared=len(spared),
                author=spared[0].verdict.author,
                outcome=spared[0].verdict.outcome,
                reason=printable(spared[0].verdict.reason[:200]),
            ),
        )
    if outside := len(put.difference(draw.slots)):
        add_notices(
            response,
            msg(
                "Outside the random sample: {outside:,} of the labels. `assay audit` uses them, but they correct a "
                "model's score only if all of its answers are labelled.",
                outside=outside,
            ),
        )
    return response, max(accepted, default=None)


def _decide(
    connection: Connection,
    run: Run,
    request: pb.PutLabelsRequest,
    by_slot: Mapping[int, labels.Given],
    indexes: Mapping[int, int],
    response: pb.PutLabelsResponse,
) -> list[Accepted]:
    """Makes the overrides, and notes the conflicts.

    A label overrides also where it agrees with the judge, or the response would give the verdict away.
    """
    how, overrides = request.override, request.HasField("override")
    if overrides:
        check_grounds(how.reason, how.author)
        if len(by_slot) > MAX_OVERRIDES:
            raise InputError(
                f"There are {len(by_slot):,} labels to override with. Send at most {MAX_OVERRIDES:,} at a time."
            )
    elif not (by_slot := {s: one for s, one in by_slot.items() if request.labels[indexes[s]].HasField("seen")}):
        return []
    states = revisions.states(connection, run, run.grading_named(how.grading).number, list(by_slot))
    stored, accepted = labels.stored(connection, run.id).by_slot, []
    for slot, (_, label, marked, *_) in by_slot.items():
        sent, state, other = request.labels[indexes[slot]], states.get(slot), stored.get(slot, "")
        old = new = state.verdict if state else Verdict()
        if state and overrides and label:
            (item,) = items.load(connection, run.id, [item_of(slot)]).values()
            new = overridden(old, item, Decision(label, how.reason, how.author, marked, from_label=True))
        elif state and overrides and old.from_label:
            new = judges_verdict(connection, state, how.author)
        signed = old.from_label and old.outcome == other
        sent_before = label == other and (new == old or not signed)
        if sent.HasField("seen") and sent.seen.label != other and not sent_before:
            author = labels.authors(connection, run.id, [slot]).get(slot, "")
            verdict = old if signed else Verdict(outcome=other, decided_by=DecidedBy.PERSON, author=author)
            response.conflicts.add(index=indexes[slot], seen=Seen(label=other), verdict=verdict)
        elif state and overrides:
            reasoned = old.decided_by == DecidedBy.PERSON and not old.from_label
            if not reasoned or (sent.seen.revision == state.revision and label):
                accepted.append(add_override(connection, state, new))
            elif _finding(new) != _finding(old):
                seen = Seen(revision=state.revision, label=label)
                response.conflicts.append(Conflict(index=indexes[slot], seen=seen, verdict=old, label_stored=True))
                continue
            response.overridden += bool(label)
    return accepted


def _finding(verdict: Verdict) -> tuple[str, list[bool]]:
    return verdict.outcome, [check.passed for check in verdict.checks]


def _resolve(
    connection: Connection, run: Run, given: Sequence[pb.Label], *, overrides: bool
) -> tuple[dict[int, labels.Given], dict[int, int], int]:
    """Each answer's label and its index among those given, and how many labels rest on an earlier version."""
    names = AnswerNames(connection, run)
    replied = replies.answered_among(connection, run.id, _slots_named(names, given))
    by_slot: dict[int, labels.Given] = {}
    places: dict[int, str] = {}
    indexes: dict[int, int] = {}
    outdated = 0
    for number, label in enumerate(given, 1):
        place = printable(label.place[-300:]) or msg("label {number}", number=number)
        try:
            slot, version = names.find(label)
            if label.label and label.label not in LABELS:
                raise InputError(f"the label is {quoted(label.label)}. Write correct, incorrect or not_attempted.")
            if slot not in replied:
                raise InputError(msg("the run has no reply for this item, model and repeat. Remove the row."))
            if version != names.item_version(slot):
                outdated += 1
                continue
            one = labels.Given(version, label.label)
            if label.HasField("met"):
                (item,) = items.load(connection, run.id, [item_of(slot)]).values()
                marked = by_criterion(item, label.met.numbers, label.label)
                one = labels.Given(version, marked.outcome, marked)
            elif overrides and label.label == Outcome.INCORRECT and traits_of(names.item_type(slot)).has_criteria:
                raise InputError('"incorrect" does not say what the reply earns. Give the criteria that are "met".')
            if by_slot.setdefault(slot, one) != one:
                raise InputError(f"the same answer has another label at {places[slot]}. Keep one.")
            places[slot], indexes[slot] = place, number - 1
        except InputError as error:
            raise InputError(msg("{place}: {cause} No label was stored.", place=place, cause=str(error))) from None
    return by_slot, indexes, outdated


def _slots_named(names: AnswerNames, given: Sequence[pb.Label]) -> Iterator[int]:
    """Up to the first label that names none, which `_resolve` reports in its turn."""
    with suppress(InputError):
        yield from (names.find(label)[0] for label in given)
