"""What surrounds an answer without being part of it: quotes, Markdown, maths delimiters, boxes."""

import re
from typing import NamedTuple

_WRAPPERS = (
    *((mark, mark) for mark in ("**", "__", "*", "```", "`", "$$", "$", '"', "'")),
    *(("\\(", "\\)"), ("\\[", "\\]"), ("“", "”"), ("‘", "’"), ("「", "」"), ("『", "』")),
    *(("《", "》"), ("【", "】"), ("\\text{", "}"), ("\\textbf{", "}"), ("\\mathbf{", "}")),
)
_MOST_LAYERS = 8
_BOX_OR_BRACE = re.compile(r"\\(?:boxed|fbox)\s{0,3}\{|\\.|[{}]")
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\u00ad"))


class Box(NamedTuple):
    start: int
    end: int
    content: str


def unwrapped(text: str) -> str:
    """The text without its closing punctuation and the marks that enclose the whole of it."""
    for _ in range(_MOST_LAYERS):
        inner = _peeled(_without_stop(text.strip()))
        if inner == text:
            break
        text = inner
    return text.strip()


def _without_stop(text: str) -> str:
    text = text.rstrip("。，；,;！ ")
    # 0.33... goes on for ever, 5! is a factorial, and \right. closes a formula.
    if text.endswith((".", "．")) and not text.endswith(("..", "\\right.")):
        return text[:-1]
    return text[:-1] if re.search(r"[^\W\d_]{3}!\Z", text[-4:]) else text


def _peeled(text: str) -> str:
    for opening, closing in _WRAPPERS:
        if len(text) >= len(opening + closing) and text.startswith(opening) and text.endswith(closing):
            inner = text[len(opening) : -len(closing)]
            if closing not in inner:
                return inner
    return text


def boxes(text: str) -> list[Box]:
    """Every closed LaTeX box that is not inside another, in order."""
    opened: list[re.Match[str]] = []
    spans: list[tuple[int, int, int]] = []
    for token in _BOX_OR_BRACE.finditer(text):
        if token[0] == "}" and opened:
            opening = opened.pop()
            if opening[0] != "{":
                while spans and spans[-1][0] > opening.start():
                    spans.pop()
                spans.append((opening.start(), opening.end(), token.end()))
        elif token[0].endswith("{") and token[0] != "\\{":
            opened.append(token)
    return [Box(start, end, text[inside : end - 1].strip()) for start, inside, end in spans]


def unboxed(text: str) -> str:
    pieces, done = [], 0
    for box in boxes(text):
        pieces += [text[done : box.start], box.content]
        done = box.end
    return "".join(pieces) + text[done:]


def masked(text: str) -> str:
    """The text, at the same length, with whatever stands inside brackets blanked out.

    Brackets of any shape close one another, as in the interval (0, 1].
    """
    depth, kept = 0, []
    for character in text:
        if character in ")]}）】》" and depth:
            depth -= 1
        kept.append("\0" if depth else character)
        depth += character in "([{（【《"
    return "".join(kept)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    edges = [0, *(edge for cut in re.finditer(separator, masked(text)) for edge in cut.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
