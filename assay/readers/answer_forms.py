"""The ways in which other people's files write an answer: lists, blanks, worked solutions, units."""

import re

from assay.domain.json_values import RowError
from assay.domain.text import quoted, trimmed
from assay.domain.vocabulary import ListKeys
from assay.readers.inline import runs_in
from assay.readers.keys import letters_of

# Two underscores are more often code, and () a call.
UNDERLINE = re.compile(r"___+|＿＿+|\\_(?:\\_)+|\\underline\{\s*(?:\\q?quad|\\hspace|\})")
_QUAD = r"[\s$]*+\\q?quad[\s$]*+[)）]"
BLANK = re.compile(UNDERLINE.pattern + rf"|（\s*）|\(\s+\)|\({_QUAD}|（{_QUAD}")
_SEMICOLON = re.compile(r"(?<!\\)[;；]")
_FINAL = re.compile(r"(?<!\S)#### *(-?\$?[\d.,/]+%?)\Z")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_NUMBER = re.compile(r"[-+−]?[\d.,/]*\d\.?(?:[eE][-+]?\d+|\s*(?:[×x*]|\\times)\s*10\S+)?")
_SCALE = re.compile(r"(\$?)\s*(?=10\s*(?:\^|[⁻⁰¹²³⁴-⁹]))")
_DEGREES = re.compile(r"\$?(?:\{ ?\})?\^\{?\\circ\}?\$?")
# Textbooks have units too.
_NO_UNIT = re.compile(r"(?:unit|chapter)?\s*\d+|第.*|.*单元|[-—/无]|none|n/a|[$\s]*", re.IGNORECASE)


def list_meaning(answers: list[str], question: str, has_options: bool, several: bool) -> str:
    """What a list of several answers stands for, outside Assay's own `reference`."""
    lettered = all(len(letters_of(answer)) == 1 for answer in answers)
    runs = runs_in(question) if lettered and not has_options else 0
    shown = quoted(", ".join(answers))
    if runs == len(answers):
        return ListKeys.BLANKS
    if has_options or runs:
        if several and runs < 2:
            return ListKeys.ALL
        if any(len(answer) > 1 and answer.isupper() for answer in answers) and all(map(letters_of, answers)):
            return ListKeys.ANY
        raise RowError(
            f"the answer is the list {shown}. Give --list-keys all if a reply must choose them all, or --list-keys any "
            f"if one is enough{', or --list-keys blanks if each answers a part of the question' if runs else ''}."
        )
    if len(BLANK.findall(question)) == len(answers):
        raise RowError(
            f"the answer is the list {shown}, and the question has as many blanks. "
            "Give --list-keys blanks if each fills one, or --list-keys any if they are alternatives."
        )
    return ListKeys.ANY


def blanks_in(answer: str, question: str) -> list[str]:
    """An answer's parts between semicolons, if the question has exactly one blank for each. Else nothing."""
    parts = [trimmed(part) for part in _SEMICOLON.split(answer.rstrip(";；"))]
    whole = all(part and part.count("{") == part.count("}") and _is_closed(part) for part in parts)
    if len(parts) < 2 or not whole or len(BLANK.findall(question)) != len(parts):
        return []
    # One pair of dollars may stand around them all.
    return (
        [f"${part.strip('$')}$" for part in parts]
        if answer.count("$") == 2 and answer[0] == answer[-1] == "$"
        else parts
    )


def final_answer(answer: str) -> tuple[str, str] | None:
    """The number after GSM8K's ####, and the working before it."""
    if not (found := _FINAL.search(answer)):
        return None
    number = found[1].replace(",", "") if _GROUPED.fullmatch(found[1]) else found[1]
    return number, answer[: found.start()].rstrip()


def with_unit(answer: str, unit: str) -> str:
    number = answer[1:-1].strip() if answer[0] == answer[-1] == "$" else answer
    if len(answer) > 100 or not _NUMBER.fullmatch(number) or _NO_UNIT.fullmatch(unit):
        return answer
    answer = number
    if _DEGREES.fullmatch(unit):
        return f"{answer}°"
    if scale := _SCALE.match(unit):
        return f"${answer} \\times {unit[scale.end() :]}" if scale[1] else f"{answer} × {unit}"
    return f"${answer} {unit[1:].lstrip()}" if unit.startswith("$") else f"{answer} {unit}"


def _is_closed(part: str) -> bool:
    # Counted together, as an interval such as (0, 1] is whole.
    return sum(map(part.count, "([（")) == sum(map(part.count, ")]）"))
