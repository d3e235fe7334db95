"""Extracts a reply's answer in three steps: cut it to the final turn, collect marked answers, resolve them."""

import re
from typing import NamedTuple

from assay.domain.answer_cues import Scope
from assay_judge.extraction.collect import Mark, marks_in, with_boxes
from assay_judge.extraction.confidence import without_confidence
from assay_judge.extraction.cut import Question, final_turn, questions_in, repeats
from assay_judge.extraction.drafts import in_passing, is_a_draft, is_finished
from assay_judge.extraction.reader import Answer, Reader
from assay_judge.extraction.resolve import resolved
from assay_judge.extraction.sentences import CORRECTION, SHORT
from assay_judge.text.tracing import edited, part, places_of, replaced, stripped

_SPEAKER = re.compile(r"\A(?:(?i:response|output|solution|assistant|AI)|解答?) ?[:：]\s*")
# The closing lines that our prompts ask for are the reply's final word.
_LABEL, _CONFIDENCE = "(?:Answer|ANSWER|答案)[:：]", "(?:Confidence|置信度)[:：]"
_AS_ASKED = re.compile(rf"(?m)^{_LABEL}(?=.+\n+{_CONFIDENCE})|^({_CONFIDENCE}.{{1,9}}\n+){_LABEL}(?=.+\Z)")
_ENDS_AS_ASKED = re.compile(
    rf"(?m)^({_CONFIDENCE} ?\d{{1,3}}%?\n)?{_LABEL} ?([^\n\\<\[:：]+)(\n{_CONFIDENCE} ?\d{{1,3}}%?)?\Z"
)
_MAY_BE_FINAL = ("final", "最终", "confidence", "置信度")
_MAY_BE_FORMAL = (*_MAY_BE_FINAL, "ans", "答", "box", '":', "':", *"[<#?？")
_CONCLUDES_LATER = re.compile(r"\b(?:so|therefore|thus|hence|final)\b|因此|所以|综上|故选|最终", re.IGNORECASE)
_LEADS_IN = re.compile(r"[A-Za-z]{3}[:：]|[\u4e00-\u9fff][:：]|\A#")


class Extraction(NamedTuple):
    text: str
    """The model's own final turn."""
    cut_off: bool
    answer: Answer | None = None


def extract(reply: str, question: str, reader: Reader | None, *, cut_off: bool, thought: bool = False) -> Extraction:
    """`thought` says that the provider sent the reasoning apart. With no reader, the reply is only cut."""
    turn = final_turn(reply)
    if turn is None:
        return Extraction("", cut_off=True)
    text, cut_off = turn.text, cut_off and not turn.ended
    if reader is None:
        return Extraction(text, cut_off)
    questions = questions_in(text)
    if not (questions or cut_off) and (answer := _as_asked(text, reader)):
        return Extraction(text, False, answer)
    for posed in questions:
        before = stripped(part(text, 0, posed.start))
        if answer := _answer_before(before, posed, text, reader):
            return Extraction(before, False, answer)
        if posed.plain and not repeats(posed.wording, question):
            # The question may be a step of the working, so a judge gets the whole text.
            return Extraction(text, cut_off)
    prepared, marks = _marked(text, reader)
    # A limit of a token or two is a way to ask for a bare letter.
    if not cut_off or (reader.closed and text.isalpha() and len(text) <= len("False")):
        return Extraction(text, cut_off, resolved(prepared, marks, reader))
    may_be_thinking = not (thought or turn.thought)
    if may_be_thinking and is_a_draft(prepared, marks):
        return Extraction("", cut_off=True)
    if not marks or marks[-1].heads_prose or not (is_finished(prepared, marks[-1]) or without_confidence(text) != text):
        return Extraction(text, cut_off=True)
    answer = resolved(prepared, marks, reader)
    unsure = answer and may_be_thinking and in_passing(prepared, marks)
    return Extraction(text, True, answer._replace(sure=False) if answer and unsure else answer)


def _as_asked(text: str, reader: Reader) -> Answer | None:
    """A fast path for most replies, which end with the answer line that the prompt asked for and have no other."""
    ending = _ENDS_AS_ASKED.search(text, max(0, len(text) - SHORT))
    before = text[: ending.start()].lower() if ending else ""
    if not ending or any(sign in before for sign in (_MAY_BE_FINAL if ending[1] or ending[3] else _MAY_BE_FORMAL)):
        return None
    line = reader.prepared(part(text, *ending.span(2)))
    reading = reader.marked(line, 0, len(line), Scope.LINES)
    if not reading or not reading.value or reading.end < len(line):
        return None
    return Answer(reading.value, verbatim=reading.verbatim, places=places_of(line, reading.mention))


def _answer_before(before: str, posed: Question, text: str, reader: Reader) -> Answer | None:
    """The answer after which the model went on to a question of its own, as base models do."""
    if CORRECTION.search(text, posed.start, posed.start + SHORT):
        return None
    if not posed.plain and ("\n" in before or len(before) > SHORT or _CONCLUDES_LATER.search(text, posed.start)):
        return None
    prepared, marks = _marked(before, reader)
    answer = resolved(prepared, marks, reader)
    return answer if answer and answer.sure and (marks or not _LEADS_IN.search(before)) else None


def _marked(text: str, reader: Reader) -> tuple[str, list[Mark]]:
    text = replaced(_SPEAKER, "", text)
    labels = _AS_ASKED.finditer(text)
    text = edited(text, [(label.start() + len(label[1] or ""), label.end(), "Final answer:") for label in labels])
    prepared = reader.prepared(without_confidence(with_boxes(text)))
    return prepared, marks_in(prepared, reader)
