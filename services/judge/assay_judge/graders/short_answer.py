"""Grades short answers."""

from assay.domain.vocabulary import Policy
from assay.v1.domain_pb2 import Judge
from assay_judge.case import Case
from assay_judge.graders.free_text import FreeTextGrader


class ShortAnswerGrader(FreeTextGrader):
    in_prose = True

    def question_and_key(self, case: Case, judge: Judge) -> dict[str, object]:
        if judge.policy == Policy.PAPER:  # CREA-Eval's judge is not shown the question.
            return {"references": case.item.references[:]}
        return super().question_and_key(case, judge)


GRADER = ShortAnswerGrader
