"""Frames for tests, from rows or from a seed."""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from assay.domain.ids import short_digest, slot_of
from assay.kinds import BUILT_IN
from assay_analytics.analysis.frame import OUTCOMES, PENDING, Frame, Grouping, Items

TYPES = list(BUILT_IN)

_COLUMNS = {
    "format_ok": np.int8,
    "process": np.int8,
    "chosen": np.uint32,
    "cost": np.float64,
    "latency": np.float64,
    "prompt_tokens": np.int32,
    "completion_tokens": np.int32,
}


class Answer(NamedTuple):
    model: str
    item: str
    outcome: str
    theme: str = "t"
    type: str = "choice"
    confidence: float = np.nan
    subtheme: str = ""
    domain: str = ""
    capability: str = ""
    chance: float | None = None
    """By default that of four options, of true or false, or none, by type."""
    content: int | None = None
    """By default a digest of the item's id."""
    key: int = 1
    format_ok: int = -1
    process: int = -1
    chosen: int = 0
    cost: float = np.nan
    latency: float = np.nan
    prompt_tokens: int = -1
    completion_tokens: int = -1
    origin: int | None = None
    """By default one of its own in each run, or 0 where pending."""
    score: float | None = None
    """By default 1 if it is correct, and else 0."""
    points: float = 1.0


def _grouping(values):
    names = list(dict.fromkeys(values))
    return Grouping(names, np.array([names.index(value) for value in values], np.int32))


def _chance(item):
    return {"choice": 0.25, "true_false": 0.5}.get(item.type, np.nan) if item.chance is None else item.chance


def _origin(run, place, row):
    if row.origin is not None:
        return row.origin
    return 0 if row.outcome in ("pending", "generation_failed") else short_digest(f"{run}/{place}")


def frame_of(answers, models=None, **fields):
    """`fields` replace the frame's own, such as `run` and `judge_fingerprint`."""
    models = models or list(dict.fromkeys(answer.model for answer in answers))
    items = {answer.item: answer for answer in answers}
    position = {item: index for index, item in enumerate(items)}
    themes = list(dict.fromkeys(answer.theme for answer in answers))
    rows = sorted(answers, key=lambda answer: (models.index(answer.model), position[answer.item]))
    repeats = defaultdict(count)
    frame = Frame(
        run="trial",
        grading="rules",
        judge="rules",
        judge_fingerprint="rules",
        policy="default",
        models=models,
        simulated=[model.startswith("sim/") for model in models],
        items=Items(
            ids=list(items),
            themes=themes,
            theme=np.array([themes.index(item.theme) for item in items.values()], np.int32),
            types=TYPES,
            type=np.array([TYPES.index(item.type) for item in items.values()], np.int8),
            subtheme=_grouping([item.subtheme for item in items.values()]),
            domain=_grouping([item.domain or item.theme for item in items.values()]),
            capability=_grouping([item.capability or str(item.type) for item in items.values()]),
            chance=np.array([_chance(item) for item in items.values()], np.float64),
            points=np.array([item.points for item in items.values()], np.float64),
            content=np.array([item.content or short_digest(item.item) for item in items.values()], np.uint64),
            key=np.array([item.key for item in items.values()], np.uint64),
        ),
        slot=np.array(
            [slot_of(models.index(row.model), position[row.item], next(repeats[row.model, row.item])) for row in rows],
            np.int64,
        ),
        model=np.array([models.index(row.model) for row in rows], np.int32),
        item=np.array([position[row.item] for row in rows], np.int32),
        outcome=np.array(
            [PENDING if row.outcome == "pending" else OUTCOMES.index(row.outcome) for row in rows], np.int8
        ),
        score=np.array([row.outcome == "correct" if row.score is None else row.score for row in rows], np.float64),
        confidence=np.array([row.confidence for row in rows], np.float64),
        decided_by=np.zeros(len(rows), np.int8),
        reply_length=np.zeros(len(rows), np.int32),
        origin=np.array([_origin(fields.get("run"), *placed) for placed in enumerate(rows)], np.uint64),
        label=np.full(len(rows), PENDING, np.int8),
        **{name: np.array([getattr(row, name) for row in rows], kind) for name, kind in _COLUMNS.items()},
    )
    return replace(frame, **fields)


def answers(model="m", theme="t", type="choice", **counts):
    """So many answers of each outcome, to items that other models share."""
    outcomes = [outcome for outcome, times in counts.items() for _ in range(times)]
    return [Answer(model, f"{theme}/{type}/{n}", outcome, theme, type) for n, outcome in enumerate(outcomes)]


def seeded_frame(models, themes, per_cell=5, undecided=0.0):
    """Every model answers CREA-Eval's four types in every theme, later models more often correctly."""
    random = np.random.default_rng(0)
    rows = []
    for index, model in enumerate(models):
        skill = 0.4 + 0.4 * index / len(models)
        for theme in themes:
            for kind in TYPES[:4]:
                for n in range(per_cell):
                    outcome = "correct" if random.random() < skill else "incorrect"
                    outcome = "undecided" if random.random() < undecided else outcome
                    rows.append(Answer(model, f"{theme}/{kind}/{n}", outcome, theme, kind, random.random()))
    return frame_of(rows)
