"""An item's right answer, and answers to it that are surely wrong."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

from assay.client.probes.changes import pick, value_in, with_another_element, with_another_number
from assay.domain.text import folded
from assay.domain.tool_calls import calls_in
from assay.v1.domain_pb2 import Item

Phrases = Mapping[str, Any]
Change = Callable[[Sequence[str], str, Random], str | None]

# The reference of such an item is one right answer among many.
_ASKS_FOR_AN_EXAMPLE = re.compile(
    r"\b(?:name|give|list|state|suggest|write)(?: down)? (?:an?|any|one|two|three|some)\b(?! (?:significant|decimal))"
    r"|\bexamples?\b|\bone of\b|举例|举出|列举|例如|任[写选意举]|之一"
    r"|(?:写|说|给)出[^。？]{0,20}[一两二三几][个种条项]|不唯一",
    re.IGNORECASE,
)
_GIVES_AN_EXAMPLE = re.compile(r"\b(?:or|any|such as|etc)\b|e\.g\.|或|如|均可|即可|不唯一|等[。）)]?$", re.IGNORECASE)
_NEGATIVE = re.compile(r"\b(?:no|not|none|never|nothing|neither|cannot)\b|n['’]t\b|[不无没非否未]", re.IGNORECASE)
_GAP = re.compile(r"[_＿]{2,}|（\s*）|\(\s+\)")
_ONLY_JOINS = re.compile(r"(?:\W|\b(?:and|or|the|an?)\b|[和与及或以])*+", re.IGNORECASE)
_IN_ORDER = re.compile(r"respectively|in order|分别|依次", re.IGNORECASE)
_PHRASE = re.compile(r"(?:[^\s\u4e00-\u9fff]++\s?){1,4}|\S{1,10}")


@dataclass(frozen=True)
class Answers:
    right: str
    other_option: str | None = None
    changed_number: str | None = None
    changed_element: str | None = None
    swapped_blanks: str | None = None
    negation: str | None = None

    @property
    def wrong(self) -> str | None:
        return self.other_option or self.changed_number or self.changed_element or self.swapped_blanks or self.negation


def answers_to(item: Item, phrases: Phrases, random: Random) -> Answers | None:
    """None for a kind of item whose wrong answers cannot be derived from its reference."""
    derive = _BY_TYPE.get(item.type)
    return derive(item, phrases, random) if derive else None


def _to_a_statement(item: Item, phrases: Phrases, _: Random) -> Answers:
    return Answers(phrases[item.references[0]], phrases["false" if item.references[0] == "true" else "true"])


def _to_free_text(item: Item, phrases: Phrases, random: Random) -> Answers:
    blanks: list[Sequence[str]] = [blank.references for blank in item.blanks] or [item.references]
    right = [value_in(references[0]) for references in blanks]
    separator: str = phrases["separator"]

    def changed(change: Change) -> str | None:
        for n, references in enumerate(blanks):
            is_open = _ASKS_FOR_AN_EXAMPLE.search(item.question) or any(map(_GIVES_AN_EXAMPLE.search, references))
            if not is_open and (text := change(references, item.question, random)):
                return separator.join([*right[:n], text, *right[n + 1 :]])
        return None

    return Answers(
        separator.join(right),
        changed_number=changed(with_another_number),
        changed_element=changed(with_another_element),
        swapped_blanks=separator.join([right[1], right[0], *right[2:]]) if _order_matters(item) else None,
        negation=None if item.blanks else _negated(right[0], item.references, phrases),
    )


def _to_a_choice(item: Item, phrases: Phrases, random: Random) -> Answers:
    key = item.references[0]
    if item.labels:
        wrong = [label for label in item.labels if label not in item.references]
        return Answers(key, other_option=pick(random, wrong) if wrong else None)
    accepted = {option.text.strip() for option in item.options if option.label in "".join(item.references)}
    others = [option.label for option in item.options if option.text.strip() not in accepted]
    return Answers(
        key,
        other_option="".join(sorted(key[1:] + pick(random, others))) if others else None,
        negation=phrases["negated_phrase"].format(answer=key) if len(key) == len(item.references) == 1 else None,
    )


def _to_a_call(item: Item, _phrases: Phrases, _: Random) -> Answers | None:
    calls = [call._asdict() for call in calls_in(json.loads(item.references[0]), json.loads)]
    if not calls:
        return None

    def written() -> str:
        return json.dumps(calls[0] if len(calls) == 1 else calls, ensure_ascii=False)

    right = written()
    if len(item.references) == 1:
        for arguments in (call["arguments"] for call in calls):
            for name, value in arguments.items():
                if type(value) in (int, float):
                    arguments[name] = 2 * abs(value) + 1
                    return Answers(right, changed_number=written())
    return Answers(right)


def _negated(answer: str, references: Sequence[str], phrases: Phrases) -> str | None:
    if any(map(_NEGATIVE.search, references)):
        return None
    return str(phrases["negated_phrase" if _PHRASE.fullmatch(answer) else "negated_sentence"].format(answer=answer))


def _order_matters(item: Item) -> bool:
    """Whether the first two blanks cannot change places, as they can in "holds ____ and ____"."""
    between = _GAP.split(item.question)[1:-1]
    if not item.blanks or len(between) != len(item.blanks) - 1:
        return False
    first, second = ({_plain(text) for text in blank.references} for blank in item.blanks[:2])
    return first.isdisjoint(second) and bool(_IN_ORDER.search(item.question) or not _ONLY_JOINS.fullmatch(between[0]))


def _plain(text: str) -> object:
    return Fraction(text) if re.fullmatch(r"-?[0-9]{1,15}(?:\.[0-9]{1,15}|/[1-9][0-9]{0,15})?", text) else folded(text)


_BY_TYPE: dict[str, Callable[[Item, Phrases, Random], Answers | None]] = {
    "choice": _to_a_choice,
    "true_false": _to_a_statement,
    "tool_call": _to_a_call,
    **dict.fromkeys(("fill_blank", "short_answer", "reasoning"), _to_free_text),
}
PROBED_TYPES = frozenset(_BY_TYPE)
