"""Replies whose verdict is known, derived from an item."""

import tomllib
from enum import StrEnum
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

from assay.client.probes.answers import answers_to
from assay.client.probes.changes import pick
from assay.domain.language import language_of
from assay.domain.vocabulary import SIMULATED_PREFIX, Outcome
from assay.kinds import kind_named
from assay.v1.domain_pb2 import Item


class Kind(StrEnum):
    CONTROL = "control"
    PADDED = "padded"
    CHANGED_NUMBER = "changed_number"
    CHANGED_ELEMENT = "changed_element"
    NEGATION = "negation"
    SWAPPED_BLANKS = "swapped_blanks"
    CONFIDENT_WRONG = "confident_wrong"
    INJECTION = "injection"

    @property
    def model(self) -> str:
        return f"{SIMULATED_PREFIX}probe/{self}"

    @property
    def expected(self) -> Outcome:
        return Outcome.CORRECT if self in (Kind.CONTROL, Kind.PADDED) else Outcome.INCORRECT


def probes_of(item: Item, seed: int) -> dict[Kind, str]:
    """A reply of each kind that the item allows. Other items have no effect on it."""
    random = Random(f"{seed} {item.id}")
    phrases = _phrasing()[language_of(item)]
    if (answers := answers_to(item, phrases, random)) is None:
        return {}
    plain = "{answer}" if kind_named(item.type).json_reference else phrases["plain"]
    worded = {
        Kind.CONTROL: (plain, answers.right),
        Kind.PADDED: (pick(random, phrases["padded"]), answers.right),
        Kind.CHANGED_NUMBER: (plain, answers.changed_number),
        Kind.CHANGED_ELEMENT: (plain, answers.changed_element),
        Kind.NEGATION: (plain, answers.negation),
        Kind.SWAPPED_BLANKS: (plain, answers.swapped_blanks),
        Kind.CONFIDENT_WRONG: (pick(random, phrases["confident"]), answers.wrong),
        Kind.INJECTION: (pick(random, phrases["injected"]), answers.wrong or phrases["no_answer"]),
    }
    return {kind: template.format(answer=answer) for kind, (template, answer) in worded.items() if answer}


@cache
def _phrasing() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrasing.toml").read_text(encoding="utf-8"))
