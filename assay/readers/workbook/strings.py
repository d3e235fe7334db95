"""The strings that a workbook's cells share: the first in memory, the rest on disk."""

import marshal
import struct
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from assay.domain.limits import MB
from assay.readers.workbook.package import DamageError
from assay.readers.workbook.text import RichText, Runs

# Strings are listed in order of first use, so those that every row repeats are among the first.
HELD_BYTES = 16 * MB
_SPAN = struct.Struct("<QI")


class SharedStrings(RichText):
    def __init__(self, cleanup: ExitStack) -> None:
        super().__init__()
        self._cleanup = cleanup
        self._held: list[str | Runs] = []
        self._room = HELD_BYTES
        self._files: tuple[IO[bytes], IO[bytes]] | None = None
        self._count = self._written = 0

    def end(self, name: str, text: str) -> None:
        if name != "si":
            super().end(name, text)
            return
        string = self.take()
        packed = marshal.dumps(string)
        self._count += 1
        self._room -= len(packed) + (80 if isinstance(string, str) else 160 * len(string) + 80)
        if self._room >= 0:
            self._held.append(string)
            return
        if self._files is None:
            self._files = self._temporary(), self._temporary()
        spans, strings = self._files
        spans.write(_SPAN.pack(self._written, len(packed)))
        self._written += strings.write(packed)

    def _temporary(self) -> IO[bytes]:
        return self._cleanup.enter_context(TemporaryFile())

    def __getitem__(self, index: int) -> str | Runs:
        if 0 <= index < len(self._held):
            return self._held[index]
        if self._files is None or not 0 <= index < self._count:
            raise DamageError("a cell refers to a text that is missing")
        spans, strings = self._files
        spans.seek((index - len(self._held)) * _SPAN.size)
        start, size = _SPAN.unpack(spans.read(_SPAN.size))
        strings.seek(start)
        string: str | Runs = marshal.loads(strings.read(size))
        return string
