"""Grades what fills one blank, or each of several."""

from assay.v1.domain_pb2 import Judge
from assay_judge.case import Case
from assay_judge.graders.free_text import FreeTextGrader


class FillBlankGrader(FreeTextGrader):
    def question_and_key(self, case: Case, judge: Judge) -> dict[str, object]:
        item = case.item
        return {"question": item.question, "blanks": [b.references[:] for b in item.blanks] or [item.references[:]]}


GRADER = FillBlankGrader
