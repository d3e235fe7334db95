"""How publishers find the chosen option in a reply. Each function gives an empty answer where it finds none."""

import re
from collections.abc import Callable, Iterable

from assay.v1.domain_pb2 import Item
from assay_judge.extraction.reader import Answer
from assay_judge.text.tracing import Span, lowered, places_of, stripped

Read = Callable[[str, Item], Answer]
NOTHING = Answer("")
_MOST_PLACES = 200


def quoted(text: str, *spans: Span, joint: str = "") -> Answer:
    """These parts of the text, or all of it."""
    spans = spans or ((0, len(text)),)
    return Answer(joint.join(text[start:end] for start, end in spans), places=places_of(text, *spans[:_MOST_PLACES]))


def first(*patterns: str) -> Read:
    """The first match of the first pattern that has any."""
    return _match_at(0, patterns)


def last(*patterns: str) -> Read:
    return _match_at(-1, patterns)


def _match_at(place: int, patterns: Iterable[str]) -> Read:
    compiled = list(map(re.compile, patterns))

    def read(text: str, _: Item) -> Answer:
        for pattern in compiled:
            if found := list(pattern.finditer(text)):
                return quoted(text, found[place].span(pattern.groups))
        return NOTHING

    return read


def either(*reads: Read) -> Read:
    return lambda text, item: next((found for read in reads if (found := read(text, item)).text), NOTHING)


answer_line = first(r"(?i)answer[ \t]*+:[ \t]*+\$?([A-D])")
lone_letter = last(r"\b[A-J]\b")
mmlu_pro = either(first(r"answer is \(?([A-J])", r"(?m)^.*[aA]nswer:\s*+([A-J])"), lone_letter)

_CEVAL_CUES = "是 为 应为 选 是: 应该是: 为: 应为: : 是： 应该是： 为： 应为： ："
_ceval_cues = [rf"答案{cue}\s?选?项?\s?([A-D])" for cue in _CEVAL_CUES.split()]
ceval = last(r"^\s*+(?:选项?)?([A-D])", *_ceval_cues[:6], r"正确的一项是\s?([A-D])", *_ceval_cues[6:])

# The bounds keep a reply that repeats itself from taking quadratic time.
cmmlu = first(
    "^([A-D])",
    "答案(?:选项)?[是为]：? ?([A-D])",
    "答案[是为]选项 ?([A-D])",
    "选择?：? ?([A-D])",
    "([A-D]) ?选?项[是为]?正确",
    "正确的?选项[是为] ?([A-D])",
    "答案应该[是为]([A-D])",
    "选项 ?([A-D]) ?[是为]?正确",
    "选择答案 ?([A-D])",
    "答案?：?([A-D])",
    "([A-D])(?:选?项)?是?符合题意",
    "答案(?:选项)?为.{0,500}?([A-D])",
    r"([A-D])[^A-D\n]*?当选",
    r"([A-D])[^A-D\n]*?正确",
    "[^不]是：? ?([A-D])",
    r"^[^A-D]*+([A-D])[^A-D]*+\Z",
)

_CMB_LETTER = re.compile("[A-G]")
_CMB_CUE = re.compile("(?:答案|正确选项)(?:[是：为]|应该[是为])([^。.]*)")


def cmb(text: str, item: Item) -> Answer:
    """Every capital from A to G after the cue, or else in the whole reply. A single choice keeps the first."""
    cued = _CMB_CUE.search(text)
    letters = [found.span() for found in _CMB_LETTER.finditer(text, *(cued.span(1) if cued else (0, len(text))))]
    several = any(len(key) > 1 for key in item.references) or "多项选择题" in (
        item.question + "".join(item.tags.values())
    )
    return quoted(text, *(letters if several else letters[:1])) if letters else NOTHING


def mmmu(text: str, item: Item) -> Answer:
    """The last letter in brackets, or else between spaces, or else the last option whose text a long reply has."""
    for mark in ",.!?;:'":
        text = stripped(text, mark)
    searches = [(text, {one.label: form.format(one.label) for one in item.options}) for form in ("({})", " {} ")]
    if len(text.split()) > 5:
        searches.append((lowered(text), {one.label: one.text.lower() for one in item.options}))
    for within, signs in searches:
        padded = f" {within} "
        if places := {label: padded.rfind(sign) for label, sign in signs.items() if sign in padded}:
            label = max(places, key=places.__getitem__)
            words = signs[label].strip()
            start = padded.find(words, places[label]) - 1
            return Answer(label, places=places_of(within, (start, start + len(words))))
    return NOTHING
