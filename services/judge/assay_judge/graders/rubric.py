"""A rubric is marked by a judging model alone. Even a reply that declines may be what a criterion asks for."""

from assay.domain.vocabulary import Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Judge, Reply, Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.extraction.cut import as_written
from assay_judge.graders.base import Grader


class RubricGrader(Grader):
    def whole_text(self, item: Item, reply: Reply) -> tuple[str, bool]:
        return as_written(reply.text, item.question, cut_off=reply.cut_off)

    def undecided(self, case: Case) -> Verdict:
        return case.verdict(Outcome.UNDECIDED, None, msg("Only a model can mark a rubric. Judge it with one."))

    def shown_to_judge(self, case: Case, judge: Judge) -> dict[str, object]:
        item = case.item
        keys = {"reference_answers": item.references[:], "worked_solution": item.solution}
        return {"question": item.question} | {name: key for name, key in keys.items() if key}

    def format_ok(self, case: Case, event: ReplyCollected) -> None:
        return None


GRADER = RubricGrader
