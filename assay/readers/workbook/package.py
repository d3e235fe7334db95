"""A workbook's zip of XML parts, read in pieces and within limits."""

import posixpath
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from assay.domain.limits import KB, MB, ROW_CHARACTERS
from assay.errors import InputError

UNPACKED_BYTES = 4096 * MB
# Real sheets pack 5 to 50 times, and deflate can reach 1,000.
EXPANSION = 250
# For parts that are held in memory: styles, the list of sheets, relationships.
SMALL_PART_BYTES = 32 * MB
XML_DEPTH = 64
_NAMES = 10_000
_CHUNK = 64 * KB
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

Attributes = dict[str, str]


class DamageError(Exception):
    """What is broken, raised by code that does not know the file."""


class ExcessError(Exception):
    """Which limit is passed, raised by code that does not know the file."""


# Numbers, indexes and attributes that the format requires are used unchecked, so their absence is damage too.
DAMAGE = (DamageError, BadZipFile, zlib.error, EOFError, expat.ExpatError, ValueError, LookupError, NotImplementedError)


class Link(NamedTuple):
    kind: str
    part: str


class Listener:
    """Hears of elements by their local names. `text` is what stands between an end tag and the tag before it."""

    def start(self, name: str, attributes: Attributes) -> None:
        pass

    def end(self, name: str, text: str) -> None:
        pass


class _LocalNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        if len(self) > _NAMES:
            raise ExcessError(f"its XML has over {_NAMES:,} kinds of element")
        local = self[name] = name.rpartition(":")[2]
        return local


def parse_in_steps(chunks: Iterable[bytes], listener: Listener) -> Iterator[None]:
    """Pauses after each chunk, for the caller to take what the listener has gathered."""
    names = _LocalNames()
    pieces: list[str] = []
    depth = fed = 0
    on_start, on_end = listener.start, listener.end

    def start(name: str, attributes: Attributes) -> None:
        nonlocal depth
        depth += 1
        if depth > XML_DEPTH:
            raise ExcessError(f"its XML is nested over {XML_DEPTH} deep")
        pieces.clear()
        on_start(names[name], attributes)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        on_end(names[name], "".join(pieces))
        pieces.clear()

    def refuse(*_: object) -> None:
        raise DamageError("its XML declares a document type, which could expand without limit")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = pieces.append, refuse
    for chunk in chunks:
        parser.Parse(chunk)
        fed += len(chunk)
        # The difference is a tag that has not ended yet. The parser's count may be 32 bits wide.
        if (fed - parser.CurrentByteIndex) % 2**32 > 4 * MB:
            raise ExcessError("an XML tag is over 4 MB long")
        if sum(map(len, pieces)) > ROW_CHARACTERS:
            raise ExcessError(f"a text is over {ROW_CHARACTERS // MB} MB long")
        yield
    parser.Parse(b"", True)
    yield


def parse(chunks: Iterable[bytes], listener: Listener) -> None:
    for _ in parse_in_steps(chunks, listener):
        pass


class _Elements(Listener):
    def __init__(self, wanted: tuple[str, ...]) -> None:
        self.wanted = wanted
        self.found: list[tuple[str, Attributes]] = []

    def start(self, name: str, attributes: Attributes) -> None:
        if name in self.wanted:
            self.found.append((name, {key.rpartition(":")[2]: value for key, value in attributes.items()}))


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        entries = archive.infolist()
        self._parts = {entry.filename.replace("\\", "/").lstrip("/").lower(): entry for entry in entries}
        # The sizes can be trusted: zipfile stops at the size that an entry states.
        unpacked = sum(entry.file_size for entry in entries)
        if unpacked > UNPACKED_BYTES:
            raise ExcessError(f"it unpacks to over {UNPACKED_BYTES // MB // KB} GB")
        if unpacked > max(SMALL_PART_BYTES, EXPANSION * archive.start_dir):
            raise ExcessError(f"it unpacks to over {EXPANSION} times its size")

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def chunks(self, part: str, *, small: bool = False) -> Iterator[bytes]:
        entry = self._parts.get(part.lower())
        if entry is None:
            raise DamageError(f"the part {part} is missing")
        if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise DamageError("it is encrypted or packed in a way that Excel does not use")
        if small and entry.file_size > SMALL_PART_BYTES:
            raise ExcessError(f"the part {part} is over {SMALL_PART_BYTES // MB} MB")
        with self._archive.open(entry) as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk

    def elements(self, part: str, *names: str) -> list[tuple[str, Attributes]]:
        elements = _Elements(names)
        parse(self.chunks(part, small=True), elements)
        return elements.found

    def links(self, part: str) -> dict[str, Link]:
        """The parts that this one refers to, by id. The package itself is the part with no name."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self:
            return {}
        return {
            link["Id"]: Link(
                link["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link["Target"]))).lstrip("/"),
            )
            for _, link in self.elements(listing, "Relationship")
            if link.get("TargetMode") != "External"
        }


def check_kind(path: Path, shown: str) -> None:
    """Tells apart the files that are named like a workbook and are none."""
    with path.open("rb") as file:
        head = file.read(MB)
        file.seek(max(0, file.seek(0, 2) - 64 * KB))
        tail = file.read()
    if head.startswith(b"PK"):
        return
    if not head.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{shown}: this is {'not a workbook, whatever its name says' if head else 'an empty file'}. "
            "Open it in a spreadsheet and save it as .xlsx, or rename it to .csv if it is text."
        )
    if "EncryptedPackage".encode("utf-16-le") in head + tail:
        raise InputError(f"{shown}: the workbook is encrypted. Open it, remove its password and save it again.")
    raise InputError(f"{shown}: this is the old .xls format. Open it and save it as .xlsx, without a password.")
