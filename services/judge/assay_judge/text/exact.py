"""Exact match after a conservative normalisation of spacing, typography and case."""

import re
import unicodedata

from assay_judge.text.markup import INVISIBLE, unwrapped

_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿⁱ]+")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_CIRCLED = re.compile("[①-⑳]")
_LOOK_ALIKES = str.maketrans("−–‐‑’‘“”、。⁄", "----''\"\",./")
# A subscript is flattened only where chemists flatten it: 101₂ is not 1012.
_BASE = re.compile("(?<=[0-9])[₀-₉]+")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_\u2e80-\u9fff]+(?!\w)")
_IDLE_SPACE = re.compile(r"(?<![0-9A-Za-z]) | (?![0-9A-Za-z])|(?<=[0-9]) (?=[A-Za-z])")
_SHORT_WORDS = frozenset(
    "the and for of to de von van yes not red ion gas tin air ice oil sun sea war new one two six ten".split()  # noqa: SIM905
)
_UNIT_WITH_PREFIX = re.compile(r"[mp](?:mol|bar|rad|cal|torr|ohm|var|bps|bit|erg)s?", re.IGNORECASE)
# Capitals made only of one-letter element symbols may be a formula: HCHO, COOH.
_FORMULA = re.compile(r"[HBCNOFPSKVYIWU]+")


def same_text(answer: str, reference: str) -> bool:
    """Whether the two are surely the same. False means only that this comparison cannot tell."""
    ours, theirs = _plain(answer), _plain(reference)
    if not ours or not theirs:
        return False
    if _closed_up(ours) == _closed_up(theirs):
        return True
    return _closed_up(_WORD.sub(_folded, ours)) == _closed_up(_WORD.sub(_folded, theirs))


def _plain(text: str) -> str:
    text = _SUPERSCRIPTS.sub(r"^{\g<0>}", text.translate(INVISIBLE))
    text = _CIRCLED.sub(lambda digit: f"({digit[0]})", text)
    text = _BASE.sub(r"_{\g<0>}", _VULGAR_FRACTION.sub(r" \g<0>", text))
    text = unicodedata.normalize("NFKC", unwrapped(text))
    return " ".join(unwrapped(text).translate(_LOOK_ALIKES).split())


def _closed_up(text: str) -> str:
    return _IDLE_SPACE.sub("", text)


def _folded(match: re.Match[str]) -> str:
    """Lower the case of an ordinary word. In symbols, units and formulas, case is meaning."""
    word = match[0]
    if len(word) <= 3:
        ordinary = word.lower() in _SHORT_WORDS
    else:
        regular = word.istitle() or (word.isupper() and not _FORMULA.fullmatch(word))
        ordinary = regular and not _UNIT_WITH_PREFIX.fullmatch(word)
    return word.lower() if ordinary and (word.istitle() or word.isupper()) else word
