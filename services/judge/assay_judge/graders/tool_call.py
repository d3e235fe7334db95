"""Grades calls to tools."""

from assay.domain.vocabulary import Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.graders.base import Grader
from assay_judge.tools.grading import by_call, format_ok


class ToolCallGrader(Grader):
    def reader(self, item: Item) -> None:
        return None

    def by_rule(self, case: Case, policy: str) -> Verdict | None:
        return by_call(case)

    def undecided(self, case: Case) -> Verdict:
        return case.verdict(Outcome.UNDECIDED, None, msg("Rules cannot settle the call. Judge it with a model."))

    def format_ok(self, case: Case, event: ReplyCollected) -> bool | None:
        return format_ok(case) if event.prompted or event.imported else None


GRADER = ToolCallGrader
