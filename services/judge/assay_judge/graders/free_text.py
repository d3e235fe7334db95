"""What grading has in common for answers in free text: rules, then symbolic verification, then the semantic filter."""

from collections.abc import Callable

from assay.domain.vocabulary import Policy
from assay.v1.domain_pb2 import Judge, Verdict
from assay_judge import lexical, rules
from assay_judge.case import Case
from assay_judge.graders.base import Checkers, Grader


class FreeTextGrader(Grader):
    has_slow_checks = True
    in_prose = False
    """The answer may be whole sentences, and not only a term or a value."""
    may_be_reworded = True
    """The semantic filter may pass it."""

    def by_rule(self, case: Case, policy: str) -> Verdict | None:
        exact = case.item.match == "exact"
        # Prose can hold a whole answer before the cut, so a judge gets to read that.
        if case.cut_off and case.answer is None and (exact or not self.in_prose):
            return rules.truncated(case)
        if exact:
            return rules.by_exact_match(case)
        if policy == Policy.PAPER:
            return None
        return (
            rules.by_same_text(case)
            or rules.by_yes_or_no(case)
            or rules.declined(case)
            or rules.by_own_distinction(case)
        )

    async def check(self, case: Case, judge: Judge, checkers: Checkers, wanted: Callable[[], bool]) -> Verdict | None:
        if judge.policy == Policy.PAPER:
            return None
        tolerance = judge.tolerance if judge.HasField("tolerance") else None
        verdict = await checkers.symbolic.verdict(case, tolerance, in_prose=self.in_prose)
        if verdict is None and self.may_be_reworded and judge.HasField("semantic"):
            return await checkers.semantic.verdict(case, judge.semantic)
        return verdict

    def by_words(self, case: Case) -> Verdict:
        return lexical.too_long(case) or lexical.by_shared_words(case, in_prose=self.in_prose)

    def shown_to_judge(self, case: Case, judge: Judge) -> dict[str, object]:
        tolerance = {"relative_tolerance_for_numbers": judge.tolerance} if judge.HasField("tolerance") else {}
        return self.question_and_key(case, judge) | tolerance

    def question_and_key(self, case: Case, judge: Judge) -> dict[str, object]:
        return super().shown_to_judge(case, judge)
