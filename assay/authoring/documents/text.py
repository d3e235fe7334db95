"""Blocks from plain text, whether a paragraph is one line or is wrapped over several."""

import re
from collections.abc import Iterator
from pathlib import Path

from assay.authoring.documents.blocks import LIST_ITEM, SPLIT_IT, Block, ends_sentence, unwrapped
from assay.authoring.documents.passages import weight
from assay.domain.limits import MB
from assay.encoding import Notice, text_of

TEXT_BYTES = 8 * MB

_RULE = re.compile(r"[=\-_*~]{3,}")
_HEADING = re.compile(r"#{1,6} |第[一二三四五六七八九十百\d]+[章节]|[一二三四五六七八九十]+、|(?:Chapter|Section) \d")
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?\s+[^\W\da-z]")
_HEADING_WEIGHT = 80


def text_lines(path: Path, shown: str, notice: Notice) -> list[str]:
    return text_of(path, shown, TEXT_BYTES, SPLIT_IT, notice).removesuffix("\n").split("\n")


def read_blocks(path: Path, shown: str, notice: Notice) -> Iterator[Block]:
    lines = ["", *text_lines(path, shown, notice), "", ""]
    start = 0
    for number in range(1, len(lines) - 1):
        line = lines[number].strip()
        is_text = bool(line) and not _RULE.fullmatch(line)
        is_heading = is_text and _is_heading(*lines[number - 1 : number + 2])
        if start and (not is_text or is_heading or _begins_paragraph(lines[number - 1], lines[number])):
            yield Block(unwrapped(lines[start:number]), start, number - 1)
            start = 0
        if is_heading:
            yield Block(line.lstrip("# "), number, number, is_heading=True)
        elif is_text:
            start = start or number


def _is_heading(above: str, line: str, below: str) -> bool:
    """Only a marked line: a heading is in no passage, and a short line may as well state a fact."""
    above, line, below = above.strip(), line.strip(), below.strip()
    if weight(line) > _HEADING_WEIGHT or ends_sentence(line) or line[-1] in ",，;；:：":
        return False
    if above and not ends_sentence(above) and not _RULE.fullmatch(above):
        return False
    return bool(_RULE.fullmatch(below) or _HEADING.match(line) or (_NUMBERED.match(line) and not above and not below))


def _begins_paragraph(above: str, line: str) -> bool:
    if LIST_ITEM.match(line):
        return ends_sentence(above.rstrip()) or bool(LIST_ITEM.match(above)) or above.rstrip().endswith((":", "："))
    # A wrapped line may end on a full stop by chance. What is split in error is short, and is joined again.
    return ends_sentence(above.rstrip()) and not line.lstrip()[0].islower()
