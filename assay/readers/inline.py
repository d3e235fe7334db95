"""Options that are written one after another in a text."""

import re
import unicodedata
from string import ascii_uppercase
from typing import NamedTuple

from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.readers.keys import letters_of

_MARK = re.compile(r"(?<![A-Za-z\\_^])(?:[(（]([A-ZＡ-Ｚ])[)）]|(?<![(（°])([A-ZＡ-Ｚ])([.．、)）:：]))")
_SMALL_MARK = re.compile(r"(?<!\S)(?:[(（]([a-z])[)）]|([a-z]) ?([.．、)）]))")
_SMALL_LINE = re.compile(r"(?m)^[ \t]*[(（]?[a-z][.．、)）]")
_STATED_KEY = re.compile(r"(?:\b[Aa]nswer\s*[:：]|答案\s*[:：】])\s*[(（]?[A-J]+\b")
_JOINED = re.compile(r"(?:\S\s(?:and|or|versus|vs\.?)|还是|以及)\Z")


class _Mark(NamedTuple):
    letter: str
    style: str
    start: int
    end: int


def runs_in(text: str) -> int:
    """How often a mark for A is followed by one for B."""
    return "".join(mark.letter for mark in _marks(text, _MARK)).count("AB")


def split_options(text: str, *, small: bool = False) -> tuple[str, dict[str, str]] | None:
    """What comes before the options, and the options. None unless there is just one way to cut the text."""
    marks = _marks(text, _SMALL_MARK if small else _MARK)
    opening = [
        mark
        for mark in marks
        if mark.start == 0 or text[max(mark.start - 9, 0) : mark.start].rstrip(" \t　").endswith("\n")
    ]
    for candidates in (opening, marks):
        runs = [_run([m for m in candidates if m.style == style], text) for style in {m.style for m in candidates}]
        runs.sort(key=len, reverse=True)
        if not runs or not runs[0] or (len(runs) > 1 and len(runs[1]) == len(runs[0])):
            continue
        run = runs[0]
        if candidates is marks and _is_prose(text[: run[0].start], list(_texts(run, text).values())):
            return None
        following = chr(ord(run[-1].letter) + 1)
        # The last option would swallow one that is marked in another way.
        if not any(m.letter == following and m.start > run[-1].end and text[m.start - 1].isspace() for m in marks):
            return text[: run[0].start].rstrip(), _texts(run, text)
    return None


def options_in(question: str, answer: str, is_choice: bool) -> tuple[str, dict[str, str]] | None:
    """The stem and the options, if the question holds options and the answer is one of them."""
    # Small letters also number a question's parts, so they count only with a line each.
    if len(answer) == 1 and (lines := _SMALL_LINE.findall(question)):
        stem, options = split_options(question, small=True) or ("", {})
        if stem and len(options) == len(lines) and answer.upper() in options:
            return stem, options
    if ("B" not in question and "Ｂ" not in question) or not runs_in(question):
        return None
    letters = letters_of(answer)
    lettered = bool(letters) and max(letters) <= "J" and (len(letters) == 1 or answer.isupper())
    stem, options = split_options(question) or ("", {})
    named = answer in options.values() or (letters and set(letters) <= options.keys())
    if stem and (is_choice or lettered or named):
        if _STATED_KEY.search(options[max(options)]):
            raise RowError("the question ends in its answer, which the model would see. Remove it from there.")
        return stem, options
    if is_choice or lettered:
        raise RowError(
            "the options seem to be inside the question, but there is no one way to cut them out. Put each on a "
            "line of its own or in columns A, B and so on, or give the row a type other than choice (--type)."
        )
    if stem and answer.isdecimal() and int(answer) <= len(options):
        raise RowError(
            f"the question seems to hold options, and the answer {quoted(answer)} may name one. "
            "Give --type choice if it does, or --type short_answer if not."
        )
    return None


def without_options(question: str, options: dict[str, str]) -> str:
    """Some files have the options in the question as well, and the model should not see them twice."""
    if question.rstrip().endswith(options[next(reversed(options))].rstrip()):
        stem, repeated = split_options(question) or ("", {})
        if stem and repeated == {label: text.strip() for label, text in options.items()}:
            return stem
    return question


def _is_prose(stem: str, texts: list[str]) -> bool:
    """Whether the sentence runs on through the marks, as in "Compare (A) iron and (B) tin. Which is denser?"."""
    *earlier, last = texts
    joined = _JOINED.search(earlier[-1]) and not _JOINED.search(last)
    asks_last = last.endswith(("?", "？")) and not any(text.endswith(("?", "？")) for text in earlier)
    return bool(stem.strip() and (joined or (asks_last and not re.search("[?？]", stem))))


def _marks(text: str, pattern: re.Pattern[str]) -> list[_Mark]:
    return [
        _Mark(_narrow(found[1] or found[2]).upper(), _narrow(found[3] or ""), *found.span())
        for found in pattern.finditer(text)
    ]


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _run(marks: list[_Mark], text: str) -> list[_Mark]:
    letters = "".join(mark.letter for mark in marks)
    if letters.count("A") != 1:
        return []
    run: list[_Mark] = []
    for mark in marks[letters.index("A") :]:
        ahead = ascii_uppercase.index(mark.letter) - len(run)
        if ahead == 0:
            run.append(mark)
        # A letter far ahead ends a sentence, as in "300 K."; a near one is a mark repeated or skipped.
        elif ahead < 2:
            return []
    return run if len(run) > 1 and all(_texts(run, text).values()) else []


def _texts(run: list[_Mark], text: str) -> dict[str, str]:
    ends = [mark.start for mark in run[1:]] + [len(text)]
    return {mark.letter: text[mark.end : end].strip() for mark, end in zip(run, ends, strict=True)}
