"""A person's review of an item's key. A corrected key is a new version of the item, with new verdicts."""

from collections.abc import Sequence
from copy import copy

from sqlalchemy import Connection

from assay.domain.items import reference_text
from assay.domain.names import check_name
from assay.domain.text import quoted
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.errors import InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.messages.wire import add_notices
from assay.prompts import prompt_for
from assay.store import items, notices, outbox, overrides, scores
from assay.store.runs import Grading, Run
from assay.v1.domain_pb2 import Item, KeyReview, Verdict
from assay.v1.item_health_pb2 import ReviewKeyRequest, ReviewKeyResponse
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.item_health.entries import seen_of
from assay_analytics.control.rekeying import by_new_key
from assay_analytics.store import audited, labels, revisions, run_writes, summaries

MAX_REASON = 1900


def review_key(connection: Connection, run: Run, request: ReviewKeyRequest) -> ReviewKeyResponse:
    """The run must be locked, but for a dry run."""
    number = revisions.item_number(connection, run, request.item_id)
    old = items.load(connection, run.id, [number])[number]
    new, grading = _reviewed(run, old, request), run.grading_named(request.grading).number
    response = ReviewKeyResponse(unchanged=new == old)
    if new != old and request.HasField("seen") and request.seen.key != seen_of(old).key:
        response.conflict.seen.CopyFrom(seen_of(old))
        return _describing(old, response)
    stores, corrects = new != old and not request.dry_run, new.references != old.references
    if stores:
        # Keeps the scorer from storing a verdict between our reading and our writing.
        outbox.lock(connection, run.id)
    slots = revisions.slots_of_item(connection, run, number)
    states = [revisions.states(connection, run, one.number, slots) for one in run.gradings]
    if corrects:
        judged = [_judged(connection, run, one, list(states[one.number]), old, new) for one in run.gradings]
        for verdict in (verdict for one in judged for verdict in one.values()):
            verdict.revised_by = request.author
        grounds = overrides.grounds_in(new)
        revived = [overrides.on_grounds(connection, run.id, one.number, slots, grounds) for one in run.gradings]
        _count(response, states[grading], judged[grading] | revived[grading])
        decided = {slot for slot, state in states[grading].items() if state.verdict.decided_by == DecidedBy.PERSON}
        response.lapsed = len(decided | labels.stored(connection, run.id).by_slot.keys() & slots)
        if others := summaries.sharing_key(connection, run.id, number):
            add_notices(
                response,
                msg(
                    "Change this key in the suite's other runs too: {runs}. Until then, its board leaves out either "
                    "them or this run.",
                    runs=listed(others),
                ),
            )
        if stores:
            items.put(connection, run.id, [(number, new)])
            labels.follow_key(connection, run.id, slots, overrides.grounds_in(old), grounds)
            _store(connection, run, states, judged, revived)
    else:
        response.confirmed = len(states[grading])
        if stores:
            items.amend(connection, run.id, number, new)
    if stores:
        run_writes.note_key_change(connection, run.id)
    return _describing(new if stores else old, response)


def _judged(
    connection: Connection, run: Run, grading: Grading, slots: Sequence[int], old: Item, new: Item
) -> dict[int, Verdict]:
    """The judge's verdicts under the new key."""
    own = audited.judges_own(connection, run.id, grading.number, slots)
    # The judge may have spoken under both keys.
    for slot, verdict in scores.history_among(connection, run.id, grading.number, slots):
        if verdict.HasField("earlier") and set(verdict.earlier.references) == set(new.references):
            own[slot] = verdict
    return {slot: by_new_key(own[slot], old, new.references, grading.judge) for slot in slots if slot in own}


def _reviewed(run: Run, item: Item, request: ReviewKeyRequest) -> Item:
    """The item as the request would leave it."""
    new, key = copy(item), _key(item, request.key.strip())
    original = item.key_review.original if item.HasField("key_review") else item.references
    if not request.dry_run and (request.author or not request.undo):
        check_name(msg("an author"), request.author)
    if request.undo:
        if key:
            raise InputError(msg("Undoing a review takes no key. Give one of the two."))
        new.references[:] = original
        new.ClearField("key_review")
        return new
    if len(request.reason) > MAX_REASON:
        raise InputError(
            msg(
                "The reason has {count:,} characters. Give at most {max_reason:,}.",
                count=len(request.reason),
                max_reason=MAX_REASON,
            )
        )
    new.references[:] = [key] if key else item.references
    new.key_review.CopyFrom(KeyReview(original=original, author=request.author, reason=request.reason))
    if run.endpoints and prompt_for(item, run.prompts) != prompt_for(new, run.prompts):
        raise InputError(
            msg(
                "The key {key} changes how many answers the prompt of the item {id} asks for, so its replies do not "
                "fit it. Correct the file, and run it under another --name.",
                key=key,
                id=quoted(item.id),
            )
        )
    return new


def _key(item: Item, given: str) -> str:
    """As a verdict's `extracted` has it."""
    kind = traits_of(item.type)
    if not kind.closed:
        raise InputError(
            msg("The item {id} is neither choice nor true/false. Override its answers singly.", id=quoted(item.id))
        )
    if item.HasField("withheld_key"):
        raise InputError(msg("The key is not public."))
    if (key := given and kind.key_named(item, given)) is None:
        raise InputError(
            msg(
                "The item {id} cannot have the key {given}. Choose from {choices}.",
                id=quoted(item.id),
                given=quoted(given),
                choices=quoted(", ".join(kind.choices(item))),
            )
        )
    return key


def _count(response: ReviewKeyResponse, before: dict[int, revisions.State], after: dict[int, Verdict]) -> None:
    for slot in before.keys() & after.keys():
        outcome = after[slot].outcome
        if outcome == before[slot].verdict.outcome:
            response.confirmed += 1
        elif outcome == Outcome.CORRECT:
            response.to_correct += 1
        elif outcome in (Outcome.UNDECIDED, Outcome.JUDGE_FAILED):
            response.unread += 1
        else:
            response.to_incorrect += 1


def _store(
    connection: Connection,
    run: Run,
    states: Sequence[dict[int, revisions.State]],
    *rounds: Sequence[dict[int, Verdict]],
) -> None:
    """Withdraw each grading's scores, and store each round of its verdicts on the item's next version."""
    notices.withdraw_stale(connection, run.id)
    appended = []
    for grading, by_slot in enumerate(states):
        for slot, state in by_slot.items():
            verdicts = [one[grading][slot] for one in rounds if slot in one[grading]]
            for revision, verdict in enumerate(verdicts, state.stored + 1):
                event = state.revised(verdict)
                event.basis.item_version += 1
                appended.append((revision, event))
    position = outbox.lock(connection, run.id)
    scores.append(connection, position.stored + 1, appended)
    outbox.advance(connection, run.id, position._replace(stored=position.stored + len(appended)))


def _describing(item: Item, response: ReviewKeyResponse) -> ReviewKeyResponse:
    review = item.key_review if item.HasField("key_review") else None
    response.MergeFrom(ReviewKeyResponse(reference=reference_text(item), key_review=review, seen=seen_of(item)))
    return response
