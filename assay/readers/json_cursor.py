"""JSON, a value at a time. Streaming parsers rewrite 1e3 and refuse NaN, so each row goes to the exact decoder."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from assay.domain.json_values import RowError, decode_at, syntax_fault
from assay.domain.limits import KB, ROW_CHARACTERS
from assay.errors import InputError
from assay.readers.cursors import TOO_DEEP, TOO_LONG, Kind

_SPACE = re.compile(r"[ \t\n\ufeff]*")
_KINDS = {"[": Kind.LIST, "{": Kind.OBJECT}
_CHUNK = 256 * KB
# A number, word or escape this near the end of what was read may go on.
_MARGIN = 16


class JsonCursor:
    def __init__(self, file: TextIO, shown: str) -> None:
        self._file, self._shown = file, shown
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0

    def documents(self) -> Iterator[None]:
        while self._peek():
            yield

    def kind(self) -> Kind:
        return _KINDS.get(self._peek(), Kind.SCALAR)

    def line(self) -> int:
        self._peek()
        return self._line_at(self._at)

    def elements(self) -> Iterator[None]:
        return self._entries("]")

    def members(self) -> Iterator[str]:
        for _ in self._entries("}"):
            if self._peek() != '"':
                raise self._expected("a name in double quotes")
            key = str(self.value())
            if self._peek() != ":":
                raise self._expected("a colon")
            self._at += 1
            yield key

    def value(self) -> object:
        self._peek()
        while True:
            try:
                value, end = decode_at(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos + _MARGIN > len(self._text) or error.msg.startswith("Unterminated")
                if cut and self._read():
                    continue
                way_out = "Check the commas, quotes and brackets there."
                cause, way_out = syntax_fault(error, error.doc[error.pos : error.pos + 3], way_out)
                raise self._error(f"invalid JSON ({cause}). {way_out}", error.pos) from None
            except RecursionError:
                raise self._error(TOO_DEEP, self._at) from None
            if end + _MARGIN > len(self._text) and self._read():
                continue
            self._at = end
            if isinstance(value, RowError):
                raise value
            return value

    def _entries(self, closer: str) -> Iterator[None]:
        self._peek()
        self._at += 1
        if self._peek() != closer:
            yield
            while (mark := self._peek()) != closer:
                if mark != ",":
                    raise self._expected(f"a comma or {closer}")
                self._at += 1
                if self._peek() == closer:
                    raise self._error(f"invalid JSON (a comma before {closer}). Remove it.", self._at)
                yield
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not a space, or none at the end."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def _read(self) -> bool:
        held = len(self._text) - self._at
        if held > ROW_CHARACTERS:
            raise self._error(TOO_LONG, self._at)
        # Doubling keeps a long row, which is parsed anew after each read, linear.
        if not (more := self._file.read(max(_CHUNK, min(held, ROW_CHARACTERS - held)))):
            return False
        self._line_at(self._at)
        self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
        return True

    def _line_at(self, position: int) -> int:
        self._line += self._text.count("\n", self._counted, position)
        self._counted = position
        return self._line

    def _expected(self, what: str) -> InputError:
        if not self._peek():
            return self._error("invalid JSON (the file ends too soon). Save or download it again.", self._at)
        return self._error(f"invalid JSON (expected {what}). Check the commas, quotes and brackets there.", self._at)

    def _error(self, message: str, position: int) -> InputError:
        return InputError(f"{self._shown}, line {self._line_at(position)}: {message}")
