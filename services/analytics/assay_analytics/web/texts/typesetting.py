"""Texts as the page shows them: in pieces, with formulas as trees and the extracted answer marked."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from operator import index
from typing import Any

from assay.errors import InputError
from assay.messages import msg
from assay_analytics.web.texts.delimiters import formulas_in
from assay_analytics.web.texts.formulas import tree_of

MAX_TEXTS = 200
MAX_CHARACTERS = 100_000
"""Of all the texts of one call."""
MAX_FORMULAS = 1000
"""Of one text. Later ones stay as they were written."""

Piece = dict[str, Any]
"""`text`, which joined with the others' gives the whole; `marked`; and for a formula, `tree`."""


def typeset(texts: object) -> dict[str, Any]:
    """Each of the texts is an object with a `text`, and perhaps `places` as in a verdict."""
    if not isinstance(texts, list) or not all(map(_is_text, texts)):
        raise InputError('`texts` must be a list of objects, each with a string "text".')
    size = sum(len(one["text"]) for one in texts)
    if len(texts) > MAX_TEXTS or size > MAX_CHARACTERS:
        raise InputError(
            msg(
                "One call takes {max_texts} texts of {max_characters:,} characters together. Send fewer.",
                max_texts=MAX_TEXTS,
                max_characters=MAX_CHARACTERS,
            )
        )
    return {"texts": [{"pieces": list(pieces(one["text"], _spans(one)))} for one in texts]}


def _is_text(one: object) -> bool:
    return isinstance(one, dict) and isinstance(one.get("text"), str)


def _spans(one: dict[str, Any]) -> list[tuple[int, int]]:
    try:
        return [(index(place["start"]), index(place["end"])) for place in one.get("places", ())][:MAX_FORMULAS]
    except (KeyError, TypeError):
        raise InputError('`places` must be a list of objects, each with a whole "start" and "end".') from None


def pieces(text: str, marks: Sequence[tuple[int, int]] = ()) -> Iterator[Piece]:
    """A formula that a mark touches is marked whole."""

    def marked(start: int, end: int) -> bool:
        return any(low < end and start < high for low, high in marks)

    def plain(start: int, end: int) -> Iterator[Piece]:
        edges = sorted({start, end, *(edge for mark in marks for edge in mark if start < edge < end)})
        return ({"text": text[left:right], "marked": marked(left, right)} for left, right in pairwise(edges))

    place = 0
    for start, end, tex, block in islice(formulas_in(text), MAX_FORMULAS):
        if tree := tree_of(tex, block=block):
            yield from plain(place, start)
            yield {"text": text[start:end], "marked": marked(start, end), "tree": tree}
            place = end
    yield from plain(place, len(text))
