"""What the author and the filter are asked, from a template file for each language."""

import json
import tomllib
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import Any

from assay.domain.language import Language
from assay.v1.domain_pb2 import ChatMessage


class Step(StrEnum):
    LIFT = "lift"
    NEGATE = "negate"
    CHOICE = "choice"
    BLANK = "blank"
    QUESTIONS = "questions"
    FILTER = "filter"


def messages_for(step: Step, language: Language, given: Mapping[str, object]) -> list[ChatMessage]:
    """The instructions, the examples as turns, and then `given`: as JSON, so that no text can close its quotes."""
    template = _templates(language)[step]
    turns = [_json(example[side]) for example in template["examples"] for side in ("given", "reply")]
    turns.append(_json(given))
    turns[0] = f"{template['instructions'].strip()}\n{_templates(language)['format'].strip()}\n\n{turns[0]}"
    return [ChatMessage(role="assistant" if place % 2 else "user", content=turn) for place, turn in enumerate(turns)]


@cache
def _templates(language: Language) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
