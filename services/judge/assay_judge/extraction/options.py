"""Recognise an item's options in a reply by their text, or by their value: 0.25, 25% and \\frac{1}{4} are one."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

from assay_judge.extraction.typography import plain
from assay_judge.text.tracing import as_lines

LABELLED = re.compile(r"(?<![A-Za-z0-9])(?:\(?([A-Z])(?:[.:)、]|\s?选?项)|(?:选项|[Oo]ption) ?([A-Z])(?![A-Za-z]))")
_ENTRY = re.compile(r"[\s.。;:,、\-]{0,8}?(?<![A-Za-z0-9])[(【\[]?([A-Z])(?:选项)? ?[.:)、】\]]:? ?")
_GOES_ON = re.compile(r"[A-Za-z0-9^/²³]|[.,]\d")
# Most single letters are variables, and some words scale the number: 2x and 2 million are not 2.
_QUANTITY = re.compile(
    r"(-?)(?:\\[dt]?frac\{(\d{1,9})\}\{([1-9]\d{0,8})\}|(\d{1,20}(?:,\d{3}){0,6}(?:\.\d{1,20})?)(?:/([1-9]\d{0,8}))?) ?"
    r"(?:(\\?%)|((?!hundred|thousand|[mb]illion|percent|pi\b|squared|cubed)"
    r"(?:[A-Za-z]{2,12}|°[CF]?|[℃Ω]|(?<= )[AJKLNVWghms]|m(?=/))(?:[/·][A-Za-z]{1,4}|\^\{?-?\d\}?|[²³]){0,4}"
    r"|(?:(?![十百千万亿分倍成折])[\u4e00-\u9fff]){1,4}))?(?= ?[\n。;)}]|[.,](?!\d)|\Z)"
)
_PLAIN_POWERS = str.maketrans("²³", "23", "^{}")


class Options:
    """An item's options, compared without regard to spacing, styling or the case of words."""

    def __init__(self, options: Mapping[str, str]) -> None:
        self._given = options
        self.letters = sorted(options)

    @cached_property
    def texts(self) -> dict[str, str]:
        return {letter: plain(text).strip(" \n.。;,") for letter, text in self._given.items()}

    def labelled(self, text: str) -> set[str]:
        """The options whose letter occurs as a label: "B.", "(B)", "option B"."""
        return {a or b for a, b in LABELLED.findall(text)} & set(self.letters)

    def end_of(self, letter: str, text: str, at: int) -> int | None:
        """Where this option's text ends, if it is written out in full at `at`."""
        wanted = self.texts.get(letter, "")
        for char in "".join(wanted.split()):
            at += text.startswith((" ", "\n"), at)
            # Case tells Co from CO, but not Cerium from cerium.
            if text[at : at + 1] != char and not (len(wanted) > 4 and text[at : at + 1].lower() == char.lower()):
                return None
            at += 1
        return None if not wanted or (wanted[-1].isascii() and _GOES_ON.match(text, at)) else at

    def written_at(self, text: str, at: int) -> tuple[str, int] | None:
        """The one option whose text starts at `at`, preferring the longest, and where it ends."""
        ends = {letter: end for letter in self.letters if (end := self.end_of(letter, text, at))}
        longest = [letter for letter, end in ends.items() if end == max(ends.values())]
        return (longest[0], ends[longest[0]]) if len(longest) == 1 else None

    def valued_at(self, text: str, at: int) -> tuple[str, int] | None:
        """The one option that is the number at `at`, where the two do not name different units."""
        if not (given := _QUANTITY.match(text, at)):
            return None
        value, unit = _value_and_unit(given)
        offered = {letter: _value_and_unit(q) for letter, t in self.texts.items() if (q := _QUANTITY.fullmatch(t))}
        same = [letter for letter, (v, u) in offered.items() if v == value and (u == unit or not (u and unit))]
        return (same[0], given.end()) if len(same) == 1 else None

    def mentioned(self, text: str) -> set[str]:
        """The options whose words occur, other than inside a longer option. Numbers and symbols turn up by chance."""
        found: set[str] = set()
        text = text.lower()
        for letter in sorted(self.letters, key=lambda letter: -len(self.texts[letter])):
            words = self.texts[letter].lower()
            if words in text and re.search(r"(?<![\\a-z])[^\W\d_]{3}|^[\u4e00-\u9fff]{2}", words):
                text, count = re.subn(rf"(?<![a-z]){re.escape(words)}(?![a-z])", "\n", text)
                found.update(twin for twin, same in self.texts.items() if count and same.lower() == words)
        return found

    def without_listings(self, text: str) -> tuple[str, int]:
        """The text without bare repetitions of the whole option list, and how many there were."""
        between, start = [], 0
        for first in _ENTRY.finditer(text):
            at: int | None = first.start()
            for letter in self.letters if first.start() >= start else "?":
                entry = None if at is None else _ENTRY.match(text, at)
                at = self.end_of(letter, text, entry.end()) if entry and entry[1] == letter else None
            if at is not None and len(self.letters) > 1:
                between.append((start, first.start()))
                start = at
        # A reply that loops over the list stops somewhere in its last copy.
        last = text[slice(*between[-1])] if between else ""
        loops = len(between) > 1 and text.startswith(last, start) and _ENTRY.match(text, start + len(last))
        rest = "" if loops else text[start:].lstrip(".。;,、")
        return as_lines(text, [*between, (len(text) - len(rest), len(text))]), len(between)

    def listed_from(self, text: str, at: int) -> bool:
        """Whether two successive letters head entries of a list here, whatever the entries say."""
        first = _ENTRY.match(text, at)
        second = first and LABELLED.search(text, first.end() + 1, first.end() + 300)
        return bool(first and second and second[1] == chr(ord(first[1]) + 1) and "项" not in second[0])


def _value_and_unit(quantity: re.Match[str]) -> tuple[Fraction, str]:
    sign, above, below, number, divisor, percent, unit = quantity.groups("")
    value = Fraction(sign + (above or number).replace(",", "")) / int(below or divisor or 1) / (100 if percent else 1)
    return value, unit.translate(_PLAIN_POWERS)
