"""The ways in which files write an answer: alternatives, blanks, lists, spans, worked solutions and units."""

import re
from collections.abc import Mapping
from typing import Any

from assay.domain.json_values import RowError, parse_json
from assay.domain.text import quoted, trimmed
from assay.domain.vocabulary import ListKeys
from assay.readers.inline import runs_in
from assay.readers.keys import letters_of
from assay.readers.literals import literal_of
from assay.readers.rows import Cell
from assay.readers.values import is_blank, text_of, text_or_json

# Doubled, because |x| and "a; b" are answers. The spaces keep ||x|| and AB||CD whole.
_ALTERNATIVES = re.compile(r"\s(?:\|\||｜｜)\s")
_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#N/A", "#NULL!"})
_BLANKS = re.compile(r";;|；；")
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
_BOX = re.compile(r"\\(?:boxed|fbox)(?![a-zA-Z])\s*(?:(\{)|([^\s${}]+))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def answers_of(reference: object, blanks: object) -> list[list[str]]:
    """The alternatives of each blank. Any other item has one list of them."""
    if blanks is None:
        if type(reference) is str and reference.isprintable() and (text := trimmed(reference)):
            return [[text]]
        if isinstance(reference, Cell):
            listed = _strings_in(reference)
            return [_alternatives(listed)] if listed else _split(reference.text)
        return [_alternatives(reference)]
    if reference is not None:
        raise RowError('the row has both an answer and "blanks". Keep one of the two.')
    if isinstance(blanks, Cell):
        if not (listed := _json_list(blanks.text)):
            return _split(blanks.text)
        blanks = listed
    if not isinstance(blanks, list | tuple):
        raise RowError('"blanks" is not a list. Write one answer for each blank, as in ["La", "Ce"].')
    return [_alternatives(blank) for blank in blanks]


def is_list(reference: object) -> bool:
    return bool(_strings_in(reference)) if isinstance(reference, Cell) else isinstance(reference, list | tuple)


def json_answers(reference: object) -> list[str]:
    """The alternatives, each as JSON text."""
    if isinstance(reference, Cell):
        reference = _json_list(reference.text) or reference
    values = reference if isinstance(reference, list | tuple) else [reference]
    return _alternatives([text_or_json(value, "answer") for value in values])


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


def span_texts(answer: object) -> object:
    """The distinct texts of SQuAD's spans, as one object of lists or a list of objects. Any other answer as it is."""
    if isinstance(answer, Cell):
        if not answer.text.startswith(("{", "[{")) or "answer_start" not in answer.text:
            return answer
        if (answer := literal_of(answer.text)) is None:
            raise RowError("the answer is an object of spans that cannot be read. Save the file as JSON or Parquet.")
    spans: list[Any] = answer if isinstance(answer, list) else [answer]
    if not all(isinstance(span, dict) and span.keys() >= {"text", "answer_start"} for span in spans):
        return answer
    texts = [text for span in spans for text in (span["text"] if isinstance(span["text"], list) else [span["text"]])]
    if not texts:
        raise RowError("the answer has no span, so the question is unanswerable. Write an answer, or remove the row.")
    return list(dict.fromkeys(text_of(text, "answer") for text in texts))


def boxed_answer(solution: str) -> str:
    """Nothing if the solution has no box."""
    answers: dict[str, None] = {}
    at = 0
    while box := _BOX.search(solution, at):
        at = _closing_brace(solution, box.end()) if box[1] else box.end()
        answers[trimmed(solution[box.end() : at]) if box[1] else box[2].rstrip(".,")] = None
    if len(answers) > 1:
        raise RowError(
            f"there is no answer, and the solution boxes several: {quoted(', '.join(answers))}. "
            'Give the answer in a column named "answer".'
        )
    return next(iter(answers), "")


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.start()
    raise RowError("there is no answer, and the solution's box is never closed. Add the missing brace.")


def _is_closed(part: str) -> bool:
    # Counted together, as an interval such as (0, 1] is whole.
    return sum(map(part.count, "([（")) == sum(map(part.count, ")]）"))


def _strings_in(cell: Cell) -> list[object] | None:
    """A cell such as [1, 2] is an interval, so only a list of strings counts."""
    listed = literal_of(cell.text) if cell.text.startswith(('["', "['")) else None
    return listed if isinstance(listed, list) else None


def _json_list(text: str) -> list[object] | None:
    try:
        value = parse_json(text)
    except RowError:
        return None
    return value if isinstance(value, list) else None


def _split(cell: str) -> list[list[str]]:
    if cell in _SPREADSHEET_ERRORS:
        raise RowError(
            f"the answer is the spreadsheet error {cell}. Format the cell as text and type it again, "
            f'or write ["{cell}"] if that is the answer.'
        )
    if cell.isalnum():
        return [[cell]]
    return [_alternatives(_ALTERNATIVES.split(f" {blank} ")) for blank in _BLANKS.split(cell)]


def _alternatives(value: object) -> list[str]:
    texts = []
    for alternative in value if isinstance(value, list | tuple) and value else [value]:
        if is_blank(alternative):
            raise RowError("one of the answer's blanks or alternatives is empty. Fill it in or remove it.")
        if not isinstance(alternative, str) and isinstance(alternative, list | tuple | Mapping):
            raise RowError(
                'the answer holds an object or a nested list. Write text, use "blanks" for several blanks, '
                "or make the type tool_call."
            )
        texts.append(trimmed(text_of(alternative, "answer")))
    return texts
