"""A log's JSON, a record at a time. The tools write NaN, which strict parsers such as ijson refuse."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import orjson

from assay.domain.json_values import RowError
from assay.domain.limits import KB, MB

Record = dict[str, Any]

RECORD_BYTES = 64 * MB
TOO_LARGE = f"a record is over {RECORD_BYTES // MB} MB. Remove that sample from the log."
_BROKEN = "the JSON is damaged or cut short. Copy the log again, or wait until its evaluation has ended."
_DECODER = json.JSONDecoder()
_NEXT = re.compile(r"[^\s,:]")


def parsed(data: bytes) -> Record:
    if len(data) > RECORD_BYTES:
        raise RowError(TOO_LARGE)
    try:
        record = orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            record = json.loads(data)
        except (ValueError, RecursionError):
            raise RowError(_BROKEN) from None
    if not isinstance(record, dict):
        raise RowError(_BROKEN)
    return record


def whole_file(path: Path) -> Record:
    with path.open("rb") as file:
        return parsed(file.read(RECORD_BYTES + 1))


def lines(path: Path) -> Iterator[tuple[int, int, bytes]]:
    """Each line that is not blank, after its number and offset."""
    with path.open("rb") as file:
        number = offset = 0
        while line := file.readline(RECORD_BYTES + 1):
            number += 1
            if not line.isspace():
                yield number, offset, line
            offset += len(line)


class Stream:
    """One large JSON object, of which only the value being read is in memory."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0

    def members(self, streamed: str) -> Iterator[tuple[str, Any]]:
        """Keys with their values. The list under `streamed` comes as one pair for each element."""
        self._take("{")
        while not self._take("}"):
            key = self._value()
            if key == streamed and self._take("["):
                while not self._take("]"):
                    yield key, self._value()
            else:
                yield key, self._value()

    def _take(self, mark: str) -> bool:
        taken = self._peek() == mark
        self._at += taken
        return taken

    def _peek(self) -> str:
        while not (found := _NEXT.search(self._text, self._at)):
            self._at = len(self._text)
            self._read_on()
        self._at = found.start()
        return found[0]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise RowError(_BROKEN) from None
            except ValueError:
                pass
            else:
                # A number may go on in the part that is not read yet.
                if end < len(self._text) and self._text[end] not in ".eE":
                    self._at = end
                    return value
            self._read_on()

    def _read_on(self) -> None:
        """Doubles what is held, which keeps the attempts at a long value linear in all."""
        held = self._text[self._at :]
        if len(held) > RECORD_BYTES:
            raise RowError(TOO_LARGE)
        if not (more := self._file.read(max(len(held), 256 * KB))):
            raise RowError(_BROKEN)
        self._text, self._at = held + more, 0
