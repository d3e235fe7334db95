"""BFCL's rule: a reply makes calls only if it is nothing else."""

import ast
import warnings
from contextlib import suppress

from assay.domain.json_values import RowError, parse_json
from assay.domain.tool_calls import NO_CALL, Call, calls_in
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.extraction.cut import as_written
from assay_judge.extraction.reader import Answer
from assay_judge.published.rules import not_passed
from assay_judge.rules import truncated, without_an_answer
from assay_judge.text.tracing import Traced, places_of, stripped, without_prefix
from assay_judge.tools.bfcl import match_as_bfcl
from assay_judge.tools.finding import read_calls
from assay_judge.tools.grading import as_json, open_reference
from assay_judge.tools.literals import literal_of
from assay_judge.tools.matching import Likeness, widest

_MAX_PYTHON = 100_000


def by_bfcl(case: Case, event: ReplyCollected) -> Verdict:
    item, reply = case.item, event.reply
    if not (event.native_tools and reply.tool_calls):
        text, cut_off = as_written(Traced(reply.text), item.question, cut_off=reply.cut_off)
        case = Case(item, text, cut_off, confidence=case.confidence)
    expected = open_reference(item)
    silence_is_right = expected == NO_CALL and not (reply.refused or case.cut_off)
    if not silence_is_right and (verdict := without_an_answer(case, reply)) is not None:
        return verdict
    # The publisher asks for Python. Assay asks for JSON, and so must not hold a block's label of it against a model.
    written = stripped(without_prefix(stripped(case.traced), "```json"), "`\n ")
    # Where tools are offered through the API, a call that is only written out is none.
    calls = _decoded(str(written)) if reply.tool_calls or not event.native_tools else []
    if not calls:
        if expected == NO_CALL:
            return case.verdict(Outcome.CORRECT, DecidedBy.RULE, msg("The reply makes no call."))
        return truncated(case) if case.cut_off else not_passed(case)
    case.answer = Answer(as_json(calls), places=places_of(written, (0, len(written))))
    if expected == NO_CALL:
        return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, msg("The reply makes a call, but no tool fits."))
    if expected:
        return case.verdict(Outcome.CORRECT, DecidedBy.RULE, msg("The reply makes a call, and any will do."))
    references = list(filter(None, (calls_in(literal_of(text), literal_of) for text in item.references)))
    if not references:
        return case.verdict(Outcome.UNDECIDED, None, msg("Rules cannot settle the call. Judge it with a model."))
    match = max(match_as_bfcl(calls, wanted, item.tags.get("tools", "")) for wanted in widest(references))
    if match.likeness == Likeness.DIFFERENT:
        return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, match.reason)
    return case.verdict(Outcome.CORRECT, DecidedBy.RULE, msg("The call is the reference."))


def _decoded(text: str) -> list[Call]:
    text = "[" * (not text.startswith("[")) + text + "]" * (not text.endswith("]"))
    with suppress(RowError):
        return calls_in(parse_json(text))
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        listed = ast.parse(text[:_MAX_PYTHON], mode="eval").body
        if isinstance(listed, ast.List) and all(isinstance(one, ast.Call) for one in listed.elts):
            calls = read_calls(text, [], "").calls
            # A call whose values cannot be read is still a call, and matches no key.
            return calls if len(calls) == len(listed.elts) else [Call("?", {})] * len(listed.elts)
    return []
