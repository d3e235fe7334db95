"""Turns a person's decision on an item's key into overrides of its answers."""

from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import item_of
from assay.domain.items import reference_text
from assay.domain.text import quoted
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.errors import InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.store import items
from assay.store.runs import Run
from assay.v1.domain_pb2 import Item, Verdict
from assay.v1.item_health_pb2 import ReviewKeyRequest, ReviewKeyResponse
from assay_analytics.control.overriding import Accepted, Decision, add_override, check_grounds, latest_verdicts
from assay_analytics.store import audited, revisions

MAX_REASON = 1900
_REVIEWED = "Key reviewed: "
"""Begins the reason, by which a later review tells these overrides from those that a person made singly."""
_CHANGED = "it should be"


class KeyReview(NamedTuple):
    counts: ReviewKeyResponse
    last: Accepted | None


def is_by_another_key(verdict: Verdict) -> bool:
    return verdict.decided_by == DecidedBy.PERSON and verdict.reason.startswith(_REVIEWED + _CHANGED)


def review_key(connection: Connection, run: Run, request: ReviewKeyRequest) -> KeyReview:
    """The run must be locked, but for a dry run."""
    slots = revisions.slots_of_item(connection, run, request.item_id)
    if not slots:
        raise InputError(msg("The item {item_id} has no answers to override.", item_id=quoted(request.item_id)))
    if len(request.reason) > MAX_REASON:
        raise InputError(
            msg(
                "The reason has {count:,} characters. Give at most {max_reason:,}.",
                count=len(request.reason),
                max_reason=MAX_REASON,
            )
        )
    grading = run.grading_named(request.grading)
    (item,) = items.load(connection, run.id, [item_of(slots[0])]).values()
    key = _key(item, request.key)
    finding = f"{_CHANGED} {key}, not {reference_text(item)}" if key else f"{reference_text(item)} stands"
    reason = f"{_REVIEWED}{finding}. {request.reason}".strip()
    if not request.dry_run:
        check_grounds(reason, request.author)
    standing = latest_verdicts(connection, run.id, grading.number, slots)
    judged = audited.judges_own(connection, run.id, grading.number, slots)
    counts, last = ReviewKeyResponse(unread=len(slots) - len(standing)), None
    for slot, verdict in standing.items():
        by_person = verdict.decided_by == DecidedBy.PERSON
        if by_person and not verdict.reason.startswith(_REVIEWED):
            counts.kept += 1
            continue
        outcome = _outcome(judged.get(slot, Verdict()), item, key)
        if outcome is None:
            counts.unread += 1
            continue
        if outcome == verdict.outcome:
            counts.confirmed += 1
        elif outcome == Outcome.CORRECT:
            counts.to_correct += 1
        else:
            counts.to_incorrect += 1
        if not request.dry_run:
            last = add_override(connection, run, grading, slot, Decision(outcome, reason, request.author)) or last
    return KeyReview(counts, last)


def _key(item: Item, given: str) -> str:
    """As a verdict's `extracted` has it. Empty if it is the item's own."""
    kind = traits_of(item.type)
    if not kind.closed:
        raise InputError(
            msg("The item {id} is neither choice nor true/false. Override its answers singly.", id=quoted(item.id))
        )
    if (key := given.strip() and kind.key_named(item, given.strip())) is None:
        choices = quoted(", ".join(kind.choices(item)))
        raise InputError(
            msg(
                "The item {id} cannot have the key {given}. Choose from {choices}.",
                id=quoted(item.id),
                given=quoted(given),
                choices=choices,
            )
        )
    return "" if [key] == list(item.references) else key


def _outcome(judged: Verdict, item: Item, key: str) -> str | None:
    """None where the verdict does not show what the reply chose."""
    if judged.outcome == Outcome.CORRECT:
        # A judge can pass a reply that the rules could not read, or misread.
        chosen = [judged.extracted] if judged.extracted in item.references else list(item.references)
    elif judged.outcome == Outcome.INCORRECT and judged.extracted:
        chosen = [judged.extracted]
    else:
        return None
    if not key:
        return judged.outcome
    return Outcome.CORRECT if key in chosen else Outcome.INCORRECT
