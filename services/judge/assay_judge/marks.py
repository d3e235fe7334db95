"""What a verdict says beside its outcome, whoever decided it: the format, and a reasoning item's marks."""

import re

from assay.domain.marks import mark_final
from assay.domain.vocabulary import ItemType
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.tools.grading import format_ok

_ANSWER_LINE = re.compile(r"^[ \t*_#]{0,8}+(?:answer|答案)[ *_]{0,4}+[:：][ \t*_]*+\S", re.IGNORECASE | re.MULTILINE)


def marked(verdict: Verdict, case: Case, event: ReplyCollected) -> Verdict:
    if event.reply.failed:
        return verdict
    if case.item.type == ItemType.TOOL_CALL:
        if event.prompted or event.imported:
            verdict.format_ok = format_ok(case)
    elif event.prompted:
        verdict.format_ok = _ANSWER_LINE.search(case.text) is not None
    if case.item.type == ItemType.REASONING:
        mark_final(verdict)
    return verdict
