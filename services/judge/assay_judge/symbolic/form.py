"""Checks that an answer of the right value is also in the form that the question asks for.

For "Factor x^2-1", the reply x^2-1 equals the reference (x-1)(x+1), and is still wrong.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from math import gcd

from assay_judge.symbolic.grammar import MIXED, expressions_in
from assay_judge.symbolic.parsing import read
from assay_judge.symbolic.question import Question
from assay_judge.symbolic.tree import INFINITY, MINUS_ONE, Node, Result, UnreadableError, every, has_decimals, number
from assay_judge.text.numerals import in_digits

_SQUARE = number("2")
_WITH_SUFFIX = ("measure", "count", "scaled")
_DIVIDED = re.compile(r"÷|\\div\b")
_NUMBER = re.compile(r"\d+(?:\.\d+)?|\.\d+")
# The signs % and ° stand for these numbers, and words such as half, squared and cubed for a few more.
_IN_SIGNS = {Decimal(100), Decimal(180)}
_UNSPOKEN = _IN_SIGNS | {Decimal("0.5"), Decimal(1), Decimal(2), Decimal(3)}
_ONE_LINE = 100
_RELATIONS = ("named", "equation", "inequality")


def by_form(answer: Node, reference: Node, question: Question) -> Result:
    """The result for two answers whose values are equal."""
    if question.wants_notation and _has_inequality(answer) != _has_inequality(reference):
        return Result.UNKNOWN
    if answer.kind in _RELATIONS[1:] and reference.kind in _RELATIONS and _is_solved(reference) > _is_solved(answer):
        return Result.UNKNOWN
    whole = "equation" in (answer.kind, reference.kind)
    ours, theirs = (list(_members(side, whole)) for side in (answer, reference))
    return every(_member(member, theirs, question) for member in ours)


def shows(text: str, reference: str, question: Question) -> bool:
    """Whether the reference stands in the text in its own form, and not as part of something larger."""
    return any(
        _forms(found) & _forms(wanted) for wanted in _read(reference, question) for found in _all(text, question)
    )


def is_respelt(answer: str, reference: str, question: Question) -> bool:
    """Whether the question is about a spelling that parsing loses: 47 against forty-seven, or 3 ÷ 8 against 3/8."""
    if _DIVIDED.search(answer) and _DIVIDED.search(question.source) and not _DIVIDED.search(reference):
        return "=" not in answer
    return bool(_NUMBER.search(answer)) != bool(_NUMBER.search(reference)) and question.wants_spelling


def repeats(text: str, question: Question) -> bool:
    """Whether the text holds a calculation that the question sets."""
    return any(_size(found) > 1 and _is_copy(found, question) for found in _all(text, question))


def _member(answer: Node, references: list[Node], question: Question) -> Result:
    formless = answer.kind == "formula" or INFINITY in answer.walk()
    if formless or any(_forms(answer) & _forms(reference) for reference in references):
        return Result.EQUAL
    copied, plain = _is_copy(answer, question), _is_plain(answer)
    named = question.wants_form or (question.wants_numeral and not any(map(Node.letters, references)))
    if copied and not plain and (named or question.wants_simplest or question.wants_value):
        # Among several expressions, or as a plain number, it may stand in the question by chance.
        others = (found for found in _all(question.text, question) if not _forms(found) & _forms(answer))
        alone = len(references) == 1 and all(_size(found) == 1 or _is_plain(found) for found in others)
        return Result.DIFFERENT if alone and (named or len(question.text) <= _ONE_LINE) else Result.UNKNOWN
    if question.wants_factors and not copied and _factoring(answer) in map(_factoring, references):
        return Result.EQUAL
    if named or (copied and not (answer.kind == "number" and len(answer.text) == 1)):
        return Result.UNKNOWN
    if question.wants_simplest:
        return Result.EQUAL if plain and all(map(_is_plain, references)) else Result.UNKNOWN
    return Result.UNKNOWN if not plain and _restates(answer, references, question) else Result.EQUAL


def _restates(answer: Node, references: list[Node], question: Question) -> bool:
    """Whether it may be the question in other signs, as 3 × 4 is for "What is three times four?"."""
    numbers, given = _numbers(answer), set(map(Decimal, _NUMBER.findall(in_digits(question.text))))
    borrowed = bool(given) and (given | _UNSPOKEN).issuperset(numbers)
    brief = len(question.text) <= _ONE_LINE
    if all(map(_is_plain, references)) and _size(answer) > max(map(_size, references)):
        # An exact form for a decimal reference leaves nothing to work out.
        if borrowed or ((question.wants_value or (given and brief)) and not has_decimals(*references)):
            return True
    elif question.wants_value and ((given | _IN_SIGNS).issuperset(numbers) or _calls(answer) - _calls(*references)):
        return True
    if borrowed and given.issubset(numbers) and answer.kind != "equation" and brief:
        return True
    alike = (found for found in _all(question.text, question) if found.letters() == answer.letters())
    return len(numbers) > 1 and numbers in map(_numbers, alike)


def _calls(*trees: Node) -> set[str]:
    return {node.text for tree in trees for node in tree.walk() if node.kind == "call"}


def _is_solved(node: Node) -> bool:
    """Whether it gives one unknown in numbers: x = 3 or x > 3, but not 3x = 9."""
    if node.kind == "named":
        return not node.letters()
    return all(side.kind == "symbol" or not side.letters() for side in node.parts)


def _members(node: Node, whole: bool) -> Iterator[Node]:
    """The parts that have a form: the values in a list, the ends of an interval, an equation as a whole."""
    if node.kind == "named":
        yield from [Node("equation", node.parts)] if whole else _members(node.parts[0], whole)
    elif node.kind == "inequality" and any(side.kind == "symbol" for side in node.parts):
        yield from (side for side in node.parts if side.kind != "symbol")
    elif node.kind in ("list", "brackets", "union", "without", "range"):
        for part in node.parts:
            yield from _members(part, whole)
    else:
        yield node


def _has_inequality(node: Node) -> bool:
    return any(part.kind == "inequality" for part in node.walk())


def _is_copy(answer: Node, question: Question) -> bool:
    # Of 3/8 = 0.375, only the end is offered as the answer.
    forms = _forms(answer.parts[0] if answer.kind == "restated" else answer)
    return any(forms & _forms(found) for found in _all(question.text, question))


@lru_cache(maxsize=4)
def _all(text: str, question: Question) -> list[Node]:
    return [node for found in expressions_in(text) for node in _read(found, question)]


def _read(text: str, question: Question) -> list[Node]:
    with suppress(UnreadableError):
        tree = read(text, question).tree
        return [*_members(tree, False), *(_members(tree, True) if tree.kind == "named" else ())]
    return []


def _forms(node: Node) -> set[Hashable]:
    """3m is a length or a product, and 3/8 = 0.375 is given in two forms."""
    if node.kind == "restated" or node.kind in _WITH_SUFFIX:
        parts = node.parts[:1] if node.kind == "scaled" else node.parts
        return {form for part in parts for form in _forms(part)}
    return {_form(node)}


def _form(node: Node) -> Hashable:
    """Equal for two expressions that differ only in notation, or in the order of terms and factors."""
    if node.kind == "doubtful":
        return _form(node.parts[0])
    if node.kind == "number":
        mantissa, _, exponent = node.text.lower().partition("e")
        if not exponent:
            return node.text if "⟮" in node.text else Decimal(node.text)
        size = number(exponent.lstrip("+-"))
        power = Node("power", (number("10"), Node("product", (MINUS_ONE, size)) if "-" in exponent else size))
        return _form(Node("product", (number(mantissa), power)))
    if node.kind == "product":
        minuses, above, below = _factors(node)
        # ½x is x/2, but ½ × 3 is still to be worked out.
        if below and len(above) > 1 and [part for part in above if part.kind == "number"] == [number("1")]:
            above.remove(number("1"))
        if len(above) == 1 and not below and not minuses:
            return _form(above[0])
        return minuses, _unordered(above), _unordered(below)
    if node.kind in ("sum", "equation"):
        return node.kind, node.text, _unordered(list(node.parts))
    return node.kind, node.text, tuple(_form(part) for part in node.parts)


def _unordered(parts: list[Node]) -> Hashable:
    forms = [_form(part) for part in parts]
    return frozenset((form, forms.count(form)) for form in forms)


def _factors(node: Node) -> tuple[int, list[Node], list[Node]]:
    """The number of minus signs, and what stands above and below the line. A fraction below the line stays one."""
    if node == MINUS_ONE:
        return 1, [], []
    if node.kind == "power" and node.parts[1] == MINUS_ONE:
        minuses, above, below = _factors(node.parts[0])
        return (0, [], [node.parts[0]]) if below else (minuses, [], above)
    if node.kind not in ("product", "doubtful"):
        return 0, [node], []
    parts = list(map(_factors, node.parts))
    return sum(p[0] for p in parts), [n for p in parts for n in p[1]], [n for p in parts for n in p[2]]


def _factoring(node: Node) -> Counter[str]:
    """How often each number is a factor, and under "" how many factors have letters, whatever their signs."""
    _, above, below = _factors(node.parts[-1] if node.kind == "measure" else node)
    counts: Counter[str] = Counter()
    for factor in above + below:
        repeated = factor.kind == "power" and factor.parts[1].text.isdecimal()
        base, times = (factor.parts[0], int(factor.parts[1].text)) if repeated else (factor, 1)
        counts["" if base.symbols() else repr(base)] += times
    return counts


def _is_plain(node: Node) -> bool:
    """Whether it is a number with nothing left to work out: -3, 0.75, 3/4, 1½ or 2 × 10³."""
    if node.kind == "restated" or node.kind in _WITH_SUFFIX:
        return _is_plain(node.parts[0])
    minuses, above, below = _factors(node)
    if minuses > 1 or not above:
        return False
    if len(above) == len(below) == 1:
        top, bottom = above[0].text, below[0].text
        return top.isdecimal() and bottom.isdecimal() and int(bottom) > 1 and gcd(int(top), int(bottom)) == 1
    if above[-1].kind == "power" and above[-1].parts[0] == number("10") and len(above) == 2:
        return not below and above[0].kind == "number" and _size(above[1]) == 3
    mixed = above[0].text == MIXED and _is_plain(above[0].parts[1])
    return not below and len(above) == 1 and (above[0].kind == "number" or mixed)


def _written(node: Node) -> Iterator[Node]:
    """The nodes that stand for something written, other than a sign."""
    if node.kind == "restated" or node.kind in _WITH_SUFFIX:
        yield from _written(node.parts[0])
    elif node != MINUS_ONE:
        if node.kind not in ("product", "sum", "doubtful") and MINUS_ONE not in node.parts:
            yield node
        for part in node.parts[:1] if node.kind == "root" and node.parts[1] == _SQUARE else node.parts:
            yield from _written(part)


def _size(node: Node) -> int:
    return sum(1 for _ in _written(node))


def _numbers(node: Node) -> list[Decimal]:
    return sorted(Decimal(part.text) for part in _written(node) if _NUMBER.fullmatch(part.text))
