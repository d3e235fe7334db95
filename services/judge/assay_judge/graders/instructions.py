"""Grades a reply by its item's instructions. No judge is asked."""

from collections.abc import Callable

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.kinds.instructions import instructions_of
from assay.messages import msg
from assay.models.faults import Withdrawn
from assay.v1.domain_pb2 import Item, Judge, Reply, Verdict
from assay_judge.case import Case
from assay_judge.extraction.cut import as_written
from assay_judge.graders.base import Checkers, Grader


class InstructionsGrader(Grader):
    has_slow_checks = True

    def reader(self, item: Item) -> None:
        return None

    def whole_text(self, item: Item, reply: Reply) -> tuple[str, bool]:
        return as_written(reply.text, item.question, cut_off=reply.cut_off)

    async def check(self, case: Case, judge: Judge, checkers: Checkers, wanted: Callable[[], bool]) -> Verdict:
        async with checkers.instructions.turn.one_of(1):
            if not wanted():
                raise Withdrawn
            answer = await checkers.instructions.ask([case.text, case.cut_off, instructions_of(case.item)])
        if not answer:
            reason = msg("The checks ran out of time. Simplify the item's pattern or schema.")
            return case.verdict(Outcome.UNDECIDED, None, reason)
        found = Verdict.FromString(bytes.fromhex(answer))
        if not (failed := [check.name for check in found.checks if not check.passed]):
            outcome, reason = Outcome.CORRECT, msg("The reply follows every instruction.")
        elif case.cut_off:
            outcome, reason = Outcome.TRUNCATED, msg("The reply was cut off before it followed every instruction.")
        else:
            outcome, reason = Outcome.INCORRECT, msg("The reply does not follow {names}.", names=", ".join(failed))
        verdict = case.verdict(outcome, DecidedBy.RULE, reason)
        verdict.MergeFrom(found)
        return verdict


GRADER = InstructionsGrader
