"""A PDF page's lines of text, with where they stand."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pypdf import PageObject

from assay.authoring.documents.blocks import UNSPACED
from assay.readers.workbook.text import LOWERED, RAISED, flattened

# Ligatures, and the radicals that Chinese fonts give for look-alike characters. NFKC of all would flatten ³.
_LOOK_ALIKES = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))
}
_STRAY_SPACE = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")

# pypdf takes the step to a script for a space. One before an isotope, as in ¹⁴C, is real.
_DETACHED_SCRIPT = re.compile(r" (?=[₀-₉]|[_^]\{|[⁰¹²³⁴-⁹⁺⁻]++(?![A-Z]))")


class Line(NamedTuple):
    text: str
    page: int
    x: float
    y: float
    size: float


class _Collector:
    """Gathers the pieces of text that pypdf reports, each of one font."""

    def __init__(self, page: int) -> None:
        self.pieces: list[Line] = []
        self._page = page
        self._rise = self._shown_rise = 0.0
        self._saved: list[float] = []

    def after_operator(self, operator: bytes, operands: list[Any], *_: object) -> None:
        if operator == b"Ts" and operands:
            self._rise = float(operands[0])
        elif operator == b"q":
            self._saved.append(self._rise)
        elif operator == b"Q" and self._saved:
            self._rise = self._saved.pop()
        elif operator in (b"Tj", b"TJ", b"'", b'"'):
            self._shown_rise = self._rise

    def on_text(self, text: str, cm: Sequence[float], tm: Sequence[float], _: object, size: float) -> None:
        up_x, up_y = tm[2] * cm[0] + tm[3] * cm[2], tm[2] * cm[1] + tm[3] * cm[3]
        x, y = tm[4] * cm[0] + tm[5] * cm[2] + cm[4], tm[4] * cm[1] + tm[5] * cm[3] + cm[5]
        along_x, along_y = tm[0] * cm[0] + tm[1] * cm[2], tm[0] * cm[1] + tm[1] * cm[3]
        # Measured along the text's own direction, so that a page on its side has lines too.
        cos, sin = math.cos(angle := math.atan2(along_y, along_x)), math.sin(angle)
        scale = math.hypot(up_x, up_y)
        x, y = x * cos + y * sin, y * cos - x * sin + self._shown_rise * scale
        size = abs(size) * scale
        for n, part in enumerate(text.strip("\n").split("\n")):
            if part:
                self.pieces.append(Line(part, self._page, x, y - 1.2 * size * n, size))


def lines_on(page: PageObject, number: int) -> list[Line]:
    """In the order in which they are drawn, which for columns is nearly always the order of reading."""
    collector = _Collector(number)
    page.extract_text(visitor_text=collector.on_text, visitor_operand_after=collector.after_operator)
    return [_line(pieces) for pieces in _grouped(collector.pieces)]


def _grouped(pieces: list[Line]) -> Iterator[list[Line]]:
    group: list[Line] = []
    base: Line | None = None
    for piece in pieces:
        if piece.text.strip():
            if base and abs(piece.y - base.y) > 0.7 * max(base.size, piece.size):
                yield group
                group, base = [], None
            base = base if base and base.size >= piece.size else piece
        if base:
            group.append(piece)
    if base:
        yield group


def _line(pieces: list[Line]) -> Line:
    inked = [piece for piece in pieces if piece.text.strip()]
    lengths: Counter[tuple[float, int]] = Counter()
    for piece in inked:
        lengths[round(piece.size, 1), round(piece.y)] += len(piece.text.strip())
    # The largest type that is more than an initial.
    total = lengths.total()
    size, y = max(lengths, key=lambda key: (key[0] * (lengths[key] >= total / 5), lengths[key]))
    base = next(piece.y for piece in inked if (round(piece.size, 1), round(piece.y)) == (size, y))
    runs: list[tuple[str, int]] = []
    for piece in pieces:
        shift, small = piece.y - base, piece.size < 0.9 * size and piece.text.strip()
        script = RAISED if small and shift > 0.15 * size else LOWERED if small and shift < -0.06 * size else 0
        runs.append((piece.text, script))
    text = " ".join(flattened(runs, 0)[0].translate(_LOOK_ALIKES).split())
    return Line(_STRAY_SPACE.sub("", _DETACHED_SCRIPT.sub("", text)), inked[0].page, inked[0].x, base, size)
