"""A number as its format shows it, except that no digit is rounded away."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|G/通用格式|[Ee][+-]|.', re.IGNORECASE | re.DOTALL)
_CURRENCY = re.compile(r"\[\$([^-\]]*)")
_GENERAL = ("general", "g/通用格式", "@")
_DIGITS = ("0", "#", "?")
_FIXED = re.compile(r"([0#?]+(?:,[0#?]+)*)?(?:\.([0#?]*))?(?:[Ee]([+-])([0#?]+))?")
_FRACTION = re.compile(r"([0#?,]+ +)?[0#?]+ */ *([0#?]+|[1-9]\d*)")


def general(stored: str) -> str:
    if stored.isdecimal() and stored[0] != "0":
        return stored
    value = _decimal(stored)
    return f"{value:f}" if -10 < value.adjusted() < 21 else f"{value:E}"


def _decimal(stored: str) -> Decimal:
    number = float(stored)
    if not math.isfinite(number):
        raise ValueError(f"the number {stored[:30]}")
    # Excel keeps 15 digits. Those after them are the noise of binary arithmetic.
    return Decimal(f"{number or 0:.15g}")


def number_writer(code: str) -> Callable[[str], str]:
    """Falls back on the plain value where a format would hide or scale it, or depends on a condition."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        elif token[:2] in ("[<", "[>", "[="):
            return general
        else:
            sections[-1].append(token)
    # Only the first section is used for digits: later ones show a minus as red or as brackets, and 0 as a dash.
    tokens = sections[0]
    places = [n for n, token in enumerate(tokens) if token in _DIGITS or token.lower() in _GENERAL]
    if not places:
        return partial(_word, [_literal(section).strip() for section in sections])
    first, last = places[0], places[-1] + 1
    if tokens[first - 1 : first] == ["."]:
        first -= 1
    while last < len(tokens) and (tokens[last].isdecimal() or tokens[last] == "/") and "/" in tokens[first : last + 1]:
        last += 1
    if tokens[last : last + 1] == [","]:
        return general
    body = _body("".join(tokens[first:last]).replace("\\", "").replace('"', ""))
    if body is None:
        return general
    return partial(_written, _literal(tokens[:first]), body, _literal(tokens[last:]), 2 * tokens.count("%"))


def _literal(tokens: list[str]) -> str:
    pieces = []
    for token in tokens:
        if currency := _CURRENCY.match(token):
            pieces.append(currency[1])
        elif token[0] == '"':
            pieces.append(token[1:-1])
        elif token[0] not in "[_*":
            pieces.append(token[-1])
    return "".join(pieces)


def _word(words: list[str], stored: str) -> str:
    """A format such as "对";;"错" has a word for positive numbers, for negative ones and for zero."""
    value = _decimal(stored)
    section = 1 if value < 0 else 2 if value == 0 else 0
    return (words[section] if section < len(words) else "") or general(stored)


def _body(pattern: str) -> Callable[[Decimal], str] | None:
    if pattern.lower() in _GENERAL:
        return lambda value: general(str(value))
    if found := _FIXED.fullmatch(pattern):
        whole, decimals, sign, exponent = found.groups("")
        if sign:
            return partial(_scientific, len(whole) or 1, decimals.count("0"), sign, len(exponent))
        return partial(_fixed, whole.count("0"), "," in whole, decimals.count("0"))
    if found := _FRACTION.fullmatch(pattern):
        stated = int(found[2]) if found[2][0] not in _DIGITS else 0
        return partial(_fraction, bool(found[1]), stated)
    return None


def _written(before: str, body: Callable[[Decimal], str], after: str, shift: int, stored: str) -> str:
    value = _decimal(stored)
    return f"{'-' if value < 0 else ''}{before}{body(abs(value).scaleb(shift).normalize())}{after}"


def _fixed(width: int, grouped: bool, decimals: int, value: Decimal) -> str:
    whole, _, fraction = f"{value:f}".partition(".")
    whole = f"{int(whole):,}" if grouped else whole.zfill(width)
    fraction = fraction.ljust(decimals, "0")
    return f"{whole}.{fraction}" if fraction else whole


def _scientific(step: int, decimals: int, sign: str, width: int, value: Decimal) -> str:
    exponent = value.adjusted() // step * step if value else 0
    mantissa = _fixed(1, False, decimals, value.scaleb(-exponent).normalize())
    return f"{mantissa}E{'-' if exponent < 0 else sign.strip('-')}{abs(exponent):0{width}}"


def _fraction(mixed: bool, stated: int, value: Decimal) -> str:
    nearest = Fraction(value).limit_denominator(10_000)
    denominator = stated if stated and stated % nearest.denominator == 0 else nearest.denominator
    if nearest.denominator == 1 or not math.isclose(nearest, value, rel_tol=1e-14):
        return general(str(value))
    numerator = int(nearest * denominator)
    whole, rest = divmod(numerator, denominator)
    return f"{whole} {rest}/{denominator}" if mixed and whole else f"{numerator}/{denominator}"
