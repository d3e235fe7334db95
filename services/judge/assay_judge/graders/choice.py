"""Grades lettered options and labels."""

from assay.kinds.choice import is_multiple_select
from assay.v1.domain_pb2 import Item, Judge
from assay_judge.case import Case
from assay_judge.extraction.choice import Choice
from assay_judge.extraction.labels import reader_of_labels
from assay_judge.extraction.reader import Reader
from assay_judge.graders.closed import ClosedGrader


class ChoiceGrader(ClosedGrader):
    def reader(self, item: Item) -> Reader:
        if item.labels:
            return reader_of_labels(item.labels, item.question)
        return Choice(_options(item), item.question, multiple=is_multiple_select(item))

    def is_unclear(self, case: Case) -> bool:
        return super().is_unclear(case) or any(label.lower() in case.text.lower() for label in case.item.labels)

    def shown_to_judge(self, case: Case, judge: Judge) -> dict[str, object]:
        item = case.item
        offered: dict[str, object] = (
            {"possible_answers": item.labels[:]} if item.labels else {"options": _options(item)}
        )
        return {"question": item.question, **offered, "references": item.references[:]}


def _options(item: Item) -> dict[str, str]:
    return {option.label: option.text for option in item.options[:]}


GRADER = ChoiceGrader
