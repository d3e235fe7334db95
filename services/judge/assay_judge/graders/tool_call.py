"""Grades calls to tools."""

from assay.domain.tool_calls import NO_CALL
from assay.domain.vocabulary import Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Judge, Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.graders.base import Grader
from assay_judge.tools.grading import by_call, format_ok, open_reference

_NO_CALL = "No tool fits. A reply that makes no call is correct, and one that makes any call is incorrect."
_ANY_CALL = "Any call is correct, whatever its tool and arguments."


class ToolCallGrader(Grader):
    def reader(self, item: Item) -> None:
        return None

    def by_rule(self, case: Case, policy: str) -> Verdict | None:
        return by_call(case)

    def undecided(self, case: Case) -> Verdict:
        return case.verdict(Outcome.UNDECIDED, None, msg("Rules cannot settle the call. Judge it with a model."))

    def shown_to_judge(self, case: Case, judge: Judge) -> dict[str, object]:
        shown = super().shown_to_judge(case, judge)
        if wanted := open_reference(case.item):
            shown["references"] = [_NO_CALL if wanted == NO_CALL else _ANY_CALL]
        return shown | ({"tools": tools} if (tools := case.item.tags.get("tools")) else {})

    def format_ok(self, case: Case, event: ReplyCollected) -> bool | None:
        if open_reference(case.item) == NO_CALL:
            return None
        if event.native_tools:
            return bool(event.reply.tool_calls) and format_ok(case)
        return format_ok(case) if event.prompted or event.imported else None


GRADER = ToolCallGrader
