"""Marks a rubric, with one call for each criterion.

One call for all would cost less, but a skipped line would shift every answer after it, and one criterion would colour
the next. The criterion comes last in the case, so that a provider's cache pays for most of each further prompt.
"""

from collections.abc import Awaitable, Callable, Sequence

from assay.domain.scores import rubric_result
from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.kinds.rubric import Criterion
from assay.messages import msg
from assay.messages.wire import restored
from assay.v1.domain_pb2 import ReplyCheck, Verdict
from assay_judge.case import Case
from assay_judge.llm.panel import add_up_calls

MAX_REASON = 600
"""A hundred of them travel in one verdict."""


async def by_criteria(case: Case, criteria: Sequence[Criterion], ask: Callable[[str], Awaitable[Verdict]]) -> Verdict:
    """`ask` gives "correct" for a criterion that is met. One that it cannot settle leaves the whole reply unsettled."""
    answers, checks = [], []
    for number, (text, points) in enumerate(criteria, 1):
        answers.append(answer := await ask(text))
        if answer.outcome not in LABELS:
            cause = restored(answer.reason, answer.translatable)
            reason = msg("Criterion {number}: {cause}", number=number, cause=cause)
            return add_up_calls(case.verdict(Outcome(answer.outcome), None, reason), answers)
        passed = (answer.outcome == Outcome.CORRECT) == (points > 0)
        checks.append(ReplyCheck(name=text, points=points, passed=passed, reason=answer.reason[:MAX_REASON]))
    score, outcome = rubric_result(checks, cut_off=case.cut_off)
    reason = msg(
        "The reply passes {passed} of {count} criteria.", passed=sum(c.passed for c in checks), count=len(checks)
    )
    verdict = case.verdict(outcome, DecidedBy.LLM, reason)
    verdict.score = score
    verdict.checks.extend(checks)
    return add_up_calls(verdict, answers)
