"""A row's reference, as blanks that each have alternatives."""

import re
from collections.abc import Mapping

from assay.domain.json_values import RowError, parse_json
from assay.domain.text import folded, quoted, trimmed
from assay.domain.tool_calls import calls_in
from assay.readers.conventions import NO_CONVENTIONS, Conventions
from assay.readers.keys import key_of
from assay.readers.literals import literal_of
from assay.readers.names import TRUTH
from assay.readers.rows import Cell
from assay.readers.values import is_blank, text_of, text_or_json

# Doubled, because |x| and "a; b" are answers. The spaces keep ||x|| and AB||CD whole.
_ALTERNATIVES = re.compile(r"\s(?:\|\||｜｜)\s")
_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#N/A", "#NULL!"})
_BLANKS = re.compile(r";;|；；")
_CALL_FORM = 'Write it as {"name": "tool", "arguments": {"key": "value"}}, with no other keys.'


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


def calls_of(reference: object) -> list[str]:
    """The acceptable tool calls, each as JSON text."""
    if isinstance(reference, Cell):
        reference = _json_list(reference.text) or reference
    calls = reference if isinstance(reference, list | tuple) else [reference]
    texts = _alternatives([text_or_json(call, "answer") for call in calls])
    for text in texts:
        try:
            value = parse_json(text)
        except RowError as error:
            cause = str(error).partition(". ")[0]
            raise RowError(f"the answer {quoted(text)} is no tool call: {cause}. {_CALL_FORM}") from None
        if not calls_in(value):
            raise RowError(f"the answer {quoted(text)} is no tool call. {_CALL_FORM}")
    return texts


def truth_of(answer: str, options: dict[str, str], conventions: Conventions = NO_CONVENTIONS) -> str:
    """Papers often set a true/false item as A 对, B 错, with a letter for the answer."""
    if any(_truth(text) is None for text in options.values()):
        raise RowError("the type is true_false but the options are not true and false. Make the type choice.")
    if options and (answer.isdecimal() or _truth(answer) is None):
        answer = options.get(key_of(answer, options, conventions), answer)
    if (truth := _truth(answer)) is None:
        raise RowError(f"the answer is {quoted(answer)} but the type is true_false. Write true or false.")
    return truth


def _truth(text: str) -> str | None:
    return TRUTH.get(text) or TRUTH.get(folded(text).strip(".。()\ufe0f"))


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
