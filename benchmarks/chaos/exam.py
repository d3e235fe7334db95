"""The items, and what the simulated models and judges say to them. No I/O."""

import json
import random
import re
from typing import Any

from assay.plugins import Environment
from benchmarks.speed.endpoint import WORKING
from benchmarks.speed.items import Item, asked_in

STEADY = ("skill-30", "skill-50", "skill-70", "skill-90")
VARYING = "coin"
MODELS = (*STEADY, VARYING)
JUDGE, CANDIDATE = JUDGES = "strict", "lenient"
DEPTHS = [1, 2]
"""Where an episode has to drill, once each and in order."""

_ANSWER = re.compile(r"ANSWER: ([A-D])")


class Rig(Environment):
    """A step that is lost, or replayed twice, costs the episode its score."""

    tools = ({"name": "drill", "description": "Drill to a depth.", "parameters": {"type": "object"}},)

    def __init__(self, task: dict[str, Any]) -> None:
        super().__init__(task)
        self._drilled: list[int] = []

    def call(self, name: str, arguments: dict[str, Any]) -> object:
        self._drilled.append(arguments["depth"])
        return self._drilled

    def score(self, said: list[str]) -> float:
        return float(self._drilled == DEPTHS and letter_in(said[-1]) == self.task["mineral"])


def is_open(item: Item) -> bool:
    """Whether a judging model grades it."""
    return item.number % 3 == 1


def is_episode(item: Item) -> bool:
    return item.number % 3 == 2


def row(item: Item) -> dict[str, object]:
    common = {"id": str(item.number), "question": item.question}
    if is_episode(item):
        return {**common, "environment": "rig", "mineral": item.key}
    return {**common, "type": "short_answer", "reference": f"mineral {item.key}"} if is_open(item) else item.row()


def calls_for(item: Item) -> int:
    """Of one evaluated model."""
    return 1 + len(DEPTHS) * is_episode(item)


def letter_in(reply: str) -> str:
    return "".join(_ANSWER.findall(reply)[-1:])


def outcome(item: Item, letter: str, judge: str) -> str:
    """The candidate passes every reply to half of the open items, so that a verdict shows whose it is."""
    waved_through = judge == CANDIDATE and is_open(item) and item.number % 2
    return "correct" if letter == item.key or waved_through else "incorrect"


def steady_letter(model: str, item: Item) -> str:
    return item.key if item.is_known_to(model) else item.wrong_letter


def respond(model: str, messages: list[dict[str, Any]]) -> dict[str, Any]:
    prompt = json.dumps(messages)
    item = asked_in(prompt)
    if item is None:
        return {"content": "OK"}
    if model in JUDGES:
        return {"content": json.dumps({"reason": f"Says {model}.", "verdict": outcome(item, letter_in(prompt), model)})}
    step = sum(message["role"] == "tool" for message in messages)
    if is_episode(item) and step < len(DEPTHS):
        function = {"name": "drill", "arguments": json.dumps({"depth": DEPTHS[step]})}
        return {"tool_calls": [{"index": 0, "id": f"call{step}", "type": "function", "function": function}]}
    letter = random.choice([item.key, item.wrong_letter]) if model == VARYING else steady_letter(model, item)
    # With its model's name, since equal replies would share one verdict.
    return {"content": f"{WORKING}So says {model} of drill core {item.number}.\nANSWER: {letter}"}
