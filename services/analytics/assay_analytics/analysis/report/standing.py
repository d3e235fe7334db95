"""The little that a report keeps of each answer, for the figures that set one model against the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from assay_analytics.analysis.frame import Frame, Items
from assay_analytics.analysis.metrics.accuracy import mean_score, point_sums
from assay_analytics.analysis.metrics.counts import CODES, CORRECT, Counts, Floats, Indexes, tally
from assay_analytics.analysis.metrics.difficulty import UNSETTLED, models_right
from assay_analytics.analysis.metrics.ranks import evidence_of, item_blocks, rank_ranges_of, score_ends


class Standing(NamedTuple):
    """One model's answers, sorted by item. With one to each item and no partial credit, it takes a byte an answer."""

    outcome: NDArray[np.int8]
    item: NDArray[Any] | None
    """None if they count up from 0, each `repeats` times."""
    repeats: int
    credit: Floats | None
    """None if every score is that of its outcome."""
    ends: Floats
    """Its points in all, and those earned with the unsettled answers as wrong, and as right."""
    for_ranking: float

    @classmethod
    def of(cls, frame: Frame, model: int) -> Self:
        rows = frame.rows(model)
        item, outcome, score = frame.item[rows], frame.outcome[rows], frame.score[rows]
        points, cell = frame.items.points[item], np.zeros(len(item), np.intp)
        sums = point_sums(cell, outcome, score, points, 1, frame.weights(rows))
        repeats = max(int(np.count_nonzero(item == 0)), 1)
        regular = np.array_equal(item, np.arange(len(item)) // repeats)
        return cls(
            outcome.copy(),
            None if regular else item.astype(np.min_scalar_type(len(frame.items.ids))),
            repeats,
            score.copy() if (score != (outcome == CORRECT)).any() else None,
            np.array([np.bincount(cell, own, 1)[0] for own in (points, *score_ends(outcome, score, points))], float),
            float(mean_score(tally(cell, outcome, (1, CODES)), sums).for_ranking[0]),
        )

    @property
    def size(self) -> int:
        return sum(own.nbytes for own in self if isinstance(own, np.ndarray))

    def between(self, start: int, stop: int) -> tuple[Indexes, Indexes, Floats]:
        """The item, outcome and score of each answer to those items."""
        if self.item is None:
            rows = slice(start * self.repeats, min(stop * self.repeats, len(self.outcome)))
            item = np.arange(rows.start, rows.stop) // self.repeats
        else:
            rows = slice(*np.searchsorted(self.item, np.array([start, stop], self.item.dtype)).tolist())
            item = self.item[rows].astype(np.int64)
        outcome = self.outcome[rows]
        return item, outcome, (outcome == CORRECT).astype(np.float64) if self.credit is None else self.credit[rows]

    def frame(self, outline: Frame, model: int) -> Frame:
        """One that has only what `Tallies` reads."""
        columns: dict[str, Any] = dict(
            zip(("item", "outcome", "score"), self.between(0, len(outline.items.ids)), strict=True)
        )
        return replace(outline, model=np.full(len(self.outcome), model, np.int32), **columns)


def rank_ranges(standings: Sequence[Standing], items: Items) -> Floats:
    """Each model's best and worst rank, with one block of items in memory at a time."""

    def tables() -> Iterator[Floats]:
        for block in item_blocks(len(items.ids), len(standings)):
            table = np.empty((3, len(standings), len(block)))
            for model, standing in enumerate(standings):
                item, outcome, score = standing.between(block.start, block.stop)
                points, cell = items.points[item], item - block.start
                for layer, own in zip(table, (points, *score_ends(outcome, score, points)), strict=True):
                    layer[model] = np.bincount(cell, own, len(block))
            yield table

    ends = np.array([standing.ends for standing in standings]).reshape(-1, 3).T
    present = np.array([len(standing.outcome) > 0 for standing in standings], np.bool_)
    return rank_ranges_of(*evidence_of(ends, tables()), present=present)


def right_by_item(standings: Sequence[Standing], items: int) -> Counts:
    """As `models_right`, a model at a time."""
    right, settled = np.zeros(items, np.int64), np.full(items, bool(standings))
    for standing in standings:
        item, outcome, _ = standing.between(0, items)
        own = models_right(np.zeros_like(outcome), item, outcome, models=1, items=items)
        right += own
        settled &= own != UNSETTLED
    return np.where(settled, right, UNSETTLED)
