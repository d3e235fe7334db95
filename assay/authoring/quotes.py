"""Finds a model's quotation in a document, ignoring only white space and full-width forms."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Not NFKC, under which 10³ would be 103.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("｡"): ord("。"), ord("､"): ord("、")}
_LETTER = r"[^\W_\u2e80-\uffff]"
_NUMERAL = "[零一二三四五六七八九十百千万亿]"
# Between two letters of a word, or inside a number such as 1.4, -5, 10⁻³ or 十七.
_INSIDE = re.compile(
    rf"(?<={_LETTER})(?:{_LETTER}|[⁺⁻])|(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=[-−])(?<!{_LETTER}[-−])\d"
    rf"|(?<={_NUMERAL})(?![千][克米帕瓦焦]){_NUMERAL}"
)
_CLOSERS = r"""["'”’」』)）]*"""
_ABBREVIATIONS = ("e.g", "i.e", "approx", "ca", "cf", "vs", "al", "Dr", "Prof", "Fig", "Eq", "wt")
_STOP = "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS) + "[.!?]"
_BETWEEN_SENTENCES = re.compile(rf"(?:[。！？]|{_STOP}(?={_CLOSERS}(?:\s|$))|[!?](?=[^\x00-\x7f])){_CLOSERS}\s*|\n\s*")
_LIST_MARK = re.compile(r"\s*(?:[-*+•·]|[(（]?\d{1,3}[.)）、])?\s*")
_WORD = re.compile(rf"{_LETTER}+|[^\W_]")


def squeezed(text: str) -> str:
    return "".join(text.translate(_NARROW).split())


def wording(text: str) -> str:
    """The text for comparing, without white space, case or its closing punctuation."""
    return squeezed(text).casefold().rstrip(".。!")


def length_of(text: str) -> float:
    """In words, two Chinese characters counting as one."""
    return sum(0.5 if word >= "\u2e80" else 1 for word in _WORD.findall(text))


def occurrences(phrase: str, text: str, *, any_case: bool = False) -> Iterator[Span]:
    """Where the phrase stands in the text, other than as a part of a word or of a number."""
    places = [place for place, character in enumerate(text) if not character.isspace()]
    sought, whole = squeezed(phrase), squeezed(text)
    if any_case:
        # Letter by letter, since lowering a whole text can change its length.
        sought, whole = ("".join([letter.lower()[0] for letter in one]) for one in (sought, whole))
    narrow, found = text.translate(_NARROW), whole.find(sought) if sought else -1
    while found >= 0:
        start, end = places[found], places[found + len(sought) - 1] + 1
        if not (_INSIDE.match(narrow, start) or _INSIDE.match(narrow, end)):
            yield start, end
        found = whole.find(sought, found + 1)


def holds(text: str, phrase: str) -> bool:
    return any(occurrences(phrase, text, any_case=True))


def sentences_in(text: str) -> list[Span]:
    """Each sentence or line."""
    ends = [found.end() for found in _BETWEEN_SENTENCES.finditer(text)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].rstrip():
            spans.append((start, start + len(sentence)))
    return spans


def whole_sentences(span: Span, text: str) -> Span | None:
    """The span with its closing stop, or None if it leaves out words of a sentence, which may reverse its sense."""
    touched = [one for one in sentences_in(text) if one[0] < span[1] and span[0] < one[1]]
    start, end = touched[0][0], touched[-1][1]
    if _LIST_MARK.fullmatch(text, start, span[0]) and not _WORD.search(text, span[1], end):
        return span[0], end
    return None
