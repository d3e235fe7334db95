"""A ZIP archive whose members may be compressed with Zstandard, which `zipfile` reads only from Python 3.14."""

import struct
import zipfile
import zlib
from pathlib import Path
from typing import Self

from assay.domain.json_values import RowError
from assay.domain.limits import MB
from assay.domain.text import quoted
from assay.readers.logs.records import RECORD_BYTES, TOO_LARGE

# A transcript repeats its messages at every step, so honest logs shrink far more than most files.
EXPANSION = 1000
_ALWAYS_ALLOWED = 64 * MB
_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")
_DAMAGED = "Copy the log again, or wait until its evaluation has ended."


class Archive:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> Self:
        try:
            self._zip = zipfile.ZipFile(self._path)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
            raise RowError(f"the archive is damaged or incomplete. {_DAMAGED}") from None
        # A member that was written again stands twice, and the later one counts.
        self.names = list(dict.fromkeys(self._zip.namelist()))
        expanded = sum(member.file_size for member in self._zip.infolist())
        if expanded > max(_ALWAYS_ALLOWED, EXPANSION * self._path.stat().st_size):
            self._zip.close()
            raise RowError(
                f"the archive expands over {EXPANSION} times. If you trust it, run `inspect log convert --to json`."
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def read(self, name: str) -> bytes:
        """Never expands more than the size that the archive declares."""
        import zstandard

        member = self._zip.getinfo(name)
        if member.file_size > RECORD_BYTES:
            raise RowError(TOO_LARGE)
        try:
            if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                with self._zip.open(member) as stream:
                    return stream.read(member.file_size)
            if member.compress_type == _ZSTANDARD:
                with self._path.open("rb") as file:
                    file.seek(member.header_offset)
                    file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), 1)
                    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
                    data = reader.read(member.file_size)
                if zlib.crc32(data) == member.CRC:
                    return data
        except (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error, EOFError, RuntimeError):
            pass
        raise RowError(f"{quoted(name)} in the archive cannot be unpacked. {_DAMAGED}")
