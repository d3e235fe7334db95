"""What grading has in common for items whose answer is one of a known few."""

from assay.domain.vocabulary import DecidedBy, Outcome, Policy
from assay.messages import msg
from assay.v1.domain_pb2 import Verdict
from assay_judge import lexical, rules
from assay_judge.case import Case
from assay_judge.graders.base import Grader


class ClosedGrader(Grader):
    def by_rule(self, case: Case, policy: str) -> Verdict | None:
        if case.extracted is not None:
            return rules.against_the_key(case, case.extracted in case.item.references)
        if case.cut_off and case.answer is None:
            return rules.truncated(case)
        return None if policy == Policy.PAPER else rules.by_yes_or_no(case) or rules.declined(case)

    def by_words(self, case: Case) -> Verdict:
        return (
            lexical.too_long(case)
            or (lexical.unclear(case) if self.is_unclear(case) else None)
            or case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.LEXICAL, msg("The reply commits to no answer."))
        )

    def is_unclear(self, case: Case) -> bool:
        """Whether the reply may give an answer that rules could not read."""
        return case.answer is not None and not case.answer.sure
