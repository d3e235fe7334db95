"""Texts as the page shows them: in pieces, with formulas as trees and the extracted answer marked."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from assay.errors import InputError
from assay.messages import msg
from assay_analytics.web.texts.delimiters import formulas_in
from assay_analytics.web.texts.formulas import tree_of
from assay_analytics.web.texts.locating import Span, locate

MAX_TEXTS = 200
MAX_CHARACTERS = 100_000
"""Of all the texts of one call, with their extracted answers."""
MAX_FORMULAS = 1000
"""Of one text. Later ones stay as they were written."""

Piece = dict[str, Any]
"""`text`, which joined with the others' gives the whole; `marked`; and for a formula, `tree`."""


def typeset(texts: object) -> dict[str, Any]:
    """Each of the texts is an object with a `text`, and perhaps `extracted`, `closed` and `whole` as in `locate`."""
    if not isinstance(texts, list) or not all(map(_is_text, texts)):
        raise InputError('`texts` must be a list of objects, each with a string "text".')
    size = sum(len(one["text"]) + len(one.get("extracted") or "") for one in texts)
    if len(texts) > MAX_TEXTS or size > MAX_CHARACTERS:
        raise InputError(
            msg(
                "One call takes {max_texts} texts of {max_characters:,} characters together. Send fewer.",
                max_texts=MAX_TEXTS,
                max_characters=MAX_CHARACTERS,
            )
        )
    return {"texts": [_typeset(one) for one in texts]}


def _is_text(one: object) -> bool:
    return isinstance(one, dict) and isinstance(one.get("text"), str) and isinstance(one.get("extracted"), str | None)


def _typeset(one: dict[str, Any]) -> dict[str, Any]:
    text, extracted = one["text"], one.get("extracted")
    mark = locate(text, extracted, closed=one.get("closed"), whole=one.get("whole", True)) if extracted else None
    return {"pieces": list(pieces(text, mark))}


def pieces(text: str, mark: Span | None = None) -> Iterator[Piece]:
    """A formula that the mark touches is marked whole."""
    low, high = mark or (0, 0)

    def plain(start: int, end: int) -> Iterator[Piece]:
        left, right = (min(max(edge, start), end) for edge in (low, high))
        for part, marked in ((text[start:left], False), (text[left:right], True), (text[right:end], False)):
            if part:
                yield {"text": part, "marked": marked}

    place = 0
    for start, end, tex, block in islice(formulas_in(text), MAX_FORMULAS):
        if tree := tree_of(tex, block=block):
            yield from plain(place, start)
            yield {"text": text[start:end], "marked": low < end and start < high, "tree": tree}
            place = end
    yield from plain(place, len(text))
