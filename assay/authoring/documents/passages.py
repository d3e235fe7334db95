"""From blocks to passages: long ones are split at sentences, and short ones joined."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from assay.authoring.documents.blocks import UNSPACED, Block

# In Latin letters. A Chinese character says about as much as three.
SHORTEST, LONGEST = 200, 1500

_UNSPACED = re.compile(f"[{UNSPACED}]")
_FORMULA = re.compile(r"\$\$[^$]{1,1000}\$\$|\$[^$\s][^$]{0,300}(?<!\s)\$(?!\d)")
_SENTENCE_END = re.compile(r"[。！？]+[”’」』）]*|[.!?][\"'”’)\]⁰¹²³⁴-⁹]*\s+(?=[^a-z\s])|\n")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z][a-z]?|[Ff]igs?|[Ee]qs?|[Rr]efs?|Prof|Mrs|Vol|al|vs|cf|ca|approx|e\.g|i\.e)\.\Z", re.ASCII
)
_CLAUSE_END = re.compile(r"[；，、]|[;,]\s+")
_SPACE = re.compile(r"\s+")
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Passage:
    # The file's name, with as many of its folders as tell it from the others.
    document: str
    # From 1 in each document.
    number: int
    # Where a person finds it: "line 12", "pages 3-4", "paragraph 7".
    place: str
    # The nearest heading above it, if any.
    heading: str
    text: str
    # The name of the folder that the file is in.
    folder: str = field(compare=False)


def passages_of(document: str, folder: str, unit: str, blocks: Iterable[Block]) -> Iterator[Passage]:
    for number, (heading, block) in enumerate(_sized(blocks), 1):
        place = f"{unit} {block.first}" if block.first == block.last else f"{unit}s {block.first}-{block.last}"
        yield Passage(document, number, place, _UNSEEN.sub("", heading), _UNSEEN.sub("", block.text), folder)


def weight(text: str) -> int:
    return len(text) + 2 * len(_UNSPACED.findall(text))


def _sized(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if block.is_heading and weight(block.text) <= SHORTEST:
            sections.append((block.text, []))
            continue
        parts = sections[-1][1]
        for part in _split(block):
            if parts and _joinable(held := parts[-1], part):
                parts[-1] = Block(f"{held.text}\n{part.text}", min(held.first, part.first), max(held.last, part.last))
            else:
                parts.append(part)
    return ((heading, part) for heading, parts in sections for part in parts)


def _joinable(first: Block, second: Block) -> bool:
    weights = weight(first.text), weight(second.text)
    return min(weights) < SHORTEST and sum(weights) < LONGEST


def _split(block: Block) -> Iterator[Block]:
    text, total = block.text, weight(block.text)
    # Parts of a like size, so that no sentence is left over on its own.
    aim = total / max(1, math.ceil(total / LONGEST))
    cuts, size = [0], 0
    if total > LONGEST:
        for start, end in _pieces(text, 0, len(text), [_SENTENCE_END, _CLAUSE_END, _SPACE]):
            piece = weight(text[start:end])
            if size and (size >= aim or size + piece > LONGEST):
                cuts.append(start)
                size = 0
            size += piece
    for start, end in pairwise([*cuts, len(text)]):
        if part := text[start:end].strip():
            first = max((page for offset, page in block.turns if offset <= start), default=block.first)
            last = max((page for offset, page in block.turns if offset < end), default=block.first)
            yield Block(part, first, last if block.turns else block.last)


def _pieces(text: str, start: int, end: int, breaks: list[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    """Sentences, and finer pieces only of a sentence that is too long."""
    if not breaks:
        yield from pairwise([*range(start, end, LONGEST // 3), end])
        return
    within = {n for found in _FORMULA.finditer(text, start, end) for n in range(found.start() + 1, found.end())}
    cuts = [
        found.end()
        for found in breaks[0].finditer(text, start, end)
        if found.end() not in within and not _ABBREVIATION.search(text, max(0, found.start() - 8), found.start() + 1)
    ]
    for left, right in pairwise([start, *cuts, end]):
        if weight(text[left:right]) > LONGEST:
            yield from _pieces(text, left, right, breaks[1:])
        else:
            yield left, right
