"""The file that holds a run: a line that names the format, compressed parts, and a checksum."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from google.protobuf.message import DecodeError

from assay.domain.text import printable
from assay.errors import InputError
from assay.v1.archive_pb2 import ArchivePart

FORMAT = 2
"""Raise it with any addition that an earlier release must not ignore, and go on reading every earlier one."""
MAX_PART_BYTES = 60 << 20
MAX_PART_RECORDS = 10_000

_FIRST_LINE = re.compile(rb"Assay archive ([1-9]\d{0,8})(\r?)\n")
_LENGTH_BYTES = 4
_DAMAGED = "the archive is damaged. Copy it again, as a binary file, or archive the run again"
_TORN = "the archive is cut short. Copy it again, or archive the run again"


def too_new(version: int) -> str:
    return f"the archive has format {version}, and this release reads up to {FORMAT}. Upgrade Assay"


def write_archive(file: BinaryIO, parts: Iterable[ArchivePart]) -> None:
    checksum = sha256()

    def write(data: bytes) -> None:
        checksum.update(data)
        file.write(data)

    write(b"Assay archive %d\n" % FORMAT)
    for part in parts:
        packed = zlib.compress(part.SerializeToString(deterministic=True), 3)
        write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
    write(bytes(_LENGTH_BYTES))
    file.write(checksum.digest())


def read_archive(path: str | os.PathLike[str]) -> Iterator[ArchivePart]:
    """The parts. The one marked `last` is held back until the checksum has proved right."""
    try:
        with Path(path).open("rb") as file:
            last = None
            for packed in _frames(file):
                if last is not None:
                    raise InputError(_DAMAGED)
                if (part := _unpacked(packed)).last:
                    last = part
                else:
                    yield part
        if last is None:
            raise InputError(_TORN)
    except OSError as error:
        raise InputError(
            f"{printable(os.fspath(path))}: cannot read it ({error.strerror}). Correct the path."
        ) from None
    except InputError as error:
        raise InputError(f"{printable(os.fspath(path))}: {error}. Nothing was stored.") from None
    yield last


def _frames(file: BinaryIO) -> Iterator[bytes]:
    line = file.readline(32)
    if not (named := _FIRST_LINE.fullmatch(line)):
        raise InputError("this is not an archive of a run. Give a file as `assay archive` wrote it")
    if int(named[1]) > FORMAT:
        raise InputError(too_new(int(named[1])))
    if named[2]:
        raise InputError(_DAMAGED)
    checksum = sha256(line)

    def read(size: int) -> bytes:
        if len(data := file.read(size)) < size:
            raise InputError(_TORN)
        checksum.update(data)
        return data

    while size := int.from_bytes(read(_LENGTH_BYTES)):
        if size > MAX_PART_BYTES:
            raise InputError(_DAMAGED)
        yield read(size)
    if checksum.digest() != read(checksum.digest_size) or file.read(1):
        raise InputError(_DAMAGED)


def _unpacked(packed: bytes) -> ArchivePart:
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(packed, MAX_PART_BYTES)
        if unpacker.eof:
            return ArchivePart.FromString(data)
    except (zlib.error, DecodeError):
        pass
    raise InputError(_DAMAGED)
