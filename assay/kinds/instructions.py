"""Prompts with instructions that a program can check, in IFEval's layout."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.kinds.base import Kind
from assay.v1.domain_pb2 import Item, ReplyCheck

IDS, ARGUMENTS = "instruction_id_list", "kwargs"
MOST_INSTRUCTIONS = 50


class Instruction(NamedTuple):
    id: str
    arguments: dict[str, Any]


class Instructions(Kind):
    name = "instructions"
    aliases = ("instructionfollowing", "ifeval", "指令遵循")
    prompts = {"en": {"instructions": "{question}"}}  # noqa: RUF012
    key_columns = (IDS, ARGUMENTS)
    needs_reference = False
    checked_by_program = True
    reply_tokens = 400

    def is_implied_by(self, filled: Collection[str]) -> bool:
        return IDS in filled

    def read_data(self, cells: Mapping[str, str], literal_of: Callable[[str], object]) -> Mapping[str, str]:
        """One spelling, so that a sheet, the authors' file and Hugging Face's padded copy give the same item."""
        values = {name: _value(text.strip(), literal_of) for name, text in cells.items()}
        if isinstance(ids := values.get(IDS), str) and not ids.startswith("["):
            values[IDS] = re.findall(r"[^\s,;，；、]+", ids)
        if isinstance(values.get(ARGUMENTS), dict):
            values[ARGUMENTS] = [values[ARGUMENTS]]
        ids, arguments = zip(*_checked(values.get(IDS), values.get(ARGUMENTS)), strict=True)
        return {IDS: json.dumps(ids), ARGUMENTS: json.dumps(arguments, ensure_ascii=False)}

    def check(self, item: Item) -> None:
        if self.read_data(item.data, lambda _: None) != dict(item.data):
            raise RowError(f'the "{IDS}" and "{ARGUMENTS}" are not as Assay writes them. Read the item from a file.')
        if item.references:
            raise RowError(
                "the row has both instructions and an answer, which their checks would ignore. "
                "Give --column NAME=solution for the answer's column, or --type to grade by the answer alone."
            )
        super().check(item)

    def checks(self, item: Item) -> list[ReplyCheck]:
        return [
            ReplyCheck(name=name, reason=json.dumps(arguments, ensure_ascii=False) if arguments else "")
            for name, arguments in instructions_of(item)
        ]

    def example_reply(self, template: str, language: object) -> str:
        return "{answer}"


def instructions_of(item: Item) -> list[Instruction]:
    return list(map(Instruction, json.loads(item.data[IDS]), json.loads(item.data[ARGUMENTS])))


def _value(text: str, literal_of: Callable[[str], object]) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return literal_of(text) or text


def _checked(ids: object, arguments: object) -> Iterator[Instruction]:
    if not (isinstance(ids, list) and 0 < len(ids) <= MOST_INSTRUCTIONS):
        raise RowError(
            f'the "{IDS}" is not a list of 1 to {MOST_INSTRUCTIONS} instructions. Write it as ["punctuation:no_comma"].'
        )
    arguments = arguments or [{}] * len(ids)
    if not (isinstance(arguments, list) and all(isinstance(one or {}, dict) for one in arguments)):
        raise RowError(f'the "{ARGUMENTS}" are not a JSON list of objects. Write them as [{{}}, {{"num_bullets": 3}}].')
    if len(arguments) != len(ids):
        raise RowError(
            f'the "{IDS}" has {len(ids)} entries and the "{ARGUMENTS}" {len(arguments)}. '
            "Give one object for each instruction, and {} where it takes nothing."
        )
    for name, given in zip(map(str, ids), arguments, strict=True):
        if name not in PARAMETERS:
            raise RowError(f"the instruction {quoted(name)} is unknown. Use one of {', '.join(PARAMETERS)}.")
        yield Instruction(name, dict(_arguments(name, given or {})))


def _arguments(name: str, given: dict[str, Any]) -> Iterator[tuple[str, object]]:
    wanted = PARAMETERS[name]
    # Tables pad each object with the keys of every other instruction.
    if others := [str(key) for key, value in given.items() if value and key not in wanted]:
        raise RowError(f"{name} takes no {quoted(others[0])}. It takes {', '.join(wanted) or 'nothing'}.")
    for key, read in wanted.items():
        if given.get(key) is None:
            raise RowError(f'{name} lacks its "{key}". Add it to the "{ARGUMENTS}".')
        try:
            yield key, read(given[key])
        except ValueError as error:
            raise RowError(f'the "{key}" of {name} is {quoted(str(given[key]))}. Write {error}.') from None
    if "nth_paragraph" in wanted and not 1 <= _count(given["nth_paragraph"]) <= _count(given["num_paragraphs"]):
        raise RowError(f'no reply can follow {name}. Make its "nth_paragraph" from 1 to its "num_paragraphs".')


def _count(value: object) -> int:
    if found := re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", str(value)):
        return int(found[1])
    raise ValueError("a whole number, 0 or more")


def _relation(value: object) -> str:
    if (word := str(value).strip().lower()) in ("at least", "less than"):
        return word
    raise ValueError('"at least" or "less than"')


def _text(value: object) -> str:
    if isinstance(value, str) and value.strip() and not re.search("[\ud800-\udfff]", value):
        return value.strip()
    raise ValueError("some text, in quotes")


def _texts(value: object) -> list[str]:
    if isinstance(value, list) and value:
        return list(map(_text, value))
    raise ValueError('a list, such as ["one", "two"]')


def _letter(value: object) -> str:
    if len(letter := _text(value)) == 1:
        return letter
    raise ValueError("one character")


def _language(value: object) -> str:
    from langdetect import PROFILES_DIRECTORY

    known = sorted({path.name[:2] for path in Path(PROFILES_DIRECTORY).iterdir()})
    if (code := _text(value).lower().replace("zh-cn", "zh")) in known:
        return code
    raise ValueError(f"one of {', '.join(known)}")


def _pattern(value: Any) -> object:
    _text(value)
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"a regular expression that Python can read ({error})") from None
    return value


def _schema(value: Any) -> object:
    from assay.domain.json_schemas import check_schema

    with suppress(ValueError, TypeError, RecursionError):
        value = json.loads(value)
    check_schema(value)
    return value


PARAMETERS: dict[str, dict[str, Callable[[Any], object]]] = {
    "change_case:capital_word_frequency": {"capital_relation": _relation, "capital_frequency": _count},
    "change_case:english_capital": {},
    "change_case:english_lowercase": {},
    "combination:repeat_prompt": {"prompt_to_repeat": _text},
    "combination:two_responses": {},
    "detectable_content:number_placeholders": {"num_placeholders": _count},
    "detectable_content:postscript": {"postscript_marker": _text},
    "detectable_format:constrained_response": {},
    "detectable_format:json_format": {},
    "detectable_format:json_schema": {"schema": _schema},
    "detectable_format:multiple_sections": {"section_spliter": _text, "num_sections": _count},
    "detectable_format:number_bullet_lists": {"num_bullets": _count},
    "detectable_format:number_highlighted_sections": {"num_highlights": _count},
    "detectable_format:regex": {"pattern": _pattern},
    "detectable_format:title": {},
    "keywords:existence": {"keywords": _texts},
    "keywords:forbidden_words": {"forbidden_words": _texts},
    "keywords:frequency": {"keyword": _text, "relation": _relation, "frequency": _count},
    "keywords:letter_frequency": {"letter": _letter, "let_relation": _relation, "let_frequency": _count},
    "language:response_language": {"language": _language},
    "length_constraints:nth_paragraph_first_word": {
        "num_paragraphs": _count,
        "nth_paragraph": _count,
        "first_word": _text,
    },
    "length_constraints:number_paragraphs": {"num_paragraphs": _count},
    "length_constraints:number_sentences": {"relation": _relation, "num_sentences": _count},
    "length_constraints:number_words": {"relation": _relation, "num_words": _count},
    "punctuation:no_comma": {},
    "startend:end_checker": {"end_phrase": _text},
    "startend:quotation": {},
}
"""Each instruction's arguments, with what reads them. A `ValueError` says what to write instead."""
