"""Which of an item's answers in free text are the same answer, for a majority vote."""

import ast
import math
import operator
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import orjson

_LONGEST = 200
_PROSE = re.compile(r"(?:(?<![\\\w])[^\W\d_]{2,}+[ ,']++(?:\w )?){5}|[\u3400-\u9fff]{13}")
_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SPELLINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"[−–]", "-"),
        (r"⁄|÷|\\div", "/"),
        (r"[×·⋅]|\\times|\\cdot", "*"),
        (r"\\pi", "π"),
        (r"\\sqrt|sqrt", "√"),
        (r"\^\{?\\circ\}?| degrees?\b", "°"),
        (r"\\%| per ?cent\b", "%"),
        (r"\{,\}", ","),
        (r"\\boxed\{(.*)\}", r"\1"),
        (r"\\(?:boxed|text\w*|math\w+|left|right|displaystyle|[,!;: ()\[\]$])|\*\*(?!\d)|[$¥€£`\"“”「」《》]", ""),
        (r"^[\s*_']+|[\s*_'.。,;]+$", ""),
        (r"^(?:the|an?) (?=\w\w)|^[a-z] ?= ?(?=[^=]+$)|^\+", ""),
        (r"(?<![\d.,])\d{1,3}(?:[, ]\d{3})+(?!,?\d)", lambda found: re.sub("[, ]", "", found[0])),
        (r"\\[dt]?frac ?(\d) ?(\d)", r"\\frac{\1}{\2}"),
        (r"(\d) ?(?=\\[dt]?frac\{\d+\}\{\d+\})", r"\1 "),
        (r"\\[dt]?frac ?\{((?:[^{}]|\{[^{}]*\})*)\} ?\{((?:[^{}]|\{[^{}]*\})*)\}", r"{\1}/{\2}"),
        (r"\{", "("),
        (r"\}", ")"),
        (r"\((-?[\w.√π]+)\)", r"\1"),
        (r"\((-?[\w.√π]+)\)", r"\1"),
        (r"(?<=\d) ?[*x] ?10\^(?=[-+]?\d)", "e"),
        (r"(?<=[√^])(\d+)(?= ?/)", r"(\1)"),
        (rf"^(?:{'|'.join(_SMALL)})\b", lambda found: str(_SMALL.index(found[0]))),
    )
]
_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3}(?!\d))?"
_NUMBER = re.compile(rf"(?:(\d+) (?=\d+/\d))?({_DECIMAL})(?: ?/ ?(0*[1-9]\d*)(?![.\d]))?( ?%)?")
_WITH_UNIT = re.compile(r"(-?#[\d/]+#)((?!π|[a-fh-kn-rx-z]$|[mb]illion|thousand|[万亿])(?:[^\W\d]|°)[^#]*)")
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
# Letters in a row are a word, and a number after a letter is a subscript, as in NO2.
_FORMULA = re.compile(r"(?=.*[a-zπ√])(?=.*[-+*/^√(#])(?!.*[a-z](?:#|[a-z]{2}))(?:#[\d/]+#|[-+*/^()a-zπ√])+")
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}


def text_ballots(answers: Sequence[str]) -> list[int]:
    """Equal answers get one number, from 1. Sentences get 0, as their words do not show whether they agree."""
    forms = list(map(_form, answers))
    units = defaultdict(set)
    for value, unit in forms:
        if unit:
            units[value].add(unit)
    # "18" is "18 eggs", unless another answer is "18 boxes".
    return _numbered([value + (min(units[value]) if len(units[value]) == 1 else unit) for value, unit in forms])


def json_ballots(answers: Sequence[str]) -> list[int]:
    """The same for tool calls. To make no call is an answer too."""
    return _numbered([_sorted_json(answer) or "none" for answer in answers])


def _sorted_json(text: str) -> str:
    try:
        return re.sub(r"(?<=\d)\.0\b", "", orjson.dumps(orjson.loads(text), option=orjson.OPT_SORT_KEYS).decode())
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return text


def _numbered(forms: Sequence[str]) -> list[int]:
    numbers = {"": 0}
    return [numbers.setdefault(form, len(numbers)) for form in forms]


@lru_cache(maxsize=1 << 14)
def _form(answer: str) -> tuple[str, str]:
    """One spelling of the answer, and apart from it the unit if it is a number."""
    if len(answer) > _LONGEST or _PROSE.search(answer):
        return "", ""
    text = _VULGAR.sub(r" \g<0>", _RAISED.sub(r"^\g<0>", answer))
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if not text.isdecimal():
        for pattern, plain in _SPELLINGS:
            text = pattern.sub(plain, text)
    text = re.sub(r" |(?<=#)\*(?!#)|(?<=[a-z]{2})-(?=[a-z]{2})", "", _NUMBER.sub(_exact, text))
    found = _WITH_UNIT.fullmatch(text)
    if found and not re.search(r"[+(√]|-[a-z]", found[2]):
        return found[1], found[2]
    return _by_value(text), ""


def _by_value(text: str) -> str:
    """A formula's value at one arbitrary point, so that x+1 is 1+x. Any other text as it is."""
    if not _FORMULA.fullmatch(text):
        return text
    source = re.sub(r"#([\d/]+)#|[a-zπ]", lambda found: f"({found[1] or found[0]})", text)
    source = re.sub(r"(?<=\))(?=[(√])", "*", source).replace("^", "**")
    with suppress(SyntaxError, ArithmeticError, KeyError, TypeError):
        if value := _value(ast.parse(source.replace("√", "root"), mode="eval").body):
            return f"={value:.10g}"
    return text


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number)):
            return float(number)
        case ast.Name(letter) if len(letter) == 1:
            return math.pi if letter == "π" else 1 + math.sin(ord(letter) ** 2) ** 2
        case ast.Call(ast.Name("root"), [inner]):
            return float(_value(inner) ** 0.5)
        case ast.UnaryOp(sign, inner):
            return float(_OPERATORS[type(sign)](_value(inner)))
        case ast.BinOp(left, sign, right):
            return float(_OPERATORS[type(sign)](_value(left), _value(right)))
    raise SyntaxError


def _exact(number: re.Match[str]) -> str:
    whole, decimal, divisor, percent = number.groups()
    return f"#{(int(whole or 0) + Fraction(decimal) / int(divisor or 1)) / (100 if percent else 1)}#"
