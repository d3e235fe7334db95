"""Parses an answer's shape: a list, a set, a tuple, a range, an equation, an inequality or one value."""

import re
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from assay_judge.symbolic.filler_words import HEDGE, without_domain, without_wording
from assay_judge.symbolic.grammar import expression
from assay_judge.symbolic.notation import FUNCTIONS
from assay_judge.symbolic.quantity import quantity
from assay_judge.symbolic.question import Question
from assay_judge.symbolic.tree import Node, UnreadableError
from assay_judge.text.markup import masked, split_outside_brackets

_MOST_MEMBERS = 40
_MOST_VALUES = 300
_DEEPEST = 16
_JOINERS = (("or", r",? ?(?:\bor\b|或者?)"), (";", ";"), (",", r",? ?(?:\band\b|[和与及且])|,"))
GROUPED = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
_LABEL = re.compile(r"\A([A-Z][a-z]{2,}(?: [A-Za-z]+){0,3}|[一-鿿]{2,8}) ?: ?(?=[-\d(\[√]|frac)")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,24}(?: [A-Za-z]+){0,3}|[一-鿿]{2,12}")
_NAME = re.compile(r"∠?[^\W\d_]{1,3}\d?'*(?:_(?:\w|\{[^{}]+\}))?(?:\^\{-1\})?(?:\([^()]+\))?|\((?:\w+,)+\w+\)|\|\w+\|")
_FIGURE = r"-?\d+(?:\.\d+)?(?:e-?\d+| ?\* ?10 ?\^ ?\{?-?\d+\}?)?"
_RANGE = re.compile(rf"(?:from |从)?({_FIGURE}) ?([^\d\s〜+*/^=,(-]*?) ?(〜|-{{1,2}}|to|至|到) ?({_FIGURE})([^+=,]*)")
_MARGIN = re.compile(r"\(?(-?[\d.]+) ?± ?([\d.]+)\)?((?: ?[^\W\d_π]| ?[%°]).*)?")
_EVERYTHING = Node("brackets", (expression("-∞"), expression("∞")), "()")
_WHOLE_SETS = {
    **dict.fromkeys(("∅", "{}", "空集", "无解", "no solution", "no solutions", "empty set"), Node("list", text="set")),
    **dict.fromkeys(("all real numbers", "全体实数"), Node("union", (_EVERYTHING,))),
}


class Reading(NamedTuple):
    tree: Node
    approximate: bool
    domain: str
    """The set over which a parameter runs, as in kπ for k in Z."""


def read(text: str, question: Question, grouped: bool = True) -> Reading:
    """Read plain notation. With `grouped`, 1,000 is one number."""
    text, approximate = without_wording(text)
    text, domain = without_domain(text)
    if max(accumulate((sign in "([{") - (sign in ")]}") for sign in text), default=0) > _DEEPEST:
        raise UnreadableError("nested too deeply")
    if grouped:
        outside = masked(text)
        text = GROUPED.sub(lambda n: n[0] if outside[n.start()] == "\0" else n[0].replace(",", ""), text)
    return Reading(_Reader(question).members(text), approximate, domain)


def _split(text: str, separator: str) -> list[str]:
    if len(pieces := split_outside_brackets(text, separator)) > _MOST_MEMBERS:
        raise UnreadableError("too many members")
    return [piece.strip() for piece in pieces]


def unknown_in(named: Node) -> str:
    return re.sub(r"\A([xzλ])_?\d\Z", r"\1", named.text)


def _is_system(members: list[Node]) -> bool:
    """x = 1, y = 2 is one solution, and x₁ = 1, x₂ = 2 is two."""
    return all(member.kind == "named" for member in members) and len(set(map(unknown_in, members))) == len(members)


class _Reader:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._values_read = 0

    def members(self, text: str) -> Node:
        for joiner, separator in _JOINERS:
            if len(pieces := _split(text, separator)) > 1:
                members = [self.members(piece) for piece in pieces]
                if joiner != "or" and _is_system(members):
                    return Node("brackets", tuple(members), "system")
                return Node("list", tuple(members), joiner)
        return self._statement(text.strip())

    def _statement(self, text: str) -> Node:
        text = _LABEL.sub(r"\1=", text)
        if len(sides := _split(text, "∈")) == 2 and _NAME.fullmatch(sides[0]):
            return Node("union", (self._region(sides[1]),))
        if signs := re.findall("[<>≤≥≠]", masked(text)):
            sides = _split(text, "[<>≤≥≠]")
            if signs == ["≠"] and sides[1].startswith("±"):
                return self.members(f"{sides[0]}≠{sides[1][1:]},{sides[0]}≠-{sides[1][1:]}")
            return Node("inequality", tuple(map(expression, sides)), "".join(signs))
        if len(sides := _split(text, "[=≈]")) > 1:
            if "±" in sides[0]:
                return self._both_signs(text)
            return self._equation(sides, rounded=re.findall("[=≈]", masked(text))[-1] == "≈")
        return self._value(text)

    def _equation(self, sides: list[str], rounded: bool) -> Node:
        name = sides[0].replace(" ", "")
        if HEDGE.search(sides[0]):
            raise UnreadableError(name)
        in_words = _WORDS.fullmatch(sides[0]) and sides[0].split()[0] not in FUNCTIONS
        is_name = bool(in_words or _NAME.fullmatch(name)) or self._question.asks_for(name)
        left: tuple[Node, ...] = ()
        with suppress(UnreadableError):
            left = (expression(sides[0]),)
        if not is_name and len(sides) == 2 and left and left[0].symbols():
            return Node("equation", (*left, expression(sides[1])))
        if not is_name and len(sides) == 2 and not (left or self._is_value(sides[0])):
            raise UnreadableError(name)
        value = self._value(sides[-1])
        if (len(sides) > 2 or not is_name) and self._is_value(sides[-2]):
            before = self._value(sides[-2])
            # In 1/3 ≈ 0.3 the exact form is the answer. After a calculation, the result is.
            if rounded or value.kind != "number" or "." in value.text:
                value = Node("restated", (value, before))
        return Node("named", (value, *left), re.sub("[{}]", "", name)) if is_name else value

    def _is_value(self, text: str) -> bool:
        with suppress(UnreadableError):
            value = self._value(text)
            return value.kind == "measure" or not value.symbols()
        return False

    def _region(self, text: str) -> Node:
        return _EVERYTHING if text == "R" else self._value(text)

    def _value(self, text: str) -> Node:
        # Signs and chains of equations read a part twice, which nesting would compound.
        self._values_read += 1
        if self._values_read > _MOST_VALUES:
            raise UnreadableError("too many values")
        if whole := _WHOLE_SETS.get(text.lower()):
            return whole
        for kind, sign in (("union", "∪"), ("without", "∖")):
            if len(pieces := _split(text, sign)) > 1:
                return Node(kind, tuple(map(self._region, pieces)))
        if re.fullmatch(r"[(\[{]\0+[)\]}]", masked(text)) and (enclosed := self._enclosed(text)):
            return enclosed
        if ranged := self._range(text):
            return ranged
        if "±" in text:
            return self._both_signs(text)
        if len(pieces := _split(text, "[:比]")) > 1:
            clock = re.fullmatch(r"[012]?\d:[0-5]\d(?::\d\d)?", text)
            return Node("ratio", tuple(map(expression, pieces)), "clock" if clock else "")
        return quantity(text, self._question)

    def _enclosed(self, text: str) -> Node | None:
        inner = text[1:-1].strip()
        if text[0] == "{":
            if builder := re.fullmatch(r"[A-Za-z](?: ?∈ ?R)? ?[|:](.+)", inner):
                return self.members(builder[1])
            return Node("list", tuple(map(self._statement, _split(inner, ","))), "set")
        if len(pieces := _split(inner, "[,;]")) > 1:
            members = tuple(map(self._statement, pieces))
            signed = [member for member in members if member.kind == "list" and member.text == "±"]
            if len(signed) > 1:
                raise UnreadableError("signs that may or may not go together")
            return self._both_signs(text) if signed else Node("brackets", members, text[0] + text[-1])
        return self.members(inner) if text[0] + text[-1] == "()" else None

    def _both_signs(self, text: str) -> Node:
        signs = (str.maketrans("±∓", "+-"), str.maketrans("±∓", "-+"))
        return Node("list", tuple(self._statement(text.translate(sign)) for sign in signs), "±")

    def _range(self, text: str) -> Node | None:
        if margin := _MARGIN.fullmatch(text):
            ends = [f"({margin[1]}{sign}{margin[2]}){margin[3] or ''}" for sign in "-+"]
            low, high = (quantity(end, self._question) for end in ends)
            return Node("range", (low, high), "±") if not low.symbols() or low.kind == "measure" else None
        found = _RANGE.fullmatch(text)
        if not found or (found[3] == "-" and not _rises(found[1], found[4])):
            return None
        with suppress(UnreadableError):
            low = quantity(f"{found[1]} {found[2] or found[5].strip()}".strip(), self._question)
            high = quantity(found[4] + found[5], self._question)
            if low.kind in ("measure", "count", "scaled") or not (found[2] or found[5]):
                return Node("range", (low, high), "〜" if found[3] == "〜" or "." in text else "-")
        return None


def _rises(low: str, high: str) -> bool:
    return bool(re.fullmatch(r"[\d.]+", low + high)) and float(low) < float(high)
