"""What a row's key means where only the file's other keys can tell."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from assay.domain.text import folded, theme_key
from assay.domain.vocabulary import KeyForm
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.labels import inferred_labels, label_word
from assay.readers.names import PLACEHOLDERS

_NUMBERED = re.compile(r"(\D{0,20})(\d{1,18})")
_PADDED = re.compile(r"0[0-9]{2}")
_UP_TO_999 = re.compile(r"[0-9]{1,3}")
# Fewer keys may rise, or be all alike, by chance.
_FEWEST_IDS = 5
_FEWEST_ALIKE = 3


class Key(NamedTuple):
    place: str
    theme: str
    answer: str
    # The forms in which it names options. None in a row without options.
    forms: frozenset[KeyForm] | None


class Conventions:
    """How one file writes its keys. The file is read for each question once, and only if a row needs it."""

    def __init__(self, hints: Hints = NO_HINTS, keys: Callable[[], Iterable[Key]] = tuple) -> None:
        self.hints = hints
        self._keys = keys

    @cached_property
    def ruled_out(self) -> dict[KeyForm, str]:
        """For each form, the first row whose key cannot be in it."""
        places: dict[KeyForm, str] = {}
        for key in self._keys():
            # A key that fits no form is a fault of its own row, and says nothing of the others.
            if key.forms:
                for form in KeyForm:
                    if form not in key.forms:
                        places.setdefault(form, key.place)
        return places

    def labels_for(self, answer: str, theme: str) -> list[str]:
        """Nothing unless all keys of the file, or else of the theme, are labels: a lone NO may be nitric oxide."""
        if label_word(answer):
            for words in (self._label_words[None], self._label_words[theme_key(theme)]):
                if "" not in words and (len(words) > 1 or words.total() >= _FEWEST_ALIKE):
                    return inferred_labels(answer, words)
        return []

    def unpadded(self, answer: str) -> str:
        """AIME writes every answer with three digits, so its 024 is 24."""
        return str(int(answer)) if _PADDED.fullmatch(answer) and self._are_small_numbers else answer

    @cached_property
    def are_ids(self) -> bool:
        """Whether the keys count up, as 1, 2, 5 or q1, q2, q3 do, in the order of numbers or of text."""
        as_numbers = as_text = True
        count = 1
        for one, other in pairwise(self._open_keys()):
            first, second = _NUMBERED.fullmatch(one), _NUMBERED.fullmatch(other)
            if not first or not second or first[1] != second[1]:
                return False
            as_numbers &= int(first[2]) < int(second[2])
            as_text &= one < other
            count += 1
        return count >= _FEWEST_IDS and (as_numbers or as_text)

    @cached_property
    def _label_words(self) -> defaultdict[str | None, Counter[str]]:
        """By theme, and under None for the whole file."""
        words: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        for key in self._keys():
            if key.forms is None and folded(key.answer) not in PLACEHOLDERS:
                for group in (None, theme_key(key.theme)):
                    words[group][label_word(key.answer)] += 1
        return words

    @cached_property
    def _are_small_numbers(self) -> bool:
        keys: set[str] = set()
        for key in self._open_keys():
            if not _UP_TO_999.fullmatch(key):
                return False
            keys.add(key)
        # Bits, and Miller indices such as 001, keep their zeros.
        return len(keys) > 1 and not set("".join(keys)) <= set("012")

    def _open_keys(self) -> Iterable[str]:
        return (key.answer for key in self._keys() if key.forms is None)


NO_CONVENTIONS = Conventions()
