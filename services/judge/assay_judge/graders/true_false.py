"""Grades true and false."""

from assay.v1.domain_pb2 import Item
from assay_judge.case import Case
from assay_judge.extraction.reader import Reader
from assay_judge.extraction.truth import Truth
from assay_judge.graders.closed import ClosedGrader

# A shorter reply that says both true and false has not changed its mind for a reason.
_ROOM_FOR_A_REASON = 100


class TrueFalseGrader(ClosedGrader):
    def reader(self, item: Item) -> Reader:
        return Truth(item.question)

    def is_unclear(self, case: Case) -> bool:
        says_both = case.answer and case.answer.rivals and len(case.text) < _ROOM_FOR_A_REASON
        return super().is_unclear(case) and not says_both


GRADER = TrueFalseGrader
