"""How publishers find the chosen option in a reply. Each function gives "" where it finds none."""

import re
from collections.abc import Callable, Iterable

from assay.v1.domain_pb2 import Item

Read = Callable[[str, Item], str]


def first(*patterns: str) -> Read:
    """The first match of the first pattern that has any."""
    return _match_at(0, patterns)


def last(*patterns: str) -> Read:
    return _match_at(-1, patterns)


def _match_at(place: int, patterns: Iterable[str]) -> Read:
    compiled = list(map(re.compile, patterns))
    return lambda text, _: next((found[place] for one in compiled if (found := one.findall(text))), "")


def either(*reads: Read) -> Read:
    return lambda text, item: next(filter(None, (read(text, item) for read in reads)), "")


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

_CMB_CUE = re.compile("(?:答案|正确选项)(?:[是：为]|应该[是为])([^。.]*)")


def cmb(text: str, item: Item) -> str:
    """Every capital from A to G after the cue, or else in the whole reply. A single choice keeps the first."""
    cued = _CMB_CUE.search(text)
    letters = "".join(re.findall("[A-G]", cued[1] if cued else text))
    several = any(len(key) > 1 for key in item.references) or "多项选择题" in (
        item.question + "".join(item.tags.values())
    )
    return letters if several else letters[:1]


def mmmu(text: str, item: Item) -> str:
    """The last letter in brackets, or else between spaces, or else the last option whose text a long reply has."""
    for mark in ",.!?;:'":
        text = text.strip(mark)
    searches = [(f" {text} ", {one.label: form.format(one.label) for one in item.options}) for form in ("({})", " {} ")]
    if len(text.split()) > 5:
        searches.append((f" {text.lower()} ", {one.label: one.text.lower() for one in item.options}))
    for within, signs in searches:
        if places := {label: within.rfind(sign) for label, sign in signs.items() if sign in within}:
            return max(places, key=places.__getitem__)
    return ""
