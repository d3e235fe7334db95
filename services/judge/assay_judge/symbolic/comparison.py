"""Compares an answer with a reference, under every reading of the two texts."""

import re
from dataclasses import replace
from itertools import permutations, product
from typing import TYPE_CHECKING, NamedTuple

from assay_judge.symbolic.ambiguity import (
    CONSTANT,
    is_another_version,
    may_be_factorial,
    may_be_family,
    readings,
    without_exclamation,
)
from assay_judge.symbolic.chemistry import compare_formulas
from assay_judge.symbolic.filler_words import subject, without_wording
from assay_judge.symbolic.form import by_form, is_respelt
from assay_judge.symbolic.notation import plain
from assay_judge.symbolic.parsing import GROUPED, Reading, read
from assay_judge.symbolic.question import Question
from assay_judge.symbolic.shapes import Shapes, stated
from assay_judge.symbolic.tree import (
    Node,
    Result,
    UnreadableError,
    agreed,
    at_most_equal,
    surely,
)
from assay_judge.symbolic.values import Values
from assay_judge.text.money import in_another_currency

if TYPE_CHECKING:
    from assay_judge.symbolic.algebra import SymPyAlgebra

LONGEST_ANSWER = 1000
_LISTED = re.compile(r"(?<![\d.])[1-9](?![\d.])")
_CIRCLED = re.compile("[①-⑳]")
_CHANGE = re.compile(r"[Δ∆△] ?[TtΘθ]")


class Pair(NamedTuple):
    answer: str
    reference: str
    question: str = ""
    tolerance: float | None = None


def compare(pair: Pair, algebra: "SymPyAlgebra | None" = None) -> Result:
    if max(len(pair.answer), len(pair.reference)) > LONGEST_ANSWER:
        return Result.UNKNOWN
    if _CIRCLED.search(pair.answer + pair.reference):
        return _statements(pair)
    ours, theirs = plain(pair.answer), plain(pair.reference)
    # ΔT in either says, as the question may, that a difference is meant.
    question = Question(pair.question + " ΔT" * bool(_CHANGE.search(ours + theirs)))
    if in_another_currency(pair.answer, pair.reference, pair.question):
        return Result.UNKNOWN
    if is_respelt(pair.answer, pair.reference, question):
        return Result.UNKNOWN
    if ours and _closed_up(ours) == _closed_up(theirs):
        return Result.EQUAL

    def read_as(answer: str) -> Result:
        pairs = product(readings(answer, theirs), readings(theirs, answer))
        return agreed(_texts(texts, Values(algebra, question, pair.tolerance)) for texts in pairs)

    result = read_as(ours)
    if bare := without_exclamation(pair.answer):
        exclaimed = read_as(plain(bare))
        doubted = may_be_factorial(bare, pair.reference, question) or result == Result.EQUAL
        result = agreed((result, exclaimed)) if doubted else exclaimed
    if result == Result.EQUAL and is_another_version(pair.answer, pair.reference, question):
        return Result.UNKNOWN
    return result


def _texts(texts: tuple[str, str], values: Values) -> Result:
    # "The maximum is 3" does not say "the minimum is 3".
    if len({subject(text) for text in texts} - {""}) > 1:
        return Result.UNKNOWN
    if result := compare_formulas(*(without_wording(text)[0] for text in texts)):
        return result
    try:
        answer, reference = (read(text, values.question) for text in texts)
        # 100,200 is two numbers if the other side is a list.
        if any(map(GROUPED.search, texts)) and {answer.tree.kind, reference.tree.kind} & {"list", "brackets"}:
            apart = [read(text, values.question, grouped=False) for text in texts]
            if len(apart[0].tree.parts) == len(apart[1].tree.parts):
                answer, reference = apart
        rough = answer.approximate or reference.approximate or values.question.wants_estimate
        return _readings(answer, reference, Shapes(replace(values, rough=rough)))
    except UnreadableError:
        return Result.UNKNOWN


def _statements(pair: Pair) -> Result:
    """①③ picks statements from the question, and is not thirteen."""
    texts = (
        _LISTED.sub(lambda digit: chr(ord("①") - 1 + int(digit[0])), text) for text in (pair.answer, pair.reference)
    )
    ours, theirs = (re.sub(r"[\s$,，、和.。]", "", text) for text in texts)
    if not ours or not theirs or _CIRCLED.sub("", ours + theirs):
        return Result.UNKNOWN
    if ours != theirs and set(ours) == set(theirs):
        return Result.UNKNOWN if re.search("[顺排次]序|排列|依次|步骤|先后|order", pair.question) else Result.EQUAL
    return surely(ours == theirs)


def _closed_up(text: str) -> str:
    return re.sub(r"(?<=[_^])\{(\w)\}(?!\d)", r"\1", re.sub(r"(?<!\w) | (?!\w)|(?<=\d) (?=[A-Z])", "", text))


def _readings(answer: Reading, reference: Reading, shapes: Shapes) -> Result:
    ours, theirs, question = answer.tree, reference.tree, shapes.values.question
    if answer.domain and reference.domain and answer.domain != reference.domain:
        return Result.UNKNOWN
    if answer.domain or reference.domain:
        # A parameter may have any name, and one family of solutions has many forms.
        extra, missing = (stated(a).symbols() - stated(b).symbols() for a, b in ((ours, theirs), (theirs, ours)))
        if len(extra) == len(missing) == 1:
            ours = ours.renamed({extra.pop(): missing.pop()})
    for renamed in _with_constants_exchanged(ours, question):
        if (result := shapes.compare(renamed, theirs)) == Result.EQUAL:
            return by_form(renamed, theirs, question)
    family = answer.domain or reference.domain or may_be_family(ours, theirs, question)
    doubtful = any(node.kind == "doubtful" for tree in (ours, theirs) for node in tree.walk())
    return at_most_equal(result) if family or doubtful else result


def _with_constants_exchanged(tree: Node, question: Question) -> list[Node]:
    """In a general solution it does not matter which constant is C₁."""
    names = sorted(filter(CONSTANT.fullmatch, tree.letters() - question.variables))
    if not question.wants_family or len(names) > 3:
        return [tree]
    return [tree.renamed(dict(zip(names, order, strict=True))) for order in permutations(names)]
