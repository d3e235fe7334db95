"""A board's cells as one frame, whose domains are the suites."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import MAX_REPEATS, MODEL_SHIFT, REPEAT_BITS
from assay.messages import msg
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.comparing.matching import match_items
from assay_analytics.analysis.frame import Frame, Grouping, Items


class Part(NamedTuple):
    """One cell: a model of a frame."""

    suite: str
    frame: Frame
    model: int

    @property
    def name(self) -> str:
        return self.frame.models[self.model]

    @property
    def sampled(self) -> bool:
        sample = self.frame.sample
        return sample is not None and bool(sample.plan.counts[self.model].sum() < sample.plan.design.size)


@dataclass(frozen=True, kw_only=True)
class BoardFrame(Frame):
    """It has no `sample`, as each cell has its own. The models of `estimated` have a sampled cell."""

    suite_weights: tuple[float, ...]
    missing: Mapping[str, list[str]]
    """The suites that each model lacks, if it lacks any."""
    estimated: tuple[int, ...]
    most_widening: float

    @property
    def widening(self) -> float:
        return self.most_widening

    @property
    def default_weights(self) -> NDArray[np.float64]:
        return np.array(self.suite_weights)

    @property
    def sampled_models(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.models)), self.estimated)

    def notes(self) -> Iterator[str]:
        if self.missing:
            lacks = (f"{model} ({listed(suites)})" for model, suites in self.missing.items())
            yield msg("Missing suites: {models}. No score averages over a missing suite.", models=listed(lacks))
        if self.estimated:
            yield msg(
                "Sampled: some scores and prices of {models} are weighted estimates.",
                models=listed(self.models[model] for model in self.estimated),
            )


def board_frame(name: str, weights: Mapping[str, float], parts: Sequence[Part]) -> BoardFrame:
    """`weights` are by suite, and add up to 1. The parts of one suite have the same items, in any order."""
    columns: dict[str, Items] = {}
    by_model: dict[str, dict[str, Part]] = {}
    for part in parts:
        columns.setdefault(part.suite, part.frame.items)
        by_model.setdefault(part.name, {})[part.suite] = part
    columns = {suite: columns[suite] for suite in weights if suite in columns}
    starts = dict(zip(columns, np.cumsum([0, *(len(own.ids) for own in columns.values())]).tolist(), strict=False))
    places: dict[int, NDArray[np.int64]] = {}
    rows = []
    for number, own in enumerate(by_model.values()):
        for suite in filter(own.__contains__, columns):
            items = own[suite].frame.items
            if id(items) not in places:
                places[id(items)] = np.argsort(match_items(columns[suite], items).same[1]) + starts[suite]
            rows.append(_rows(own[suite], number, places[id(items)]))
    answers: dict[str, Any] = {field: np.concatenate([one.pop(field) for one in rows]) for field in list(rows[0])}
    estimated = tuple(n for n, own in enumerate(by_model.values()) if any(part.sampled for part in own.values()))
    return BoardFrame(
        run=name,
        grading="",
        judge="",
        judge_fingerprint="",
        policy="",
        models=list(by_model),
        simulated=[any(part.frame.simulated[part.model] for part in own.values()) for own in by_model.values()],
        items=_items(list(weights), columns),
        **answers,
        suite_weights=tuple(weights.values()),
        missing={model: lacks for model, own in by_model.items() if (lacks := [s for s in weights if s not in own])},
        estimated=estimated,
        most_widening=max(part.frame.widening for part in parts),
    )


def _rows(part: Part, model: int, places: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """Every array of the cell's answers, renumbered and in the order of the board's items."""
    frame, own = part.frame, part.frame.rows(part.model)
    rows = {field: array[own] for field, array in vars(frame).items() if isinstance(array, np.ndarray)}
    rows.pop("followed", None)
    item = places[rows["item"]]
    # A price is a mean over all suites, in which one with repeats must not count several times.
    weight = rows.get("weight", np.ones(len(item)))
    rows |= {
        "slot": model << MODEL_SHIFT | item << REPEAT_BITS | rows["slot"] & MAX_REPEATS - 1,
        "model": np.full(len(item), model, np.int32),
        "item": item.astype(np.int32),
        "weight": weight * (len(places) / weight.sum()),
    }
    order = np.argsort(rows["slot"], kind="stable")
    return {field: array[order] for field, array in rows.items()}


def _items(suites: list[str], columns: Mapping[str, Items]) -> Items:
    each = list(columns.values())
    themes = _joined([Grouping(own.themes, own.theme) for own in each])
    types = _joined([Grouping(own.types, own.type.astype(np.int32)) for own in each])
    domain = np.repeat([suites.index(suite) for suite in columns], [len(own.ids) for own in each]).astype(np.int32)
    return Items(
        ids=[one for own in each for one in own.ids],
        themes=themes.names,
        theme=themes.code,
        types=types.names,
        type=types.code.astype(np.int8),
        subtheme=_joined([own.subtheme for own in each]),
        domain=Grouping(suites, domain),
        capability=_joined([own.capability for own in each]),
        chance=np.concatenate([own.chance for own in each]),
        # Points weigh items only within their suite.
        points=np.concatenate(
            [own.points / own.points.mean() if own.uneven else np.ones(len(own.ids)) for own in each]
        ),
        content=np.concatenate([own.content for own in each]),
        key=np.concatenate([own.key for own in each]),
    )


def _joined(groupings: Sequence[Grouping]) -> Grouping:
    known: dict[str, int] = {}
    codes = [np.array([known.setdefault(n, len(known)) for n in one.names], np.int32)[one.code] for one in groupings]
    return Grouping(list(known), np.concatenate(codes))
