"""Reads JSON, Python literals and Python calls out of prose. Nothing is evaluated.

`json` and `ast` need to be told where a value ends, and trying each start with them takes quadratic time.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from assay.domain.json_values import Number
from assay.domain.limits import NESTING
from assay.domain.tool_calls import Call

_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*+"
_START = re.compile(rf"[{{\[]|(?<![A-Za-z0-9_.-]){_NAME}\(")
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
        |(?P<number>[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{{1,6}})?)
        |(?P<name>{_NAME})
        |(?P<mark>[][{{}}(),:=])
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = dict(zip("nrtbf/\\\"'", "\n\r\t\b\f/\\\"'", strict=True))
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


class Repeated(NamedTuple):
    """Stands for the value of a key that was given twice."""

    first: object
    second: object


class Literal(NamedTuple):
    start: int
    end: int
    value: object


class _UnreadableError(Exception):
    pass


def add_argument(arguments: dict[str, object], key: str, value: object) -> None:
    known = arguments.setdefault(key, value)
    if known != value and not isinstance(known, Repeated):
        arguments[key] = Repeated(known, value)


def literals_in(text: str) -> Iterator[Literal]:
    """Each outermost object, list or call."""
    reader = _Reader(text)
    while start := _START.search(text, reader.position):
        reader.position = start.start()
        try:
            value = reader.value(0)
        except _UnreadableError:
            # Going on from the fault, never from just after the start, keeps the time linear.
            reader.position = max(reader.position, start.end())
        else:
            yield Literal(start.start(), reader.position, value)


def literal_of(text: str) -> object:
    """The value that is the whole of `text`, or None."""
    text = text.strip()
    found = next(literals_in(text), None)
    return found.value if found and (found.start, found.end) == (0, len(text)) else None


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self.position = 0

    def value(self, depth: int) -> object:
        if depth > NESTING:
            raise _UnreadableError
        kind, token = self._take()
        if kind == "string":
            return _unquoted(token)
        if kind == "number":
            return Number(token)
        if token == "{":
            return self._pairs(":", "}", depth)
        if token in ("[", "("):
            return [self.value(depth + 1) for _ in self._members("]" if token == "[" else ")")]
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if kind == "name" and self._skip("("):
            return self._printed(depth) if token == "print" else Call(token, self._pairs("=", ")", depth))
        if kind == "name":
            self.position -= len(token)
        raise _UnreadableError

    def _printed(self, depth: int) -> object:
        value = self.value(depth + 1)
        self._expect(")")
        return value

    def _pairs(self, separator: str, closing: str, depth: int) -> dict[str, object]:
        pairs: dict[str, object] = {}
        for _ in self._members(closing):
            kind, token = self._take()
            if kind not in ("string", "name"):
                self.position -= len(token)
                raise _UnreadableError
            key = _unquoted(token) if kind == "string" else token
            self._expect(separator)
            add_argument(pairs, key, self.value(depth + 1))
        return pairs

    def _members(self, closing: str) -> Iterator[None]:
        while not self._skip(closing):
            yield
            if not self._skip(","):
                self._expect(closing)
                return

    def _take(self) -> tuple[str, str]:
        token = _TOKEN.match(self._text, self.position)
        if not token or not token.lastgroup:
            raise _UnreadableError
        self.position = token.end()
        return token.lastgroup, token[token.lastgroup]

    def _skip(self, mark: str) -> bool:
        token = _TOKEN.match(self._text, self.position)
        if not token or token["mark"] != mark:
            return False
        self.position = token.end()
        return True

    def _expect(self, mark: str) -> None:
        if not self._skip(mark):
            raise _UnreadableError


def _unquoted(token: str) -> str:
    if "\\" not in token:
        return token[1:-1]
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    # JSON writes a character beyond the basic plane as two escapes.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[0])
