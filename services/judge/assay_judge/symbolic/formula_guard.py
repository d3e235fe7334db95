"""Tells the lexical and semantic judges when words cannot decide, as between €20 and $20."""

import re
from contextlib import suppress

from assay_judge.symbolic.ambiguity import (
    is_another_version,
    may_be_factorial,
    may_be_family,
    readings,
    without_exclamation,
)
from assay_judge.symbolic.arithmetic import rational
from assay_judge.symbolic.comparison import LONGEST_ANSWER
from assay_judge.symbolic.form import by_form, is_respelt, repeats, shows
from assay_judge.symbolic.notation import plain
from assay_judge.symbolic.parsing import read
from assay_judge.symbolic.question import LONGEST_QUESTION, Question
from assay_judge.symbolic.tree import Result, UnreadableError
from assay_judge.text.exact import same_text
from assay_judge.text.money import in_another_currency

_WORD = re.compile(r"(?<![A-Za-z\\])(?!frac|binom)[A-Za-z][a-z]{3}|[一-鿿]{3}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_DEGREES = re.compile(r"\d ?(?:° ?|degrees? )?([CFK](?=\b|elsius|ahrenheit|elvin)|k(?=elvin)|摄|华|开)")


def may_only_look_right(answer: str, reference: str, asked: str) -> bool:
    """Whether an answer that has the reference's words may still be wrong: €20 for $20, or 3.1 for version 3.10."""
    if len(reference) > LONGEST_ANSWER:
        return False
    question, answer = Question(asked[-LONGEST_QUESTION:]), answer[-LONGEST_QUESTION:]
    if is_respelt(answer, reference, question):
        return True
    theirs = plain(reference)
    if (_WORD.search(theirs) and not _NUMBER.search(theirs)) or same_text(answer, reference):
        return False
    ours, bare = plain(answer), without_exclamation(answer)
    if (
        in_another_currency(answer, reference, question.source)
        or is_another_version(answer, reference, question)
        or _scales_differ(ours, theirs)
        or (bare and may_be_factorial(bare, reference, question))
        or (question.precision and not set(_NUMBER.findall(theirs)) <= set(_NUMBER.findall(ours)))
    ):
        return True
    if _WORD.search(theirs) or not re.search(r"[\d+^√/-]", ours + theirs):
        return False
    form_counts = question.wants_form or question.wants_simplest or question.wants_value or repeats(ours, question)
    return form_counts and not shows(ours, theirs, question)


def may_only_look_wrong(answer: str, reference: str, asked: str) -> bool:
    """Whether an answer without the reference's words may still be right: a rise of 10 K for one of 10 °C."""
    if max(len(answer), len(reference)) > LONGEST_ANSWER:
        return False
    question, ours, theirs = Question(asked[-LONGEST_QUESTION:]), plain(answer), plain(reference)
    if _WORD.search(ours) and _WORD.search(theirs) and not _DEGREES.search(theirs):
        return False
    may_be_change = question.may_want_difference or not question.wants_point
    return (
        (may_be_change and _scales_differ(ours, theirs))
        or in_another_currency(answer, reference, question.source)
        or bool(question.scale and _NUMBER.search(ours) and _NUMBER.search(theirs))
        or len(readings(ours, theirs) + readings(theirs, ours)) > 2
        or _form_is_in_doubt(ours, theirs, question)
    )


def _scales_differ(answer: str, reference: str) -> bool:
    ours, theirs = (set(_DEGREES.findall(text)) for text in (answer, reference))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _form_is_in_doubt(answer: str, reference: str, question: Question) -> bool:
    with suppress(UnreadableError):
        ours, theirs = read(answer, question).tree, read(reference, question).tree
        if ours.kind == theirs.kind == "measure" and ours.text != theirs.text:
            return True  # Words cannot convert 0.0298 GeV to MeV.
        if len({rational(ours), rational(theirs)} - {None}) > 1:
            return False
        reshaped = ours.letters() == theirs.letters() and by_form(ours, theirs, question) == Result.UNKNOWN
        return reshaped or may_be_family(ours, theirs, question)
    return False
