"""Checks a person's verdict or undo, and hands it to the scorer."""

from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import item_of
from assay.domain.marks import mark_final
from assay.domain.names import check_name
from assay.domain.scores import score_of
from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.errors import ConflictError, InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.store import items, overrides
from assay.v1.domain_pb2 import Conflict, Item, ReplyCheck, Seen, Verdict
from assay.v1.runs_pb2 import OverrideVerdictRequest, OverrideVerdictResponse
from assay_analytics.control.criteria import by_criterion
from assay_analytics.store import audited, labels, revisions, run_writes
from assay_analytics.store.revisions import State

MAX_REASON = 2000


class Decision(NamedTuple):
    outcome: str
    reason: str
    author: str
    marked: Verdict | None = None
    """From `by_criterion`."""
    from_label: bool = False


class Accepted(NamedTuple):
    """What the scorer must have taken before a report shows the decision."""

    run_id: int
    number: int


def store_override(
    connection: Connection, team: str, request: OverrideVerdictRequest
) -> tuple[OverrideVerdictResponse, Accepted | None]:
    _check(request)
    name = request.answer
    run = run_writes.lock(connection, team, name.run)
    grading = run.grading_named(name.grading)
    slot = revisions.find_slot(connection, run, name.model, name.item_id, name.repeat)
    repeat = msg(", repeat {repeat},", repeat=name.repeat) if name.repeat else ""
    answer = msg('The answer of "{model}" to item "{item}"{repeat}', model=name.model, item=name.item_id, repeat=repeat)
    if (state := revisions.states(connection, run, grading.number, [slot]).get(slot)) is None:
        raise ConflictError(
            msg(
                '{answer} has no verdict in the grading "{grading}", so there is none to override.',
                answer=answer,
                grading=grading.name,
            )
        )
    if state.verdict.outcome == Outcome.GENERATION_FAILED:
        raise ConflictError(
            msg("{answer} has no reply to judge, since the call failed. Run it again first.", answer=answer)
        )
    if request.undo:
        verdict = judges_verdict(connection, state, request.author)
    else:
        (item,) = items.load(connection, run.id, [item_of(slot)]).values()
        try:
            marked = by_criterion(item, request.met.numbers, request.outcome) if request.HasField("met") else None
        except InputError as error:
            raise InputError(msg("{answer}: {cause}", answer=answer, cause=str(error))) from None
        decision = Decision(marked.outcome if marked else request.outcome, request.reason, request.author, marked)
        verdict = overridden(state.verdict, item, decision)
    old, revision, conflict = state.verdict, state.revision, None
    if verdict == old:
        history = [Verdict.FromString(row.body) for row in revisions.history(connection, run.id, grading.number, slot)]
        old = [*history[: state.stored], *state.waiting][-2:][0]
    elif request.HasField("seen") and request.seen.revision != revision:
        verdict, conflict = old, Conflict(seen=Seen(revision=revision), verdict=old)
    else:
        revision += 1
        label = labels.stored(connection, run.id).by_slot.get(slot) if request.undo and old.from_label else None
        if label == old.outcome:
            labels.put(connection, run.id, {slot: labels.Given(state.event.basis.item_version, "")})
    response = OverrideVerdictResponse(
        replaced_outcome=old.outcome,
        outcome=verdict.outcome,
        score=score_of(verdict) or 0.0,
        revision=revision,
        unchanged=revision == state.revision and not conflict,
        conflict=conflict,
    )
    return response, None if conflict else add_override(connection, state, verdict)


def add_override(connection: Connection, state: State, verdict: Verdict) -> Accepted:
    """It adds nothing if that very verdict stands, as when a request is sent again. The run must be locked."""
    run_id = state.event.answer.run_id
    if verdict != state.verdict:
        return Accepted(run_id, run_writes.add_override(connection, state.revised(verdict)))
    return Accepted(run_id, overrides.last(connection, run_id) if state.waiting else 0)


def judges_verdict(connection: Connection, state: State, author: str) -> Verdict:
    """What stands once `author` has undone the override."""
    if state.verdict.decided_by != DecidedBy.PERSON:
        return state.verdict
    answer, grading = state.event.answer, state.event.basis.grading
    if (own := audited.judges_own(connection, answer.run_id, grading, [answer.slot]).get(answer.slot)) is None:
        return state.verdict
    own.revised_by = author
    return own


def _check(request: OverrideVerdictRequest) -> None:
    if request.undo:
        if request.outcome or request.HasField("met"):
            raise InputError(msg("Undoing an override takes no outcome. Give one of the two."))
        if request.author:
            check_name(msg("an author"), request.author)
        return
    if request.outcome not in LABELS and (request.outcome or not request.HasField("met")):
        raise InputError(
            msg(
                'An override cannot give the outcome "{outcome}". Use {labels}.',
                outcome=request.outcome[:40],
                labels=", ".join(LABELS),
            )
        )
    check_grounds(request.reason, request.author)


def check_grounds(reason: str, author: str) -> None:
    if not reason.strip() or len(reason) > MAX_REASON:
        raise InputError(msg("An override needs a reason of 1 to {max_reason} characters.", max_reason=MAX_REASON))
    check_name(msg("an author"), author)


def overridden(old: Verdict, item: Item, decision: Decision) -> Verdict:
    """What was read from the reply stays. What the judge decided and spent does not."""
    verdict = Verdict()
    verdict.CopyFrom(old)
    for field in (
        "score",
        "checks",
        "judge_calls",
        "judge_tokens",
        "judge_cost",
        "translatable",
        "earlier",
        "revised_by",
    ):
        verdict.ClearField(field)
    verdict.outcome, verdict.reason = decision.outcome, decision.reason
    verdict.decided_by, verdict.author, verdict.from_label = DecidedBy.PERSON, decision.author, decision.from_label
    verdict.MergeFrom(decision.marked or _implied(old, item, decision.outcome))
    if traits_of(item.type).has_marks:
        mark_final(verdict)
    return verdict


def _implied(old: Verdict, item: Item, outcome: str) -> Verdict:
    """The checks that go with a plain outcome, which earns all or nothing."""
    kind = traits_of(item.type)
    checks = kind.checks(item)
    if outcome == Outcome.NOT_ATTEMPTED:
        return Verdict()
    if kind.has_criteria:
        earning = [number for number, check in enumerate(checks, 1) if check.points > 0]
        return by_criterion(item, earning if outcome == Outcome.CORRECT else [])
    if outcome == Outcome.CORRECT:
        return Verdict(checks=[ReplyCheck(name=check.name, passed=True) for check in checks])
    # What a program found to fail still does. If it found nothing, the fault is in none of its checks.
    if all(check.passed for check in old.checks):
        return Verdict()
    return Verdict(checks=old.checks, translatable=old.translatable)
