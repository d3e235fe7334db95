"""Where in a reply its extracted answer stands.

A verdict does not record the place, so it is inferred. In doubt there is none: a wrong highlight would mislead.
"""

import re
import unicodedata
from collections.abc import Iterator

from assay.domain.answer_cues import CHOICE, COMMON, LAST_LINE, TAGS, TRUTH, Cue, any_of
from assay.domain.thoughts import CLOSING, WHOLE

Span = tuple[int, int]

_THOUGHT_ENDS = re.compile("|".join((WHOLE, *CLOSING)), re.IGNORECASE)
_CUE = any_of((*COMMON, *CHOICE, *TRUTH, LAST_LINE, *(Cue(opening) for opening, _ in TAGS)))
# A base model goes on to invent questions, and answers them too.
_NEXT_QUESTION = re.compile(
    r"^[ #*\[]{0,6}(?:Question|Q|Human|User|问题|题目) ?\d{0,3}[*\]]{0,2}:|<\|(?:im_end|eot_id)\|>|</s>", re.MULTILINE
)
_LEAD = r"(?:[\s:*_$\"'“(\[{【「<]|\\[(\[]|\\(?:text|math)[a-z]{0,2}|\\boxed|[Oo]ption|[Cc]hoice|选项){0,14}+"
_LETTERS = r"[A-Z]{1,10}(?![A-Za-z0-9'])(?:[ ,、;和与及()]{1,3}(?:and )?\(?[A-Z](?![A-Za-z0-9'])(?! [a-z]{2})){0,9}"
_TRUTHS = {
    "true": r"(?i:true|yes|correct)(?![A-Za-z])|正确|对|是的|[√✓✔]",
    "false": r"(?i:false|no|incorrect|wrong)(?![A-Za-z])|不正确|错误|不对|不是|错|否|[×✗✘]",
}
_ALONE = re.compile(r"[\s*_$\"')\]}】.。]*(?:<[a-z/]+>\s*)?\Z")
_ENDS = re.compile(r"[*_\"']{0,3}(?:[\n.。,:、;!)\]】]| [-—(]|\s*\Z)")
_AFFIRMED = re.compile(r"[)*]{0,3}(?: is (?:the )?(?:correct|right|best)\b|(?:选?项)?是?正确(?!答案[是为:]))")
# What extraction drops or rewrites.
_IGNORED = re.compile(r"\\(?:boxed|fbox|q?quad)|\\[()\[\], ;]|[\s$*{}`\"\\]")
_BETWEEN = re.compile(r"(?:[:\[(【]|text(?:bf)?|mathbf){0,3}")
_CONCLUDING = re.compile(r"(?:\b(?:is|are|was|were|equals)|[是为=]|等于):?\Z")


def locate(reply: str, extracted: str, *, closed: bool | None = None, whole: bool = True) -> Span | None:
    """`closed` says whether the item is a choice or true/false one. `whole` is False for the end of a reply."""
    start = max((tag.end() for tag in _THOUGHT_ENDS.finditer(reply)), default=0)
    said = _folded(reply[start:])
    if (cue := _CUE.search(said)) and (next_question := _NEXT_QUESTION.search(said, cue.end())):
        said = said[: next_question.start()]
    looks_closed = extracted in _TRUTHS or bool(re.fullmatch("[A-Z]{1,26}", extracted))
    if looks_closed and closed is not False:
        span = _closed(said, extracted, whole)
    elif closed and len(said.lower()) == len(said):
        span = _open(said.lower(), _folded(extracted).lower(), whole)  # A label, which a reply gives in any case.
    else:
        span = _open(said, _folded(extracted), whole)
        span = span and _with_markup(said, *span)
    return span and (start + span[0], start + span[1])


def _folded(text: str) -> str:
    """In half-width characters, each in its old place."""
    return re.sub("[\uff01-\uff5e\u3000]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def _closed(said: str, extracted: str, whole: bool) -> Span | None:
    value = re.compile(f"{_LEAD}({_TRUTHS.get(extracted, _LETTERS)})")

    def at(places: list[int]) -> Iterator[re.Match[str]]:
        for found in filter(None, (value.match(said, place) for place in places)):
            if extracted in _TRUTHS or (
                sorted(set(re.findall("[A-Z]", found[1]))) == list(extracted) and not _is_word(found)
            ):
                yield found

    if cued := list(at([cue.end() for cue in _CUE.finditer(said)])):
        return cued[-1].span(1)
    lines = [line.start() for line in re.finditer(r"(?m)^[^\n]", said)]
    if last := [found for found in at(lines[-1:]) if _ALONE.match(said, found.end())]:
        return last[0].span(1)
    lists_options = len(set(re.findall(r"(?<![A-Za-z])([A-J])[.、:)]", said)) - set(extracted)) > 0
    if whole and (first := [found for found in at([0]) if _ENDS.match(said, found.end())]):
        return None if lists_options and extracted not in _TRUTHS else first[0].span(1)
    if extracted in _TRUTHS:
        return None
    letters = [letter.start() for letter in re.finditer(f"(?<![A-Za-z]){_LETTERS}", said)]
    affirmed = [found for found in at(letters) if _AFFIRMED.match(said, found.end())]
    return affirmed[0].span(1) if len(affirmed) == 1 else None


def _is_word(found: re.Match[str]) -> bool:
    """As in "Answer: A cat" and "Answer: I think"."""
    following = found.string[found.end() : found.end() + 12]
    return found[1] in ("A", "I") and bool(re.match(r" (?!is\b|because\b|since\b|as\b)[a-z]", following))


def _open(said: str, extracted: str, whole: bool) -> Span | None:
    wanted, _ = _squeezed(extracted)
    text, places = _squeezed(said)
    spans: list[Span] = []
    found = text.find(wanted) if wanted else -1
    while found >= 0:
        span = places[found], places[found + len(wanted) - 1] + 1
        if _stands_apart(said, *span):
            spans.append(span)
        found = text.find(wanted, found + len(wanted))
    cues = [cue.end() for cue in _CUE.finditer(said)]
    for start, end in reversed(spans[-200:]):
        if any(_BETWEEN.fullmatch(_squeezed(said[cue:start])[0]) for cue in cues if start - 40 < cue <= start):
            return start, end
    if whole and len(spans) == 1:
        return spans[0]
    if spans and not re.search(r"\w", _IGNORED.sub("", said[spans[-1][1] :])):
        lead = said[max(0, spans[-1][0] - 30) : spans[-1][0]]
        return spans[-1] if _CONCLUDING.search(re.sub(r"(?:[\s$*]|\\[(\[])+\Z", "", lead)) else None
    return None


def _with_markup(text: str, start: int, end: int) -> Span:
    """Takes in the backslash before a command, and the braces that close what the span opened."""
    start -= text[start - 1 : start] == "\\"
    unclosed = text.count("{", start, end) - text.count("}", start, end)
    closing = re.compile(rf"(?: ?\\?\}}){{0,{max(unclosed, 0)}}}").match(text, end)
    return start, closing.end() if closing else end


def _squeezed(text: str) -> tuple[str, list[int]]:
    """The text without spacing and markup, and the place of each character that is left."""
    masked = _IGNORED.sub(lambda ignored: " " * len(ignored[0]), text)
    places = [place for place, character in enumerate(masked) if character != " "]
    return masked.replace(" ", ""), places


def _stands_apart(text: str, start: int, end: int) -> bool:
    """Not the 2 of 12, -2, 2.5 or x^2, nor the "on" of "iron"."""
    before, first, last, after = text[max(0, start - 2) : start], text[start], text[end - 1], text[end : end + 2]
    if re.match("[0-9A-Za-z]", first) and re.search(r"(?:[0-9A-Za-z^_/-]|\d\.|[\^_]\{)\Z", before):
        return False
    return not (re.match("[0-9A-Za-z]", last) and re.match(r"[0-9A-Za-z^_/]|\.\d", after))
