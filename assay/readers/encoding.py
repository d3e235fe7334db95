"""A file's lines, in whichever encoding it was saved."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from assay.domain.limits import MB, ROW_CHARACTERS
from assay.errors import InputError

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WAY_OUT = 'Save the file as UTF-8 (in Excel, "CSV UTF-8").'


def lines_of(path: Path, shown: str) -> Iterator[str]:
    """Each line, ending in a line feed whatever it ended in before."""
    with path.open(encoding=encoding_of(path, shown)) as file:
        number = 0
        while line := file.readline(ROW_CHARACTERS + 1):
            number += 1
            if len(line) > ROW_CHARACTERS:
                raise InputError(
                    f"{shown}, line {number}: the line is over {ROW_CHARACTERS // MB} MB long. "
                    "Put each item on a line of its own."
                )
            yield line


def encoding_of(path: Path, shown: str) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(_WORKBOOKS):
        raise InputError(f"{shown}: this is a workbook or an archive, not text. {_WAY_OUT}")
    if head.startswith(b"version https://git-lfs"):
        raise InputError(f"{shown}: this is a Git LFS pointer, not the data. Run `git lfs pull`.")
    declared = next((name for mark, name in _MARKS if head.startswith(mark)), None) or _bare_utf16(head)
    if not declared and len(_BINARY.findall(head)) > max(2, len(head) // 50):
        raise InputError(f"{shown}: this is binary data, not text. Give a CSV or JSON Lines file.")
    fault = _first_fault(path, declared or "utf-8")
    if fault is None:
        return declared or "utf-8"
    line, sample = fault
    if not declared and (legacy := _legacy(sample)):
        if (fault := _first_fault(path, legacy)) is None:
            return legacy
        line = fault[0]
    raise InputError(f"{shown}, line {line}: the text is damaged or in an unknown encoding. {_WAY_OUT}")


def _bare_utf16(head: bytes) -> str | None:
    """Without a mark, UTF-16 shows in the zero byte beside every ASCII character."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(4, len(head) // 40, 4 * min(even, odd)):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _first_fault(path: Path, encoding: str) -> tuple[int, bytes] | None:
    """The line on which decoding fails, and the bytes around it."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with path.open("rb") as file:
        while True:
            # Ending on a line break lets the next chunk begin on a whole character.
            chunk = file.read(MB) + file.readline(MB)
            try:
                line += _line_ends(decoder.decode(chunk, final=not chunk))
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(encoding, "replace")
                return line + _line_ends(before), error.object
            if not chunk:
                return None


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")


def _legacy(sample: bytes) -> str | None:
    """Nearly any bytes decode as GB18030 or Windows-1252, so the text must also look like what they hold."""
    as_utf8 = _NOT_ASCII.findall(sample.decode("utf-8", "replace"))
    if 2 * as_utf8.count("\ufffd") <= len(as_utf8):
        return None  # Damaged UTF-8.
    as_chinese = "".join(_NOT_ASCII.findall(sample.decode("gb18030", "replace")))
    # Everyday Chinese is in GB2312, and GB18030 spends four bytes on the likes of ö and ₂.
    everyday = len(as_chinese.encode("gb2312", "ignore")) // 2
    four_byte = len(as_chinese.encode("gb18030")) // 2 - len(as_chinese) - as_chinese.count("\ufffd")
    if everyday + four_byte >= 0.7 * len(as_chinese):
        return "gb18030"
    # Western text has its accents and symbols singly, among ASCII letters.
    runs = re.findall(rb"[\x80-\xff]+", sample)
    singly = sum(len(run) == 1 for run in runs) >= 0.8 * len(runs)
    return "cp1252" if singly and sum(map(len, runs)) <= 0.15 * len(sample) else None
