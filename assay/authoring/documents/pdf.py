"""Blocks from a PDF, which stores lines and knows no paragraphs."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from statistics import median_low

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from assay.authoring.documents.blocks import (
    CHARACTERS,
    LIST_ITEM,
    UNPACKED_BYTES,
    Block,
    ends_sentence,
    glue,
    too_large,
)
from assay.authoring.documents.passages import weight
from assay.authoring.documents.pdf_lines import Line, lines_on
from assay.domain.limits import MB
from assay.encoding import Notice
from assay.errors import InputError

PAGES = 2000
PAGE_BYTES = 8 * MB

_DIGITS = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?i)[-–—·\s]*(?:page |第 ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4}| ?页)?[-–—·\s]*")
_NUMBERED = re.compile(r"\A\d{1,4} | \d{1,4}\Z")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([A-Za-z]+)[-‐]\Z")
_OCR = "Run it through OCR first, for instance with OCRmyPDF."

# pypdf logs each flaw that it mends, and Python prints what no handler takes.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_blocks(path: Path, shown: str, notice: Notice) -> Iterator[Block]:
    pages = _without_margins(_pages(path, shown))
    lines = [line for page in pages for line in page]
    text = "".join(line.text for line in lines)
    if not text:
        raise InputError(f"{shown}: it has no text, and may be a scan. {_OCR}")
    if (unmapped := len(_UNMAPPED.findall(text))) > len(text) / 5:
        raise InputError(f"{shown}: its fonts do not say which characters they draw. {_OCR}")
    if unmapped:
        notice(f"{shown}: characters that its fonts do not name, and that stand as \ufffd: {unmapped:,}.")
    if empty := [str(number) for number, page in enumerate(pages, 1) if not page]:
        listed = ", ".join(empty[:10]) + " and more" * (len(empty) > 10)
        notice(f"{shown}: no text on page {listed}. If that is a scan, run the file through OCR first.")
    yield from _Layout([line._replace(text=_UNMAPPED.sub("\ufffd", line.text)) for line in lines]).blocks()


def _pages(path: Path, shown: str) -> list[list[Line]]:
    pages: list[list[Line]] = []
    unpacked = characters = 0
    with path.open("rb") as file:
        try:
            reader = PdfReader(file)
            if len(reader.pages) > PAGES:
                raise too_large(shown, f"it has over {PAGES:,} pages")
            # Unpacking is quick and parsing slow, so every page is measured before any is parsed.
            for number, page in enumerate(reader.pages, 1):
                contents = page.get_contents()
                size = 0 if contents is None else len(contents.get_data())
                unpacked += size
                if size > PAGE_BYTES:
                    raise too_large(shown, f"page {number} unpacks to over {PAGE_BYTES // MB} MB")
                if unpacked > UNPACKED_BYTES:
                    raise too_large(shown, f"it unpacks to over {UNPACKED_BYTES // MB} MB")
            for number, page in enumerate(reader.pages, 1):
                pages.append(lines_on(page, number))
                if (characters := characters + sum(len(line.text) for line in pages[-1])) > CHARACTERS:
                    raise too_large(shown, f"it has over {CHARACTERS:,} characters")
        except (FileNotDecryptedError, DependencyError):
            raise InputError(f"{shown}: it is encrypted. Save a copy without the password or protection.") from None
        except InputError:
            raise
        # A damaged file makes pypdf raise nearly any built-in error.
        except Exception:
            raise InputError(f"{shown}: it is damaged, unpacks too far or is no PDF. Export it again.") from None
    return pages


def _without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and outer lines that recur at the same height but for their numbers."""

    def mark(line: Line) -> tuple[str, int]:
        return _DIGITS.sub("0", line.text), round(line.y)

    margins = [_outer_lines(page) for page in pages]
    counts = Counter(key for lines in margins for key in set(map(mark, lines)))
    often = 2 if len(pages) < 6 else 3
    running = {
        line for lines in margins for line in lines if counts[mark(line)] >= often or _PAGE_NUMBER.fullmatch(line.text)
    }
    # A short chapter's header seldom recurs, but it stands where the others do and holds the page's number.
    heights = Counter((round(line.y), line.size) for line in running)
    for line in chain.from_iterable(margins):
        if heights[round(line.y), line.size] >= often and _NUMBERED.search(line.text):
            running.add(line)
    return [[line for line in page if line not in running] for page in pages]


def _outer_lines(page: list[Line]) -> list[Line]:
    """Up to three lines at the top and at the bottom that a gap parts from the rest, as a table's rows are not."""
    ordered = sorted(page, key=lambda line: line.y)
    outer = ordered[:1] * (len(ordered) == 1)
    for lines in (ordered[:4], ordered[:-5:-1]):
        gaps = [n for n, (a, b) in enumerate(pairwise(lines), 1) if abs(a.y - b.y) > 1.8 * a.size]
        outer += lines[: max(gaps, default=0)]
    return outer


class _Layout:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._size = sizes.most_common(1)[0][0]
        body = [line for line in lines if line.size == self._size]
        steps = [a.y - b.y for a, b in pairwise(body) if a.page == b.page and a.y > b.y]
        self._leading = median_low(steps or [1.2 * self._size])
        self._full = sorted(weight(line.text) for line in body)[len(body) * 3 // 4]
        self._words = Counter(word for line in lines for word in _WORD.findall(line.text.lower()))

    def blocks(self) -> Iterator[Block]:
        paragraph: list[Line] = []
        # Footnotes and captions wait, so that they do not land inside a sentence that goes on overleaf.
        aside: list[Line] = []
        for line in self._lines:
            if paragraph and line.size < 0.92 * paragraph[-1].size and paragraph[-1].size < 1.1 * self._size:
                aside.append(line)
                continue
            if paragraph and (self._breaks(paragraph[-1], line) or (aside and ends_sentence(paragraph[-1].text))):
                yield from (self._block(lines) for lines in (paragraph, aside) if lines)
                paragraph, aside = [], []
            paragraph.append(line)
        yield from (self._block(lines) for lines in (paragraph, aside) if lines)

    def _breaks(self, above: Line, line: Line) -> bool:
        if abs(above.size - line.size) > 0.1 * above.size:
            return True
        short = weight(above.text) < 0.7 * self._full and line.size < 1.1 * self._size
        stops = ends_sentence(above.text)
        if above.page != line.page or line.y > above.y:
            return stops or (short and not line.text[0].islower())
        if above.y - line.y > 1.35 * self._leading * max(1, line.size / self._size):
            return True
        return (stops and (short or line.x - above.x > 0.8 * line.size)) or (short and bool(LIST_ITEM.match(line.text)))

    def _block(self, lines: list[Line]) -> Block:
        parts, length, turns = [], 0, []
        for line, below in pairwise(lines):
            parts.append(self._continued(line.text, below.text))
            length += len(parts[-1])
            if below.page != line.page:
                turns.append((length, below.page))
        text = "".join([*parts, lines[-1].text])
        is_heading = lines[0].size >= 1.12 * self._size and not text.endswith((".", "。"))
        return Block(text, lines[0].page, lines[-1].page, is_heading, tuple(turns))

    def _continued(self, text: str, below: str) -> str:
        """The line as it runs on. Whether a hyphen at its end belongs to the word is told from the other lines."""
        if text.endswith("\xad"):
            return text[:-1]
        left, right = _BROKEN_WORD.search(text[-60:]), re.match("[a-z]+", below)
        if not (left and right and left[1][1:].islower()):
            return text + glue(text, below)
        head, tail = left[1].lower(), right[0]
        whole, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if whole or hyphenated:
            return text if hyphenated > whole else text[:-1]
        # Each half has been counted once, here.
        return text if min(self._words[head], self._words[tail]) > 1 and len(head) > 2 else text[:-1]
