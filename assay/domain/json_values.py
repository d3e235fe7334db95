"""JSON values, with numbers as they were written."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from assay.domain.limits import NESTING
from assay.domain.text import quoted
from assay.errors import InputError


@dataclass(frozen=True, slots=True)
class Number:
    """A JSON number as it was written, since 1.50 states a precision that 1.5 does not."""

    text: str


class RowError(Exception):
    """The cause and the way out, raised by code that does not know the place."""

    def at(self, place: str) -> InputError:
        return InputError(f"{place}: {self}")


TOO_DEEP = f"the data is nested more than {NESTING} levels deep. Flatten it."
_CONTENT = re.compile(r"[^ \t\n\ufeff]")


def parse_json(text: str) -> object:
    """orjson is fast, but rewrites fractions and keeps only the last of two equal keys."""
    try:
        value = orjson.loads(text)
        if type(value) is dict and _plain_keys(value, 1) == text.count('":'):
            return value
    except (orjson.JSONDecodeError, _FractionError):
        pass
    try:
        value = _EXACT.decode(text)
    except json.JSONDecodeError as error:
        if text.startswith("["):
            way_out = "Remove the list's brackets and commas, and write one object on each line."
        else:
            way_out = "Write one whole JSON object on each line."
        cause, way_out = _syntax_fault(error, text, way_out)
        raise RowError(f"invalid JSON at column {error.colno} ({cause}). {way_out}") from None
    except RecursionError:
        raise RowError(TOO_DEEP) from None
    check_row(value)
    return value


def json_documents(text: str, shown: str, lines: dict[int, int]) -> Iterator[object]:
    """The values in a file, which may be several. `lines` is given the line on which each begins, by its id()."""
    start, end, line = 0, 0, 1
    while found := _CONTENT.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = _EXACT.raw_decode(text, start)
        except json.JSONDecodeError as error:
            way_out = "Check the commas, quotes and brackets there."
            cause, way_out = _syntax_fault(error, text[error.pos : error.pos + 3], way_out)
            if not _CONTENT.search(text, error.pos):
                cause, way_out = "the file ends too soon", "Save or download it again."
            raise InputError(
                f"{shown}, line {error.lineno}: invalid JSON at column {error.colno} ({cause}). {way_out}"
            ) from None
        except RecursionError:
            raise InputError(f"{shown}, line {line}: {TOO_DEEP}") from None
        lines.clear()
        lines[id(value)] = line
        yield value


def check_row(value: object) -> None:
    """Raises if the value is nested too deep, or gives a key twice."""
    _plain_keys([value], 0)


def _syntax_fault(error: json.JSONDecodeError, text: str, way_out: str) -> tuple[str, str]:
    """The cause, and a better way out than the given one if `text` begins with a common mistake."""
    if "escape" in error.msg:
        way_out = "Double each backslash, as in \\\\mathrm."
    elif text.startswith("```"):
        way_out = "Remove the Markdown fence."
    elif text.startswith(("#", "//")):
        way_out = "Remove the comment, which JSON does not allow."
    elif text.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(","):
        return f"a comma before {text[0]}", "Remove it."
    return error.msg.removesuffix(" at").removesuffix(" starting"), way_out


class _FractionError(Exception):
    pass


def _plain_keys(container: dict[str, Any] | list[Any], depth: int) -> int:
    """Counts the keys at every level, unless it meets a float."""
    if depth > NESTING:
        raise RowError(TOO_DEEP)
    keys, members = (len(container), container.values()) if isinstance(container, dict) else (0, container)
    for member in members:
        kind = type(member)
        if kind is str:
            continue
        if kind is float:
            raise _FractionError
        if kind is RowError:
            raise member
        if kind is dict or kind is list:
            keys += _plain_keys(member, depth + 1)
    return keys


def object_of(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A key with two different values holds a `RowError` for `check_row`, so that the other rows can still be read."""
    values = dict(pairs)
    if len(values) < len(pairs):
        for key, value in pairs:
            if values[key] != value:
                values[key] = RowError(f"{quoted(key)} is given twice, with different values. Keep one.")
    return values


def _constant(word: str) -> Number | None:
    return None if word == "NaN" else Number(word)


_EXACT = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=_constant, object_pairs_hook=object_of)


def json_text(value: object) -> str:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_PASSTHROUGH_DATACLASS).decode()


def _plain(value: object) -> object:
    if isinstance(value, Number):
        return orjson.Fragment(value.text)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError
