"""A choice item's options, in whichever shape the file has them."""

import re
from collections.abc import Mapping
from operator import contains
from string import ascii_uppercase
from typing import Any

from assay.domain.ids import digest
from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted, trimmed
from assay.readers.inline import runs_in, split_options
from assay.readers.literals import literal_of
from assay.readers.rows import Cell
from assay.readers.values import is_blank, text_of

_LETTERS = frozenset(ascii_uppercase)
_PLAIN_LABELS = frozenset(tuple(ascii_uppercase[:count]) for count in range(2, 27))
_OWN_LABEL = re.compile(r"\s*(?:[(（]([A-Z])[)）]|([A-Z])[.．、)）:：])\s*")
_SPACED_LABEL = re.compile(r"([A-Z])(?:\s+|\Z)(.*)", re.DOTALL)
_SPACED_LINE = re.compile(r"[\r\n]\s*(?=[B-Z](?:\s|\Z))")
# After these the letter is part of the option, as in "A and B" and "C > D".
_GOES_ON = re.compile(r"(?:and|or|only|is|are|to)\b|[和与或及]|[=<>+&] ?[A-Z]\b")
_SEPARATORS = (re.compile(r"[\r\n]+"), re.compile(r"\s(?:\|\||｜｜)\s"), re.compile(r"[|｜]"))


def options_of(value: object) -> tuple[dict[str, str], dict[str, str]]:
    """Texts by capital letter, in order; and the letter of each number, where the file labels options by number."""
    if isinstance(value, (str, Cell)):
        value = _in_cell(trimmed(text_of(value, "options")))
    if isinstance(value, dict):
        if "text" in value and "label" in value:
            value = _paired(value["label"], value["text"])
    elif isinstance(value, list | tuple):
        if all(isinstance(option, dict) and option.keys() >= {"label", "text"} for option in value):
            value = _paired([option["label"] for option in value], [option["text"] for option in value])
        elif all(isinstance(option, dict) and option.keys() == {"key", "value"} for option in value):
            value = _paired([option["key"] for option in value], [option["value"] for option in value])
        else:
            value = without_labels(_lettered(["" if is_blank(text) else text_of(text, "option") for text in value]))
    if type(value) is dict and _is_plain(value):
        return value, {}
    if not isinstance(value, Mapping):
        raise RowError('the options are not a list or object. Put them in columns A, B and so on, or write ["…", "…"].')
    options: dict[str, str] = {}
    numbers: dict[str, str] = {}
    for written, text in value.items():
        label = written if written in _LETTERS else folded(str(written)).strip("().").upper()
        if label not in _LETTERS:
            numbers = numbers or _numbered([str(other) for other in value])
            if (label := numbers.get(str(written))) is None:
                raise RowError(f"an option is labelled {quoted(str(written))}. Label the options A to Z.")
        if label in options:
            raise RowError(f"option {label} is given twice. Keep one.")
        if not is_blank(text):
            options[label] = text_of(text, "option")
    if len(options) == 1:
        raise RowError("there is only one option. Add the others.")
    return dict(sorted(options.items())), numbers


def without_labels(options: dict[str, str]) -> dict[str, str]:
    """Only when every option opens with its own letter is it a label, and not the A of "A. thaliana"."""
    # Most options lack their letter altogether, which is quicker to see.
    if sum(map(contains, options.values(), options)) < 2:
        return options
    found = {label: mark for label, text in options.items() if (mark := _OWN_LABEL.match(text))}
    if len(found) < 2 or any(label not in mark.groups() for label, mark in found.items()):
        # Two or three may well be "A major" and "B minor".
        return (len(options) > 3 and _without_spaced_labels(options)) or options
    # No name starts with "(C)", so those go even where some options have lost theirs.
    if len(found) < sum(map(bool, options.values())) and not all(mark[1] for mark in found.values()):
        return options
    # A label with nothing after it stays, so that the option does.
    return options | {label: options[label][mark.end() :] or options[label] for label, mark in found.items()}


def _without_spaced_labels(options: dict[str, str]) -> dict[str, str]:
    """Nothing unless each reads like CMExam's "B 胰": its own letter, a space, and its text."""
    texts = {}
    for label, text in options.items():
        if not (mark := _SPACED_LABEL.fullmatch(text)) or mark[1] != label:
            return {}
        texts[label] = mark[2]
    goes_on = sum(bool(_GOES_ON.match(text)) for text in texts.values())
    differ = 2 * len(set(texts.values()) - {""}) > len(texts)
    return texts if differ and 2 * goes_on < len(texts) else {}


def shuffled(question: str, right: object, wrong: object, seed: int) -> tuple[dict[str, str], list[str]]:
    """The options and the right one's letters. The order depends on the seed and the item's own text alone."""
    if isinstance(wrong, Cell | str):
        wrong = _in_cell(text_of(wrong, "wrong answers"), alone=True)
    if not isinstance(wrong, list | tuple):
        wrong = [wrong]
    answer = trimmed(text_of(right, "answer"))
    texts = [answer, *(trimmed(text_of(text, "option")) for text in wrong if not is_blank(text))]
    if len(set(texts)) == 1:
        raise RowError("no wrong answer differs from the right one. Add one that does.")
    options = _lettered(sorted(texts, key=lambda text: digest(seed, trimmed(question).replace("\r\n", "\n"), text)))
    return options, [label for label, text in options.items() if text == answer]


def _is_plain(options: dict[Any, Any]) -> bool:
    """Most options need no work, and finding that out is quicker than doing it."""
    if tuple(options) not in _PLAIN_LABELS:
        return False
    try:
        return all(map(str.strip, options.values())) and "".join(options.values()).isprintable()
    except TypeError:
        return False


def _in_cell(text: str, *, alone: bool = False) -> object:
    if (literal := literal_of(text)) is not None:
        return literal
    for small in (False, True):
        if (split := split_options(text, small=small)) and not split[0]:
            return split[1]
    if not text.startswith(("['", '["', "{")) and not runs_in(text):
        lines = [] if alone else list(map(trimmed, _SPACED_LINE.split(text)))
        if len(lines) > 1 and text[0] == "A" and (labelled := _without_spaced_labels(_lettered(lines))):
            return labelled
        for separator in _SEPARATORS:
            parts = [trimmed(part) for part in separator.split(text)]
            # Bars within a formula separate nothing.
            if len(parts) > 1 and all(part and part.count("$") % 2 == 0 for part in parts):
                return parts
    if alone and not re.search("[;；]", text):
        return [text]
    raise RowError(
        f"cannot tell the options apart in {quoted(text)}. Put each on a line of its own, "
        'write a JSON list such as ["…", "…"], or use columns A, B and so on.'
    )


def _paired(labels: object, texts: object) -> dict[str, object]:
    if isinstance(labels, list) and isinstance(texts, list):
        names = [text_of(label, "option's label") for label in labels]
        if len(set(names)) == len(names) == len(texts):
            return dict(zip(names, texts, strict=True))
    raise RowError("the options' labels and texts do not pair up. Give each text a label of its own.")


def _numbered(labels: list[str]) -> dict[str, str]:
    for first in (0, 1):
        numbers = dict(zip(map(str, range(first, first + len(labels))), ascii_uppercase, strict=False))
        if numbers.keys() == set(labels):
            return numbers
    return {}


def _lettered(texts: list[str]) -> dict[str, str]:
    if len(texts) > len(ascii_uppercase):
        raise RowError(f"there are {len(texts)} options. Keep at most {len(ascii_uppercase)}.")
    return dict(zip(ascii_uppercase, texts, strict=False))
