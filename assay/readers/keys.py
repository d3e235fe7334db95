"""What a key means: the options that it names, or its set of labels. In doubt, the file's other keys decide."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

from assay.domain.column_names import PLACEHOLDERS
from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted, theme_key, trimmed
from assay.domain.vocabulary import KeyForm
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.labels import inferred_labels, label_word

_LETTERS = frozenset(ascii_uppercase)
_BETWEEN_LETTERS = re.compile(r"\band\b|[\s,、;。.&+和与()\[\]【】'\"]")
_NUMBERS = re.compile(r"[(\[]?\d\d?(?:\.0)?(?:[\s,、;]+\d\d?)*[)\]]?")
_NAMED = r"(?i:option|choice|选项)?\s*[(\[]?(?P<letter>[A-Za-z])"
# "C. tetragonal", "C (tetragonal)", "tetragonal (C)" and "Option C".
_LABELLED = (
    re.compile(rf"{_NAMED}[.、):\s]\s*(?P<text>.+)", re.DOTALL),
    re.compile(rf"{_NAMED}[.)\]]?\s*[(\[](?P<text>.+)[)\]]", re.DOTALL),
    re.compile(rf"{_NAMED}[)\]]?\s*[-–—=]\s*(?P<text>.+)", re.DOTALL),
    re.compile(r"(?P<text>.+)\((?P<letter>[A-Z])\)", re.DOTALL),
    re.compile(r"(?i:option|choice|选项)\s*(?P<letter>[A-Z])(?P<text>)"),
)
_WORDING = {
    KeyForm.LETTER: "as letters",
    KeyForm.FROM_0: "if options count from 0",
    KeyForm.FROM_1: "if options count from 1",
    KeyForm.TEXT: "as an option's text",
}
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
    options: dict[str, str]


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
            if key.options and (forms := _readings(key.answer, key.options)):
                for form in _WORDING:
                    if form not in forms:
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
            if not key.options and folded(key.answer) not in PLACEHOLDERS:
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
        return (key.answer for key in self._keys() if not key.options)


NO_CONVENTIONS = Conventions()


def key_of(answer: str, options: dict[str, str], conventions: Conventions) -> str:
    """The sorted letters that `answer` names."""
    told = conventions.hints.key_form
    if answer in options and told != KeyForm.TEXT and answer not in options.values():
        return answer
    readings = _readings(answer, options)
    if told in readings:
        return readings[KeyForm(told)]
    counted = KeyForm.FROM_0 in readings or KeyForm.FROM_1 in readings
    if told and (counted or (readings and _NUMBERS.fullmatch(answer) and told != KeyForm.LETTER)):
        raise RowError(f"the answer {quoted(answer)} names no option under --key-form {told}. Correct one of the two.")
    if not readings:
        raise RowError(_why_not(answer, options))
    if not _NUMBERS.fullmatch(answer) and not counted and len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    ruled_out = conventions.ruled_out
    possible = {key for form, key in readings.items() if form not in ruled_out}
    # Among blood groups, AB is one option or two, however the other rows write their keys.
    if KeyForm.TEXT in readings and any(len(key) > 1 for key in possible):
        ruled_out, possible = {}, set(readings.values())
    if len(possible) == 1:
        return possible.pop()
    if answer in options and KeyForm.LETTER not in ruled_out:
        return answer
    if possible:
        readings = {form: key for form, key in readings.items() if form not in ruled_out}
        cause = "nothing in the file says which"
    else:
        cause = "that does not fit " + " or ".join(dict.fromkeys(ruled_out[form] for form in readings))
    meanings = " and ".join(f"{key} {_WORDING[form]}" for form, key in readings.items())
    flags = " or ".join(f"--key-form {form}" for form in readings)
    raise RowError(f"the answer {quoted(answer)} means {meanings}, but {cause}. Give {flags}, or correct the answer.")


def letters_of(answer: str) -> str:
    """The capitals in an answer that could be a key, else nothing."""
    letters = _BETWEEN_LETTERS.sub("", unicodedata.normalize("NFKC", answer)).upper()
    return letters if set(letters) <= _LETTERS and len(set(letters)) == len(letters) else ""


def _labelled(answer: str, options: dict[str, str]) -> str:
    """The letter of a key that gives an option's letter together with that option's text."""
    for pattern in _LABELLED if len(answer) > 3 else ():
        if (found := pattern.fullmatch(_narrow(answer))) and (letter := found["letter"].upper()) in options:
            text, own = trimmed(found["text"]), _narrow(options[letter])
            # Where "CO" and "Co" are both options, case decides.
            if not text or text == own or (text.lower() == own.lower() and text not in options.values()):
                # "A, B" and "A B" are two keys, even if option A reads B.
                return "" if text in options and "(" not in answer and "." not in answer else letter
    return ""


def _narrow(text: str) -> str:
    return trimmed(unicodedata.normalize("NFKC", text)).rstrip(".。")


@lru_cache(maxsize=1024)
def _by_position(answer: str, labels: str) -> dict[KeyForm, str]:
    """The options that an answer names as letters or as numbers, whatever their texts."""
    keys = {KeyForm.LETTER: sorted(letters_of(answer))}
    if _NUMBERS.fullmatch(narrow := unicodedata.normalize("NFKC", answer)):
        numbers = {int(number) for number in re.findall(r"\d+", narrow.replace(".0", ""))}
        for form, first in ((KeyForm.FROM_0, 0), (KeyForm.FROM_1, 1)):
            keys[form] = sorted(chr(ord("A") + number - first) for number in numbers)
    return {form: "".join(key) for form, key in keys.items() if key and set(key) <= set(labels)}


def _readings(answer: str, options: dict[str, str]) -> dict[KeyForm, str]:
    """The options that an answer names, in each form that it could have."""
    readings = dict(_by_position(answer, "".join(options)))
    if letter := _labelled(answer, options):
        readings[KeyForm.LETTER] = letter
    twins = [label for label, text in options.items() if trimmed(text) == answer]
    if not twins and not readings:
        twins = [label for label, text in options.items() if trimmed(text).lower() == answer.lower()]
    if not twins and any(len(key) > 1 for key in readings.values()):
        twins = [label for label, text in options.items() if folded(text) == folded(answer)]
    if len(twins) == 1:
        readings[KeyForm.TEXT] = twins[0]
    return readings


def _why_not(answer: str, options: dict[str, str]) -> str:
    said = f"the answer is {quoted(answer)}"
    if len(twins := [label for label, text in options.items() if trimmed(text).lower() == answer.lower()]) > 1:
        return f"{said}, which is the text of options {' and '.join(twins)}. Write the letter, or make them differ."
    if not (missing := sorted(set(letters_of(answer)) - options.keys())):
        return f'{said}, which does not name options. Write their letters, as in "B" or "AC".'
    labels = "".join(options)
    span = f"A to {labels[-1]}" if ascii_uppercase.startswith(labels) else ", ".join(labels)
    way_out = f"Add option {missing[0]} or correct the answer" if len(missing) == 1 else "Correct the answer"
    return f"{said} but the options are {span}. {way_out}."
