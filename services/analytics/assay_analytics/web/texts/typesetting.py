"""Texts as the page shows them: with formulas, Markdown, and the extracted answer marked."""

from operator import index
from typing import Any

from assay.errors import InputError
from assay.messages import msg
from assay_analytics.web.texts.markdown import rendered
from assay_analytics.web.texts.spans import MarkedText, Span

MAX_TEXTS = 200
MAX_CHARACTERS = 100_000
"""Of all the texts of one call."""
MAX_PLACES = 1000


def typeset(texts: object) -> dict[str, Any]:
    """Each of the texts is an object with a `text`, and perhaps `markdown`, and `places` as in a verdict."""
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
    return {"texts": [_typeset(one) for one in texts]}


def _is_text(one: object) -> bool:
    return isinstance(one, dict) and isinstance(one.get("text"), str)


def _spans(one: dict[str, Any]) -> list[Span]:
    try:
        return [(index(place["start"]), index(place["end"])) for place in one.get("places", ())][:MAX_PLACES]
    except (KeyError, TypeError):
        raise InputError('`places` must be a list of objects, each with a whole "start" and "end".') from None


def _typeset(one: dict[str, Any]) -> dict[str, Any]:
    """`source` is the text as written, where `nodes` show something else."""
    text, size = MarkedText(one["text"], _spans(one)), len(one["text"])
    nodes = rendered(text) if one.get("markdown") else list(text.typeset(0, size))
    source = list(text.written(0, size))
    return {"nodes": nodes, "source": source if source != nodes else None}
