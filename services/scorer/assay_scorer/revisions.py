"""Stores verdicts, so that a repeated or late one changes nothing."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.store import notices, outbox, overrides, scores, spending, tables
from assay.store.database import execute
from assay.store.scores import Score
from assay.store.spending import Account, Charge, Payee, charge_of
from assay.v1.work_pb2 import VerdictReached

# For a judge without prices or usage: its instructions with the item, and its opinion. Both err on the high side.
ASSUMED_PROMPT_TOKENS, ASSUMED_COMPLETION_TOKENS = 1000, 200
_FREE = Charge()


def replaces(new: Score, old: Score, *, overriding: bool = False) -> bool:
    new_basis, old_basis = (new.item_version, new.reply_version), (old.item_version, old.reply_version)
    if new_basis != old_basis:
        return new_basis > old_basis
    if overriding or new.decided_by == DecidedBy.PERSON or old.epoch == scores.UNJUDGED:
        return True
    return old.outcome == Outcome.JUDGE_FAILED and (new.outcome != old.outcome or new.epoch > old.epoch)


def store_verdicts(
    connection: Connection, run_id: int, grading: int, events: Sequence[VerdictReached], *, overriding: bool = False
) -> int:
    """Return how many became a new revision. With `overriding`, a judge's verdict is one that a person restores."""
    if (position := outbox.lock_unless_gone(connection, run_id)) is None:
        return 0
    current = scores.load(connection, run_id, grading, [event.answer.slot for event in events])
    revisions, corrected, charges = [], [], defaultdict(list)
    for event in events:
        answer = event.answer
        old = current.get(answer.slot)
        revision = old.revision + 1 if old else 1
        if old is None or replaces(_score(revision, event), old, overriding=overriding):
            judged = not overriding and event.verdict.decided_by != DecidedBy.PERSON
            if judged:
                charges[answer.shadow].append((Account(Payee.JUDGE.value, grading, answer.item_type), _charge(event)))
            overruled = judged and old and old.decided_by == DecidedBy.PERSON
            # A new theme or tag has the reply judged again, and is no reason to drop a person's verdict.
            if overruled and (verdict := overrides.standing(connection, run_id, grading, answer.slot)):
                event = VerdictReached(
                    answer=answer, basis=event.basis, verdict=verdict, reply_length=event.reply_length
                )
            if old and old.item_version != event.basis.item_version:
                corrected.append((grading, answer.slot, old.revision))
            current[answer.slot] = _score(revision, event)
            revisions.append((revision, event))
    if corrected:
        # The new revision may have another theme, and so never reach those who hold the old one.
        position = notices.withdraw(connection, run_id, corrected)
    if revisions:
        scores.append(connection, position.stored + 1, revisions)
        for shadow, some in charges.items():
            spending.add(connection, spending.Table.SCORER, run_id, some, shadow)
        outbox.advance(connection, run_id, position._replace(stored=position.stored + len(revisions)))
    return len(revisions)


def store_overrides(connection: Connection, run_id: int) -> None:
    if outbox.lock_unless_gone(connection, run_id) is None:
        return
    for event in _take_overrides(connection, run_id):
        store_verdicts(connection, run_id, event.basis.grading, [event], overriding=True)


def _charge(event: VerdictReached) -> Charge:
    verdict = event.verdict
    if event.HasField("usage"):
        return charge_of(Payee.JUDGE, event.usage, answered=True)
    if verdict.HasField("judge_cost"):
        return Charge(paid=int(verdict.judge_cost > 0), cost=verdict.judge_cost)
    if not (calls := verdict.judge_calls):
        return _FREE
    if verdict.judge_tokens:
        # They are not told apart, so all count as the dearer kind.
        return Charge(paid=1, estimated=1, completion_tokens=verdict.judge_tokens)
    prompt, completion = ASSUMED_PROMPT_TOKENS + event.reply_length, ASSUMED_COMPLETION_TOKENS
    return Charge(paid=1, estimated=1, prompt_tokens=calls * prompt, completion_tokens=calls * completion)


def _score(revision: int, event: VerdictReached) -> Score:
    basis, verdict = event.basis, event.verdict
    return Score(
        revision, basis.item_version, basis.reply_version, event.answer.epoch, verdict.outcome, verdict.decided_by
    )


def runs_with_overrides(connection: Connection) -> Sequence[int]:
    statement = """SELECT run_id FROM outboxes b WHERE EXISTS (
                     SELECT 1 FROM overrides o WHERE o.run_id = b.run_id AND o.number > b.overrides)"""
    return execute(connection, statement).scalars().all()


def _take_overrides(connection: Connection, run_id: int) -> list[VerdictReached]:
    """The overrides that no scorer has stored yet, in order. The outbox must be locked."""
    statement = "SELECT number, body FROM overrides WHERE run_id = :run AND number > :after ORDER BY number"
    rows = execute(connection, statement, run=run_id, after=overrides.taken(connection, run_id)).all()
    if rows:
        tables.update(connection, "outboxes", {"run_id": run_id}, overrides=rows[-1].number)
    return [VerdictReached.FromString(row.body) for row in rows]
