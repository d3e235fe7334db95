"""Which options an answer names. Where it could name several sets, the user or the whole file decides."""

import re
import unicodedata
from string import ascii_uppercase

from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted, trimmed
from assay.domain.vocabulary import KeyForm
from assay.readers.conventions import NO_CONVENTIONS, Conventions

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


def key_of(answer: str, options: dict[str, str], conventions: Conventions = NO_CONVENTIONS) -> str:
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


def forms_of(answer: str, options: dict[str, str]) -> frozenset[KeyForm]:
    return frozenset(_readings(answer, options))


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


def _readings(answer: str, options: dict[str, str]) -> dict[KeyForm, str]:
    readings = {}
    if letter := _labelled(answer, options):
        readings[KeyForm.LETTER] = letter
    elif (letters := letters_of(answer)) and set(letters) <= options.keys():
        readings[KeyForm.LETTER] = "".join(sorted(letters))
    if _NUMBERS.fullmatch(narrow := unicodedata.normalize("NFKC", answer)):
        numbers = {int(number) for number in re.findall(r"\d+", narrow.replace(".0", ""))}
        for form, first in ((KeyForm.FROM_0, 0), (KeyForm.FROM_1, 1)):
            labels = sorted(chr(ord("A") + number - first) for number in numbers)
            if set(labels) <= options.keys():
                readings[form] = "".join(labels)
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
