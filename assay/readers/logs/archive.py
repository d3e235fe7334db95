"""A ZIP archive whose members may be compressed with Zstandard, which `zipfile` reads only from Python 3.14."""

import struct
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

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


def open_archive(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise RowError(f"the archive is damaged or incomplete. {_DAMAGED}") from None
    if sum(member.file_size for member in archive.infolist()) > max(_ALWAYS_ALLOWED, EXPANSION * path.stat().st_size):
        archive.close()
        raise RowError(
            f"the archive expands over {EXPANSION} times. If you trust it, run `inspect log convert --to json`."
        )
    return archive


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Never expands more than the size that the archive declares."""
    import zstandard

    member = archive.getinfo(name)
    if member.file_size > RECORD_BYTES:
        raise RowError(TOO_LARGE)
    with suppress(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error, EOFError, RuntimeError):
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with archive.open(member) as stream:
                return stream.read(member.file_size)
        if member.compress_type == _ZSTANDARD and (file := archive.fp):
            file.seek(member.header_offset)
            file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), 1)
            reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
            if zlib.crc32(data := reader.read(member.file_size)) == member.CRC:
                return data
    raise RowError(f"{quoted(name)} in the archive cannot be unpacked. {_DAMAGED}")
