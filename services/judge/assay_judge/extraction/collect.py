"""Step 2: collect every answer that a reply marks."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from assay.domain.answer_cues import COMMON, TAGS, Cue, Scope, any_of
from assay_judge.extraction.reader import Reader
from assay_judge.extraction.sentences import is_meant
from assay_judge.text.markup import boxes
from assay_judge.text.tracing import Edit, Span, edited, rewrapped

_HALF_WIDTH = str.maketrans("：，（）［］＝", ":,()[]=")
_TAGGED = re.compile(
    "|".join(rf"{opening}((?:(?!{opening}).){{0,2000}}?){closing}" for opening, closing in TAGS),
    re.IGNORECASE | re.DOTALL,
)
_BETWEEN_BOXES = re.compile(
    r"(?:[\s$*,，;；、/&]|\\[()\[\],; ]|\\q?quad|\\text|[{}]"
    r"|and|also|as well as|or|maybe|perhaps|或者?|还是|以?[和与及]|\w ?=|\(\d\))*+"
)
_OR = re.compile("or|maybe|perhaps|或|还是")
# A copy of a prompt's instruction: a placeholder in angle brackets, or the cue in quotes. <110> is a crystal direction.
_COPIED = re.compile(r""" ?<(?:[a-z]+[ ,][a-z\d ,]+|[\u4e00-\u9fff,\d ]{4,}|answer)>|[”」]| ?["'][ ,.开之]""", re.I)
_OPENS_LINE = re.compile(r"""(?:\A|[\n。.])[ #>*\-\[【{"']*(?:正确的?|最终)?\Z""", re.I)
_FINAL = re.compile(r"final[ _]?(?:answer|result)|最终", re.IGNORECASE)
_LETTERED_LINE = re.compile(r"^B:", re.MULTILINE)
# Only a loop has more cues than twice this. It is read at both its ends.
_CUES_AT_AN_END = 500


class Rank(IntEnum):
    """How formally an answer is marked."""

    PROSE = auto()
    FORMAL = auto()
    """By a box, a tag, a JSON key, or a label that opens its line."""
    FINAL = auto()


class Mark(NamedTuple):
    value: str | None
    """None where the reply marks something that is not one answer."""
    rank: Rank
    start: int
    end: int
    verbatim: str = ""
    mention: Span = (0, 0)
    heads_prose: bool = False


def with_boxes(text: str) -> str:
    """The text with each tagged answer in a box, and neighbouring boxes in one."""
    text = edited(text, [edit for tagged in _TAGGED.finditer(text) for edit in _as_box(tagged)])
    edits: list[Edit] = []
    done, previous = 0, None
    for box in boxes(text) if "box" in text else ():
        between = text[done : box.start]
        joint = previous and _BETWEEN_BOXES.fullmatch(between)
        # A box repeated on a later line restates the answer. On the same line it fills another blank.
        if joint and not ("\n" in between and box.content == previous):
            inside = text.rfind(box.content, box.start, box.end - 1)
            edits.append((done - 1, inside, " or " if _OR.search(between) else ", "))
            edits.append((inside + len(box.content), box.end - 1, ""))
        done, previous = box.end, box.content
    return edited(text, edits)


def _as_box(tagged: re.Match[str]) -> tuple[Edit, Edit]:
    content = tagged[tagged.lastindex or 0].strip()
    start = tagged.string.find(content, tagged.start(tagged.lastindex or 0))
    inner = start, start + len(content)
    if any_of(COMMON).search(content.translate(_HALF_WIDTH)):
        return rewrapped(tagged, inner, "\n", "\n")  # A whole solution, which marks its own answer.
    if content.count("{") == content.count("}"):
        return rewrapped(tagged, inner, "\\boxed{", "}")
    return rewrapped(tagged, inner, "\nAnswer: ", "\n\n")


def marks_in(text: str, reader: Reader) -> list[Mark]:
    """In order. Cues that the reply only supposes, quotes or disowns are passed over."""
    seen = text if text.isascii() else text.translate(_HALF_WIDTH)
    found = list(any_of(reader.cues).finditer(seen))
    if len(found) > 2 * _CUES_AT_AN_END:
        ends = [list(_read(text, part, reader)) for part in (found[:_CUES_AT_AN_END], found[-_CUES_AT_AN_END:])]
        agree = all(ends) and len({mark.value for end in ends for mark in end}) == 1
        return ends[0] + ends[1] if agree else [Mark(None, Rank.FINAL, len(text), len(text))]
    if text.lstrip("`json\n ").startswith("{") and text.rstrip("`\n ").endswith("}"):
        # The other members of a JSON reply hold its working.
        found = [match for match in found if _cue_of(match, reader).scope == Scope.JSON] or found
    return list(_read(text, found, reader))


def _read(text: str, found: list[re.Match[str]], reader: Reader) -> Iterator[Mark]:
    meant, limit = [], len(text)
    for match in reversed(found):
        if is_a_cue := _is_a_cue(match):
            meant.append((match, limit))
        if _cue_of(match, reader).scope != Scope.BRACES and (is_a_cue or _opens_line(match)):
            limit = match.start()
    done, carried = 0, Rank.PROSE
    for match, limit in reversed(meant):
        cue, (start, end) = _cue_of(match, reader), match.span()
        if start < done and cue.scope == Scope.BRACES:
            continue  # The cue before it has read the box, and the unit after it.
        rank = max(_rank(match, cue), carried)
        reading, carried = reader.marked(text, end, limit, cue.scope), Rank.PROSE
        if reading:
            if "\\boxed" in text[end : reading.end]:
                rank = max(rank, Rank.FORMAL)
            elif "\n" in (reading.value or ""):
                rank = Rank.PROSE  # The label may head a whole solution.
            yield Mark(reading.value, rank, start, reading.end, reading.verbatim, reading.mention)
            done = reading.end
        elif cue.scope == Scope.LINES and not text[end:limit].strip(" \n*"):
            carried = rank  # "Final answer: the answer is 5"
        elif cue.scope in (Scope.LINES, Scope.JSON) and _opens_line(match):
            yield Mark(None, rank, start, end, heads_prose=True)


def _rank(match: re.Match[str], cue: Cue) -> Rank:
    if _FINAL.search(match.string, max(0, match.start() - 4), match.end()):
        return Rank.FINAL
    in_prose = cue.scope == Scope.SENTENCE or (cue.scope == Scope.LINES and not _opens_line(match))
    return Rank.PROSE if in_prose else Rank.FORMAL


def _is_a_cue(match: re.Match[str]) -> bool:
    if match[0] == "A:" and _LETTERED_LINE.search(match.string):
        return False
    copied = match[0].endswith(":") and _COPIED.match(match.string, match.end())
    return not copied and is_meant(match.string, match.start())


def _opens_line(match: re.Match[str]) -> bool:
    return bool(_OPENS_LINE.search(match.string, max(0, match.start() - 24), match.start()))


def _cue_of(match: re.Match[str], reader: Reader) -> Cue:
    return reader.cues[(match.lastindex or 1) - 1]
