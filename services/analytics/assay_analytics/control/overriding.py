"""Checks a person's verdict, and hands it to the scorer."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import item_of, model_of
from assay.domain.marks import mark_final
from assay.domain.names import check_name
from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.errors import ConflictError, InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.store import items, overrides, runs
from assay.v1.domain_pb2 import Item, ReplyCheck, Verdict
from assay.v1.runs_pb2 import OverrideVerdictRequest
from assay.v1.work_pb2 import AnswerRef, Basis, VerdictReached
from assay_analytics.control.criteria import by_criterion
from assay_analytics.store import audited, revisions, run_writes

MAX_REASON = 2000


class Decision(NamedTuple):
    outcome: str
    reason: str
    author: str
    marked: Verdict | None = None
    """From `by_criterion`."""


class Accepted(NamedTuple):
    run_id: int
    number: int
    replaced_outcome: str
    verdict: Verdict


def store_override(connection: Connection, team: str, request: OverrideVerdictRequest) -> Accepted:
    if request.outcome not in LABELS and (request.outcome or not request.HasField("met")):
        raise InputError(
            msg(
                'An override cannot give the outcome "{outcome}". Use {labels}.',
                outcome=request.outcome[:40],
                labels=", ".join(LABELS),
            )
        )
    check_grounds(request.reason, request.author)
    name = request.answer
    run = run_writes.lock(connection, team, name.run)
    grading = run.grading_named(name.grading)
    slot = revisions.find_slot(connection, run, name.model, name.item_id, name.repeat)
    repeat = msg(", repeat {repeat},", repeat=name.repeat) if name.repeat else ""
    answer = msg('The answer of "{model}" to item "{item}"{repeat}', model=name.model, item=name.item_id, repeat=repeat)
    old = audited.standing(connection, run.id, grading.number, [slot]).get(slot)
    if old and old.outcome == Outcome.GENERATION_FAILED:
        raise ConflictError(
            msg("{answer} has no reply to judge, since the call failed. Run it again first.", answer=answer)
        )
    marked = None
    if request.HasField("met"):
        (item,) = items.load(connection, run.id, [item_of(slot)]).values()
        try:
            marked = by_criterion(item, request.met.numbers, request.outcome)
        except InputError as error:
            raise InputError(msg("{answer}: {cause}", answer=answer, cause=str(error))) from None
    decision = Decision(marked.outcome if marked else request.outcome, request.reason, request.author, marked)
    accepted = add_override(connection, run, grading, slot, decision)
    if accepted is None:
        raise ConflictError(
            msg(
                '{answer} has no verdict in the grading "{grading}", so there is none to override.',
                answer=answer,
                grading=grading.name,
            )
        )
    return accepted


def latest_verdicts(connection: Connection, run_id: int, grading: int, slots: Sequence[int]) -> dict[int, Verdict]:
    """As they will stand once the scorer has taken every override."""
    # First, so that one that is taken between the two readings is in one of them.
    waiting = overrides.waiting(connection, run_id, grading)
    standing = audited.standing(connection, run_id, grading, slots)
    return {slot: waiting.get(slot, verdict) for slot, verdict in standing.items()}


def add_override(
    connection: Connection, run: runs.Run, grading: runs.Grading, slot: int, decision: Decision
) -> Accepted | None:
    """None if the answer has no verdict on a reply. The run must be locked."""
    score = revisions.current(connection, run.id, grading.number, slot)
    if score is None or (old := Verdict.FromString(score.body)).outcome == Outcome.GENERATION_FAILED:
        return None
    model = run.models[model_of(slot)].name
    (item,) = items.load(connection, run.id, [item_of(slot)]).values()
    event = VerdictReached(
        answer=AnswerRef(run_id=run.id, slot=slot, epoch=run.epoch, run=run.name, model=model),
        basis=Basis(grading=grading.number, item_version=score.item_version, reply_version=score.reply_version),
        verdict=_overridden(old, item, decision),
        reply_length=score.reply_length,
    )
    return Accepted(run.id, run_writes.add_override(connection, event), old.outcome, event.verdict)


def check_grounds(reason: str, author: str) -> None:
    if not reason.strip() or len(reason) > MAX_REASON:
        raise InputError(msg("An override needs a reason of 1 to {max_reason} characters.", max_reason=MAX_REASON))
    check_name(msg("an author"), author)


def _overridden(old: Verdict, item: Item, decision: Decision) -> Verdict:
    """What was read from the reply stays. What the judge decided and spent does not."""
    verdict = Verdict()
    verdict.CopyFrom(old)
    for field in ("score", "checks", "judge_calls", "judge_tokens", "judge_cost", "translatable"):
        verdict.ClearField(field)
    verdict.outcome, verdict.reason = decision.outcome, decision.reason
    verdict.decided_by, verdict.author = DecidedBy.PERSON, decision.author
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
