"""What every kind of document is read into, and how large one may be."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from assay.domain.limits import MB
from assay.errors import InputError

SPLIT_IT = "Split the document, or give only the chapters that you need."
CHARACTERS = 8_000_000
UNPACKED_BYTES = 200 * MB

EQUATION, PICTURE = GAPS = ("[equation]", "[picture]")
"""What stands in a passage for a part of a sentence that is not text."""

# Scripts that put no space between words.
UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff65\U00020000-\U0003ffff"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_STOP = re.compile(r"[.!?。！？…][\"'”’」』)）\]⁰¹²³⁴-⁹]*\Z")
LIST_ITEM = re.compile(r"\s*(?:[•·▪●◦]|[-*] |\d{1,2}[.)] |\d{1,2}、|[(（]\d{1,2}[)）])")


class Block(NamedTuple):
    """A paragraph, a table's row or a heading."""

    text: str
    # The first and last line, page or paragraph that it lies on.
    first: int
    last: int
    is_heading: bool = False
    # Where each later page begins, as pairs of an offset in the text and the page.
    turns: tuple[tuple[int, int], ...] = ()


def ends_sentence(text: str) -> bool:
    return bool(_STOP.search(text[-12:]))


def glue(before: str, after: str) -> str:
    """What takes the place of a line break within a paragraph."""
    if not before or not after or _UNSPACED.match(before[-1]) or _UNSPACED.match(after[0]):
        return ""
    return "" if before[-1] in "-‐–" and before[-2:-1].isalnum() else " "


def unwrapped(lines: Iterable[str]) -> str:
    parts = [""]
    for line in filter(None, map(str.strip, lines)):
        parts += glue(parts[-1], line), line
    return "".join(parts)


def table_row(headings: list[str], cells: list[str]) -> str:
    """Each cell under its heading, so that a row says the same apart from its table."""
    if len(headings) != len(cells):
        return " | ".join(filter(None, cells))
    return " | ".join(f"{name}: {cell}" if name else cell for name, cell in zip(headings, cells, strict=True) if cell)


def too_large(shown: str, excess: str) -> InputError:
    return InputError(f"{shown}: {excess}. {SPLIT_IT}")
