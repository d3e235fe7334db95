"""Grades the result of a worked problem. Its working is marked by a judging model."""

from assay.v1.domain_pb2 import Judge
from assay_judge.case import Case
from assay_judge.graders.free_text import FreeTextGrader


class ReasoningGrader(FreeTextGrader):
    may_be_reworded = False

    def question_and_key(self, case: Case, judge: Judge) -> dict[str, object]:
        solution = {"worked_solution": case.item.solution} if case.item.solution else {}
        return super().question_and_key(case, judge) | solution


GRADER = ReasoningGrader
