"""Compares calls with their reference."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from assay.domain.json_values import Number
from assay.domain.text import folded, quoted
from assay.domain.tool_calls import ONE_OF, OPTIONAL, Call
from assay.messages import msg
from assay_judge.tools.literals import Repeated

# What providers put before a tool's name.
_NAMESPACE = re.compile(r"^(?:functions|default_api)\.")
_IDENTIFIER = re.compile(r"[!-~]*")
_CHINESE_NAME = re.compile(r"[\u4e00-\u9fff]{1,4}")


class Likeness(IntEnum):
    DIFFERENT = 0
    UNKNOWN = 1
    EQUAL = 2


class Match(NamedTuple):
    likeness: Likeness
    reason: str = ""


_EQUAL = Match(Likeness.EQUAL)
_UNKNOWN = Match(Likeness.UNKNOWN)


def match_calls(given: Sequence[Call], wanted: Sequence[Call]) -> Match:
    """Calls that are made together may come in any order."""
    if len(given) != len(wanted):
        return _different(
            msg("Calls made: {count}. Calls in the reference: {total}.", count=len(given), total=len(wanted))
        )
    given_forms, wanted_forms = Counter(map(form_of, given)), Counter(map(form_of, wanted))
    spare, missing = given_forms - wanted_forms, wanted_forms - given_forms
    rivals = [call for call in given if form_of(call) in spare]
    worst = _worst(best_match(rivals, call) for call in wanted if form_of(call) in missing)
    # With accepted values, one call may fit two of the reference's, and must not stand for both.
    if missing.total() > 1 and worst.likeness == Likeness.EQUAL and not _pair_off(given, wanted, Likeness.EQUAL):
        return _UNKNOWN if _pair_off(given, wanted, Likeness.UNKNOWN) else _different("A call is missing.")
    return worst


def widest(references: Sequence[list[Call]]) -> list[list[Call]]:
    """Without the examples of the next reference's accepted values, which know nothing of its optional arguments."""
    return [
        calls
        for n, calls in enumerate(references)
        if all(match_calls(calls, later).likeness != Likeness.EQUAL for later in references[n + 1 : n + 2])
    ]


def _pair_off(given: Sequence[Call], wanted: Sequence[Call], least: Likeness) -> bool:
    from scipy.optimize import linear_sum_assignment

    misfits = [[best_match([call], other).likeness < least for other in wanted] for call in given]
    return not any(misfits[row][column] for row, column in zip(*linear_sum_assignment(misfits), strict=True))


def best_match(given: Iterable[Call], wanted: Call) -> Match:
    named = [_pairs(call.arguments, wanted.arguments, "") for call in given if _name(call) == _name(wanted)]
    return max(named, default=_different(msg("A call of {tool} is missing.", tool=quoted(wanted.name))))


def form_of(value: object) -> Hashable:
    """Equal for equal values, whatever the order of keys and the spelling of numbers. True is not 1."""
    if isinstance(value, Call):
        return "call", _name(value), form_of(value.arguments)
    if isinstance(value, Repeated):
        forms = frozenset(map(form_of, value))
        return ("repeated", forms) if len(forms) > 1 else form_of(value.first)
    if isinstance(value, dict):
        return frozenset((key, form_of(member)) for key, member in value.items())
    if isinstance(value, list):
        return "list", tuple(map(form_of, value))
    return ("number", Decimal(value.text)) if isinstance(value, Number) else value


def _name(call: Call) -> str:
    return _NAMESPACE.sub("", call.name)


def _values(given: object, wanted: object, path: str) -> Match:
    if isinstance(wanted, dict) and isinstance(accepted := wanted.get(ONE_OF), list) and accepted:
        return max(_values(given, value, path) for value in accepted)
    if isinstance(given, dict) and isinstance(wanted, dict):
        return _pairs(given, wanted, f"{path}.")
    if form_of(given) == form_of(wanted):
        return _EQUAL
    if isinstance(given, Repeated):
        return _different(msg("The argument {name} is given twice, with different values.", name=quoted(path)))
    if isinstance(given, list) and isinstance(wanted, list) and len(given) == len(wanted):
        # Order counts in a pair of coordinates, and not in a list of guests.
        if Counter(map(form_of, given)) == Counter(map(form_of, wanted)):
            return _UNKNOWN
        return _worst(_values(*pair, path) for pair in zip(given, wanted, strict=True))
    if isinstance(given, str) and isinstance(wanted, str) and _may_be_reworded(given, wanted):
        return _UNKNOWN
    return _different(msg("The argument {name} differs from the reference.", name=quoted(path)))


def _pairs(given: dict[str, object], wanted: dict[str, object], prefix: str) -> Match:
    matches = [_values(given[key], value, prefix + key) for key, value in wanted.items() if key in given]
    for key in wanted.keys() - given.keys():
        if (value := wanted[key]) is None:
            matches.append(_UNKNOWN)
        elif not (isinstance(value, dict) and value.get(OPTIONAL) is True):
            matches.append(_different(msg("The argument {name} is missing.", name=quoted(prefix + key))))
    # A further argument may only spell out the tool's default.
    return _worst([*matches, _UNKNOWN] if given.keys() - wanted.keys() else matches)


def _may_be_reworded(given: str, wanted: str) -> bool:
    if folded(given) == folded(wanted):
        return True
    if not given.strip() or (_IDENTIFIER.fullmatch(given) and _IDENTIFIER.fullmatch(wanted)):
        return False
    return not (_CHINESE_NAME.fullmatch(given) and _CHINESE_NAME.fullmatch(wanted) and set(given).isdisjoint(wanted))


def _different(reason: str) -> Match:
    return Match(Likeness.DIFFERENT, reason)


def _worst(matches: Iterable[Match]) -> Match:
    return min(matches, default=_EQUAL)
