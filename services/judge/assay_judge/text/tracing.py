"""Edits that remember where each character came from, so that an answer's place in the reply is known.

Start from `Traced(reply)`. Each function takes any text, and gives a traced one only for a traced one. The methods of
`str` give a plain text, which has no places: a forgotten step loses a highlight, and never moves it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

Span = tuple[int, int]
Edit = tuple[int, int, str]
"""Puts a text in the place of a span."""


class Traced(str):
    source: "Traced | None" = None
    edits: Sequence[Edit] = ()


def edited(text: str, edits: Sequence[Edit]) -> str:
    """`edits` are in order, and do not overlap."""
    if not edits:
        return text
    pieces: list[str] = []
    done = 0
    for start, end, new in edits:
        pieces += (text[done:start], new)
        done = end
    pieces.append(text[done:])
    return _derived("".join(pieces), text, edits)


def part(text: str, start: int, end: int | None = None) -> str:
    kept = text[start:end]
    return text if len(kept) == len(text) else _derived(kept, text, ((0, start, ""),))


def stripped(text: str, characters: str | None = None) -> str:
    kept = text.strip(characters)
    return text if len(kept) == len(text) else _derived(kept, text, ((0, text.find(kept), ""),))


def without_prefix(text: str, prefix: str) -> str:
    return part(text, len(prefix)) if text.startswith(prefix) else text


def as_lines(text: str, spans: Sequence[Span]) -> str:
    """The parts of the text, joined by line breaks."""
    gaps = [(before[1], after[0], "\n") for before, after in pairwise(spans)]
    return edited(text, [(0, spans[0][0], ""), *gaps, (spans[-1][1], len(text), "")]) if spans else ""


def respelt(text: str, spelling: str) -> str:
    """`spelling` has one character for each of the text's."""
    return text if spelling == text else _derived(spelling, text, ())


def lowered(text: str) -> str:
    # The one letter whose lower case is two characters.
    text = replaced(re.compile("İ"), "İ".lower(), text)
    return respelt(text, text.lower())


def replaced(pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str], text: str) -> str:
    """As `pattern.sub`, where `new` has no backslash."""
    if not isinstance(text, Traced):
        return pattern.sub(new, text)
    edits = [(*match.span(), new if isinstance(new, str) else new(match)) for match in pattern.finditer(text)]
    return edited(text, edits) if edits else text


def rewrapped(match: re.Match[str], inner: Span, before: str = "", after: str = "") -> tuple[Edit, Edit]:
    """The edits that keep the `inner` part of a match, and replace the rest."""
    return (match.start(), inner[0], before), (inner[1], match.end(), after)


def places_of(text: str, *spans: Span) -> tuple[Span, ...]:
    """Where these spans of the text stand in the reply."""
    if not isinstance(text, Traced):
        return ()
    places = []
    for start, end in spans:
        step = text
        while start < end and step.source is not None:
            start, end, step = _origin(start, step.edits)[0], _origin(end - 1, step.edits)[1], step.source
        if start < end:
            places.append((start, end))
    return tuple(places)


def _origin(at: int, edits: Iterable[Edit]) -> Span:
    """What the character at `at` was before the edits."""
    for start, end, new in edits:
        if at < start:
            break
        if at >= start + len(new):
            at += end - start - len(new)
        elif len(new) != end - start:
            return start, end
    return at, at + 1


def _derived(text: str, source: str, edits: Sequence[Edit]) -> str:
    if not isinstance(source, Traced):
        return text
    traced = Traced(text)
    traced.source, traced.edits = source, edits
    return traced
