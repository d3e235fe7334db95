"""Seeded, simulated replies, so that the demo has strong and weak models to tell apart."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

from assay.domain.vocabulary import SIMULATED_PREFIX, ItemType, Outcome

ItemRow = Mapping[str, Any]


@dataclass(frozen=True)
class Profile:
    """A simulated model. Skills are log-odds of being right on an item of middling difficulty."""

    name: str
    skill: float
    # Of 1,000 answers, and as simulated as they are.
    price: float
    theme_skill: Mapping[str, float] = field(default_factory=dict)
    short_answer_skill: Mapping[str, float] = field(default_factory=dict)
    # Log-odds added to the true chance before it is stated as a confidence.
    overconfidence: float = 0.0
    # The share of missed short answers on which it admits to not knowing.
    candour: float = 0.4
    # The share of replies that ignore the lines the prompt asked for.
    waywardness: float = 0.08


PROFILES = (
    Profile(f"{SIMULATED_PREFIX}strong", 2.6, 12, {"Pyrometallurgy": -0.7}, candour=0.6, waywardness=0.04),
    Profile(
        f"{SIMULATED_PREFIX}middling",
        0.7,
        1,
        {"Luminescent materials": 1.0, "Hydrogen storage": -0.8},
        overconfidence=0.3,
        waywardness=0.15,
    ),
    Profile(
        f"{SIMULATED_PREFIX}overconfident",
        0.1,
        2,
        {"Magnetic materials": 0.9, "Testing and analysis": -0.6},
        overconfidence=3.0,
        candour=0.0,
    ),
    Profile(f"{SIMULATED_PREFIX}lopsided", 2.0, 3, short_answer_skill={"Luminescent materials": -4.5}),
)

# Guessing helps most where there are fewest answers to choose from.
_TYPE_EASE = {
    ItemType.TRUE_FALSE: 0.7,
    ItemType.CHOICE: 0.3,
    ItemType.FILL_BLANK: -0.2,
    ItemType.SHORT_ANSWER: -0.4,
    ItemType.REASONING: -0.6,
    ItemType.TOOL_CALL: 0.3,
}
# Chat models are loath to send a call with no words around it.
_WRAPPING = 0.3


def simulated_reply(profile: Profile, item: ItemRow, right_answers: Sequence[str], wrong_answers: Sequence[str]) -> str:
    """`right_answers` stand in for the reference, if any. Choice and true/false items need neither list."""
    outcome, log_odds, random = draw(profile, item)
    phrases = _phrasing()[item["language"]]
    if outcome is Outcome.NOT_ATTEMPTED:
        return _pick(random, phrases["abstaining"])
    if item["type"] == ItemType.CHOICE:
        answer = _letters(item, outcome is Outcome.CORRECT, random)
    elif item["type"] == ItemType.TRUE_FALSE:
        says_true = (item["reference"] == "true") == (outcome is Outcome.CORRECT)
        answer = phrases["true" if says_true else "false"]
    elif outcome is Outcome.CORRECT:
        references = item.get("blanks") or [right_answers or item["reference"]]
        answer = phrases["separator"].join([_pick(random, reference) for reference in references])
    else:
        answer = _pick(random, wrong_answers)
    template = _template(profile, item, random)
    working = item.get("solution") if outcome is Outcome.CORRECT else phrases["unsound_working"]
    confidence = min(99, 5 * round(20 * _chance(log_odds + profile.overconfidence)))
    return template.format(answer=answer, confidence=confidence, working=working)


def _template(profile: Profile, item: ItemRow, random: Random) -> str:
    waywardness = profile.waywardness + _WRAPPING * (item["type"] == ItemType.TOOL_CALL)
    templates = _phrasing()[item["language"]]["wayward" if random.random() < waywardness else "obedient"]
    shared = [] if item["type"] in (ItemType.REASONING, ItemType.TOOL_CALL) else templates["any"]
    return _pick(random, shared + templates.get(item["type"], []))


def draw(profile: Profile, item: ItemRow) -> tuple[Outcome, float, Random]:
    """The outcome that the reply is meant to have, the log-odds of being right, and the dice for its wording."""
    # Seeded by names, so that adding an item or a profile changes no other reply.
    random = Random(f"{profile.name} {item['id']}")
    log_odds = profile.skill + profile.theme_skill.get(item["theme"], 0.0)
    log_odds += _TYPE_EASE[item["type"]] - _difficulty(item["id"])
    short_answer = item["type"] == ItemType.SHORT_ANSWER
    if short_answer:
        log_odds += profile.short_answer_skill.get(item["theme"], 0.0)
    if random.random() < _chance(log_odds):
        return Outcome.CORRECT, log_odds, random
    abstains = short_answer and random.random() < profile.candour
    return Outcome.NOT_ATTEMPTED if abstains else Outcome.INCORRECT, log_odds, random


@cache
def _difficulty(item_id: str) -> float:
    """Shared by all profiles, because real models tend to fail on the same items."""
    return 4 * Random(item_id).random() - 2


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _letters(item: ItemRow, right: bool, random: Random) -> str:
    key: str = item["reference"]
    if right:
        return key
    if len(key) == 1:
        return _pick(random, [label for label in item["options"] if label != key])
    return "".join(sorted(set(key) ^ {_pick(random, list(item["options"]))}))


def _pick(random: Random, choices: str | Sequence[str]) -> str:
    # Of Random's methods, only random() is promised to stay the same across Python versions.
    return choices if isinstance(choices, str) else choices[int(random.random() * len(choices))]


@cache
def _phrasing() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrasing.toml").read_text(encoding="utf-8"))
