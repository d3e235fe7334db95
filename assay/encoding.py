"""A user's file as text, in the encoding that chardet finds."""

from collections.abc import Callable, Iterator
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import BinaryIO, TextIO

from assay.domain.limits import KB, MB, ROW_CHARACTERS
from assay.errors import InputError

Notice = Callable[[str], object]

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Each further single-byte code page would also fit damaged UTF-8, and English with a few GB18030 quotes.
_ENCODINGS = (*_UNICODE, "gb18030", "big5hkscs", "cp949", "cp932", "euc_jis_2004", "cp1252")
_SAMPLE_BYTES = 64 * KB
# Windows-1252 decodes almost any bytes. chardet scores such a non-answer near 0, and a right one on two words 0.02.
_LEAST_CONFIDENCE = 0.005


def lines_of(path: Path, shown: str, on_notice: Notice = lambda _: None) -> Iterator[str]:
    """Each line, ending in a line feed whatever it ended in before."""
    with path.open("rb") as raw, _decoded(raw, shown, on_notice) as file:
        number = 0
        try:
            while line := file.readline(ROW_CHARACTERS + 1):
                number += 1
                if len(line) > ROW_CHARACTERS:
                    raise InputError(
                        f"{shown}, line {number}: the line is over {ROW_CHARACTERS // MB} MB long. "
                        "Put each item on a line of its own."
                    )
                yield line
        except UnicodeDecodeError as error:
            raise _damaged(shown, number, error) from None


def text_of(path: Path, shown: str, most_bytes: int, way_out: str, on_notice: Notice = lambda _: None) -> str:
    """The whole text. `way_out` is the advice for a file of over `most_bytes`."""
    with path.open("rb") as raw:
        # A pipe states no size.
        if path.stat().st_size > most_bytes or len(data := raw.read(most_bytes + 1)) > most_bytes:
            raise InputError(f"{shown}: the file is over {most_bytes // MB:,} MB. {way_out}")
    try:
        return _decoded(BytesIO(data), shown, on_notice).read()
    except UnicodeDecodeError as error:
        fault = _damaged(shown, 0, error)
    # Raised out here because the decoder's error holds the whole file, which may hold a key.
    raise fault


def _decoded(file: BinaryIO, shown: str, on_notice: Notice) -> TextIO:
    encoding = _encoding_of(_sample(file))
    if encoding not in _UNICODE:
        on_notice(f"{shown}: not UTF-8, so read as {encoding}. If any character looks wrong, save it as UTF-8.")
    file.seek(0)
    return TextIOWrapper(file, encoding)


def _encoding_of(sample: bytearray) -> str:
    # chardet would say the same, after 60 ms of loading its models.
    if 0 not in sample and sample.decode(errors="ignore").encode() == sample:
        return "utf-8-sig"
    import chardet

    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES, no_match_encoding=None, compat_names=False
    )
    # Where chardet has no answer, decoding as UTF-8 stops at the line to show the user.
    return (found["confidence"] >= _LEAST_CONFIDENCE and found["encoding"]) or "utf-8"


def _sample(file: BinaryIO) -> bytearray:
    """The first line, and the later ones that are not plain ASCII. Those of UTF-16 and UTF-32 hold zero bytes.

    chardet weighs only the start of what it is given, and a file's first accent may come after a million rows.
    """
    sample = bytearray()
    while len(sample) <= _SAMPLE_BYTES and (line := file.readline(_SAMPLE_BYTES)):
        if not line.isascii() or 0 in line or not sample:
            sample += line
    return sample


def _damaged(shown: str, lines_read: int, error: UnicodeDecodeError) -> InputError:
    line = lines_read + error.object[: error.start].count(b"\n") + 1
    return InputError(
        f"{shown}, line {line}: the text is damaged or in an unknown encoding, or this is binary data such as a "
        'workbook. Save the file as UTF-8 (in Excel, "CSV UTF-8").'
    )
