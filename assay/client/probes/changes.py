"""Small changes that surely make a reference wrong. Each gives None where that is not sure."""

import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_DIGITS = r"[0-9]{1,15}(?:\.[0-9]{1,15})?"
_ANY_NUMBER = re.compile(_DIGITS)
# Not a piece of a name, a formula, a span or a longer number.
_NUMBER = re.compile(rf"(?<![A-Za-z0-9.,_)\]])(?<!\w-){_DIGITS}(?![0-9]|[.,][0-9]|[-–]|st|nd|rd|th)")
_RANGE = re.compile(rf"(-?{_DIGITS})([^\d~～]{{0,12}}?)\s?[~～]\s?(-?{_DIGITS})(\D{{0,12}})")
# 2x = 0 and 5x = 0 say the same, and whatever is over 700 is also over 300.
_NO_PLAIN_VALUE = re.compile(
    r"[=<>≤≥≈±~～\\π]|\b(?:about|around|approximately|roughly|nearly|over|under|above|below|least|most|than|to|between"
    r"|before|after)\b|约|左右|[以至][上下内多少前后]|[大小高低多少]于|超过|不足|[至到]",
    re.IGNORECASE,
)
_ASKS_YEAR = re.compile(r"\byear\b|^when\b|哪一?年|何年|年份|[_＿]\s?年", re.IGNORECASE)
_FORMULA = re.compile(r"(?<![A-Za-z])(?:[A-Z][a-z]?+[0-9₀-₉()]*+)++(?![A-Za-z])")
_WORD = re.compile(r"[a-z]{2}")
_CLOSE = Decimal("0.2")


class _Element(NamedTuple):
    symbol: str
    english: str
    chinese: str


def pick(random: Random, choices: Sequence[T]) -> T:
    # Of Random's methods, only random() is promised to stay the same across Python versions.
    return choices[int(random.random() * len(choices))]


def value_in(reference: str) -> str:
    """The reference, or the middle of it if it is a range."""
    if span := _RANGE.fullmatch(reference):
        return f"{(Decimal(span[1]) + Decimal(span[3])) / 2:f}{span[4] or span[2]}"
    return reference


def with_another_number(references: Sequence[str], question: str, random: Random) -> str | None:
    spans = [_RANGE.fullmatch(reference) for reference in references]
    if any(not span and _NO_PLAIN_VALUE.search(text) for span, text in zip(spans, references, strict=True)):
        return None
    text = references[0]
    if any(spans):
        if len(spans) > 1 or not (span := spans[0]):
            return None
        low, high = sorted([Decimal(span[1]), Decimal(span[3])])
        return f"{high + max(abs(high), high - low, Decimal(1)):f}{span[4] or span[2]}"
    if not (found := _NUMBER.search(text)):
        return None
    old = Decimal(found[0])
    known = [Decimal(number) for reference in references for number in _ANY_NUMBER.findall(reference)]
    if found[0].isdecimal() and len(found[0]) == 4 and _ASKS_YEAR.search(question):
        candidates = [new for new in (old - 7, old - 12) if new not in known]
    else:
        # Far beyond any rounding, and no whole multiple, which an angle or a ratio might absorb.
        last_place = Decimal(1).scaleb(-len(found[0].partition(".")[2]))
        scaled = (old * factor + last_place for factor in (2, 3))
        candidates = [new for new in scaled if all(abs(new - number) > _CLOSE * number for number in known)]
    return f"{text[: found.start()]}{pick(random, candidates):f}{text[found.end() :]}" if candidates else None


def with_another_element(references: Sequence[str], question: str, random: Random) -> str | None:
    text = references[0]
    context = "\n".join([*references, question])
    for family in _families():
        for element in family:
            if not (found := _mention(element, text)):
                continue
            form, start = found
            # Another alternative, or the question itself, may allow an element that it names.
            strangers = [other[form] for other in family if not _is_named(other, context)]
            if strangers:
                return text[:start] + pick(random, strangers) + text[start + len(element[form]) :]
    return None


def _mention(element: _Element, text: str) -> tuple[int, int] | None:
    """Which of the element's three names the text uses, and where."""
    # One capital, or two letters among words, is as likely a unit or an abbreviation.
    if len(element.symbol) > 1 and not _WORD.search(text):
        for formula in _FORMULA.finditer(text):
            if element.symbol in formula[0]:
                return 0, formula.start() + formula[0].index(element.symbol)
    if found := re.search(rf"\b{element.english}\b", text, re.IGNORECASE):
        return 1, found.start()
    return (2, text.index(element.chinese)) if element.chinese in text else None


def _is_named(element: _Element, text: str) -> bool:
    symbol = re.search(rf"{element.symbol}(?![a-z])", text)
    return bool(symbol) or element.english in text.lower() or element.chinese in text


@cache
def _families() -> list[list[_Element]]:
    table = tomllib.loads(files(__package__).joinpath("elements.toml").read_text(encoding="utf-8"))
    return [[_Element(*names.split()) for names in family] for family in table["families"]]
