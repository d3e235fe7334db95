"""A grader for each kind of item. A built-in kind's grader is the `GRADER` of the module that has the kind's name."""

from functools import cache
from importlib import import_module

from assay.domain.completions import ToolCall, with_calls
from assay.domain.conversations import exchange
from assay.domain.vocabulary import ItemType
from assay.kinds import BUILT_IN, kind_named
from assay.v1.domain_pb2 import Item, Reply
from assay_judge.case import Case
from assay_judge.extraction.answer import extract
from assay_judge.extraction.confidence import extract_confidence
from assay_judge.graders.base import Grader
from assay_judge.graders.plugin import PluginGrader
from assay_judge.text.tracing import Traced, part
from assay_judge.tools.finding import read_calls


@cache
def grader_for(item_type: str) -> Grader:
    grader: type[Grader] = import_module(f"{__name__}.{item_type}").GRADER if item_type in BUILT_IN else PluginGrader
    return grader(kind_named(item_type))


def read_case(item: Item, reply: Reply, *, native_tools: bool = False) -> Case:
    """Find the answer and the confidence."""
    text = Traced(reply.text)
    if native_tools and reply.tool_calls and item.type == ItemType.TOOL_CALL:
        # A program would run these calls, whatever the words beside them say.
        calls = with_calls("", [ToolCall(call.name, call.arguments) for call in reply.tool_calls])
        calls = part(text, len(text) - len(calls)) if text.endswith(calls) else calls
        return Case(item, calls, reply.cut_off, conversation=exchange(item, reply))
    grader = grader_for(item.type)
    if (whole := grader.whole_text(item, reply)) is not None:
        stated = reply.confidence if reply.HasField("confidence") else None
        return Case(item, *whole, confidence=stated, conversation=exchange(item, reply))
    reader = grader.reader(item)
    found = extract(text, item.question, reader, cut_off=reply.cut_off, thought=bool(reply.reasoning))
    # A tool may have an argument named confidence.
    words = read_calls(str(found.text), [], item.question).prose if item.type == ItemType.TOOL_CALL else found.text
    confidence = reply.confidence if reply.HasField("confidence") else extract_confidence(words)
    run_on = found.text and reply.text.partition(found.text)[2]
    return Case(item, found.text, found.cut_off, found.answer, confidence, run_on, exchange(item, reply))
