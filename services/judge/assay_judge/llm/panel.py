"""Makes one verdict of a panel's votes, and of a model's process mark and what rules have settled."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from statistics import median_low

from assay.domain.ids import model_key
from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.kinds.rubric import Rubric
from assay.messages import msg
from assay.messages.wire import restored
from assay.models.config import DEFAULT_CONCURRENCY
from assay.models.fair_queue import FairSemaphore
from assay.models.faults import Unfunded, Withdrawn
from assay.v1.domain_pb2 import Endpoint, Verdict
from assay_judge.case import Case
from assay_judge.llm.verdict_parser import ON_A_CRITERION


class Sittings:
    """Bounds the open cases of those that take several calls: a panel's, and a rubric's.

    Votes are stored only as a whole verdict. Without a bound, the others would be paid for a whole run while one member
    is slow or being retried, and be paid again after a restart.
    """

    def __init__(self) -> None:
        self._open: dict[tuple[tuple[str, int], ...], FairSemaphore] = defaultdict(FairSemaphore)

    def of(self, members: Sequence[Endpoint], wanted: Callable[[], bool]) -> AbstractAsyncContextManager[None]:
        panel = tuple((model_key(one), one.concurrency or DEFAULT_CONCURRENCY) for one in members)
        return self._open[panel].one_of(max(concurrency for *_, concurrency in panel), wanted)


async def all_votes(ballots: Iterable[Awaitable[Verdict]]) -> list[Verdict]:
    """A member that is down pauses the grading, but only once the others' calls, already paid for, have ended."""
    results = await asyncio.gather(*ballots, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if errors:
        raise min(errors, key=lambda error: (isinstance(error, Withdrawn), not isinstance(error, Unfunded)))
    return [result for result in results if isinstance(result, Verdict)]


def by_votes(case: Case, votes: Mapping[str, Verdict], sure: Verdict | None) -> Verdict:
    """`votes` is by member. `sure` is a verdict on the final answer, which leaves them only the process to mark."""
    cast = [vote for vote in votes.values() if vote.outcome in LABELS]
    if sure is None:
        verdict = _majority(case, votes)
    elif len(cast) > len(votes) / 2 or all(vote.outcome != Outcome.JUDGE_FAILED for vote in votes.values()):
        verdict = sure
    else:
        # Failed, and not merely without a mark: that way it is counted, and tried again.
        verdict = case.verdict(
            Outcome.JUDGE_FAILED,
            None,
            msg("No process mark. {cause}", cause=_first_reason(votes, Outcome.JUDGE_FAILED)),
        )
    marks = [vote.marks for vote in cast if vote.marks.HasField("process")]
    if marks and len(marks) > len(votes) / 2 and verdict.outcome != Outcome.JUDGE_FAILED:
        process = median_low(mark.process for mark in marks)
        verdict.marks.CopyFrom(next(mark for mark in marks if mark.process == process))
    return add_up_calls(verdict, list(votes.values()))


def add_up_calls(verdict: Verdict, votes: Sequence[Verdict]) -> Verdict:
    verdict.judge_calls = sum(vote.judge_calls for vote in votes)
    verdict.judge_tokens = sum(vote.judge_tokens for vote in votes)
    # A sum that lacks some member's share would pass for the whole.
    paid = [vote for vote in votes if vote.judge_calls]
    if paid and all(vote.HasField("judge_cost") for vote in paid):
        verdict.judge_cost = sum(vote.judge_cost for vote in paid)
    return verdict


def _majority(case: Case, votes: Mapping[str, Verdict]) -> Verdict:
    """More than half of all members, those that failed included, must agree."""
    tally = Counter(vote.outcome for vote in votes.values())
    failed = tally.pop(Outcome.JUDGE_FAILED, 0)
    blocked = tally.pop(Outcome.UNDECIDED, 0)
    outcome, most = next(iter(tally.most_common(1)), ("", 0))
    if most > len(votes) / 2:
        reason = _first_reason(votes, outcome)
        return case.verdict(Outcome(outcome), DecidedBy.LLM, _with_votes(case, reason, votes))
    if most + failed > len(votes) / 2:
        return case.verdict(
            Outcome.JUDGE_FAILED, None, _with_votes(case, _first_reason(votes, Outcome.JUDGE_FAILED), votes)
        )
    if blocked == len(votes):
        return case.verdict(Outcome.UNDECIDED, None, next(iter(votes.values())).reason)
    return case.verdict(Outcome.UNDECIDED, None, _with_votes(case, msg("The panel has no majority."), votes))


def _first_reason(votes: Mapping[str, Verdict], outcome: str) -> str:
    return next(restored(vote.reason, vote.translatable) for vote in votes.values() if vote.outcome == outcome)


def _with_votes(case: Case, reason: str, votes: Mapping[str, Verdict]) -> str:
    words = ON_A_CRITERION if case.item.type == Rubric.name else {}
    cast = ", ".join(f"{name} {words.get(vote.outcome, vote.outcome)}" for name, vote in votes.items())
    return msg("{reason} Votes: {votes}.", reason=reason, votes=cast) if len(votes) > 1 else reason
