"""Open tasks whose replies a judging model marks against a list of criteria."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

import orjson

from assay.domain.json_values import RowError
from assay.kinds.base import Kind
from assay.v1.domain_pb2 import Item, ReplyCheck

MAX_CRITERIA = 100
MAX_POINTS = 1_000_000


class Criterion(NamedTuple):
    text: str
    points: float
    """Negative where the text describes a fault."""


class Rubric(Kind):
    name = "rubric"
    prompts = {"en": {"rubric": "{question}"}}  # noqa: RUF012
    key_columns = ("rubric",)
    needs_reference = False
    has_criteria = True
    judge_prompt = "rubric"
    reply_tokens = 800

    def is_implied_by(self, filled: Collection[str]) -> bool:
        """It depends on what the cell says: beside a reference, it may be only notes."""
        return False

    def check(self, item: Item) -> None:
        if "rubric" not in item.data:
            raise RowError(
                'there is no rubric. Give one criterion a line in a "rubric" column, as "2: names the phase".'
            )
        criteria = criteria_of(item)
        if len(criteria) > MAX_CRITERIA:
            raise RowError(f"the rubric has over {MAX_CRITERIA} criteria. Shorten it, or split the item.")
        if not any(criterion.points > 0 for criterion in criteria):
            raise RowError("no criterion of the rubric earns points, so there is no full score. Add one that does.")
        if item.match:
            raise RowError('a rubric has no "match". Remove one of the two.')
        super().check(item)

    def checks(self, item: Item) -> list[ReplyCheck]:
        return [ReplyCheck(name=text, points=points) for text, points in criteria_of(item)]

    def asks_for_format(self, template: str) -> bool:
        return False

    def example_reply(self, template: str, language: str) -> str:
        return "{answer}"


def criteria_of(item: Item) -> list[Criterion]:
    """In the order of a verdict's checks. An item of another kind has none."""
    try:
        entries = orjson.loads(item.data.get("rubric", "[]")) if item.type == Rubric.name else []
    except orjson.JSONDecodeError:
        entries = None
    if not isinstance(entries, list) or not all(map(_is_criterion, entries)):
        raise RowError(
            'the rubric is not a list of {"criterion": "…", "points": 2}. '
            f"Give each criterion its words, and points other than 0 up to {MAX_POINTS:,}."
        )
    return [Criterion(entry["criterion"], entry["points"]) for entry in entries]


def rubric_json(criteria: Iterable[Criterion]) -> str:
    """As an item keeps them. One rubric has one spelling, so that retyping it regrades nothing."""
    entries = [{"criterion": text, "points": int(points) if points % 1 == 0 else points} for text, points in criteria]
    return json.dumps(entries, ensure_ascii=False)


def _is_criterion(entry: object) -> bool:
    if not (isinstance(entry, dict) and isinstance(text := entry.get("criterion"), str) and text.strip()):
        return False
    return "\0" not in text and type(entry.get("points")) in (int, float) and 0 < abs(entry["points"]) <= MAX_POINTS
