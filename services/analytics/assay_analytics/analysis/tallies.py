"""A frame's answers added up cell by cell, where a cell is a model, a theme or any other group of answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.accuracy import (
    Accuracy,
    accuracy,
    accuracy_sums,
    mean_score,
    point_sums,
    score_sums,
)
from assay_analytics.analysis.metrics.counts import CODES, CORRECT, Counts, Floats, Indexes, tally
from assay_analytics.analysis.metrics.means import Sums, widened


@dataclass(frozen=True)
class Tallies:
    """The first axes of each array are the cells."""

    counts: Counts
    weighted: NDArray[Any]
    """The counts under a sampled run's weights, or else the counts themselves."""
    sums: Sums
    """`score_sums`, by points. Weighted and widened, if the run is sampled."""
    right_sums: Sums
    """The same for accuracy, which knows neither points nor partial credit."""
    points: Floats
    """`point_sums`."""

    @classmethod
    def of(cls, frame: Frame, cell: Indexes, *shape: int, rows: slice = slice(None)) -> Self:
        """`cell` is each row's flat index into `shape`."""
        outcome, weight, cells = frame.outcome[rows], frame.weights(rows), math.prod(shape)
        item, score, points = frame.item[rows], frame.score[rows], frame.items.points[frame.item[rows]]
        counts = tally(cell, outcome, (cells, CODES))
        weighted = counts if weight is None else tally(cell, outcome, (cells, CODES), weight)
        sums = right_sums = widened(accuracy_sums(cell, item, outcome, cells, weight), frame.widening)
        if frame.items.uneven or (score != (outcome == CORRECT)).any():
            mass = points if weight is None else points * weight
            sums = widened(
                score_sums(cell, item, outcome, score, cells, mass, uneven=frame.items.uneven), frame.widening
            )
        whole = cls(counts, weighted, sums, right_sums, point_sums(cell, outcome, score, points, cells, weight))
        return whole.map(lambda array: array.reshape(*shape, *array.shape[1:]))

    def map(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        return type(self)(*map(change, vars(self).values()))

    def __getitem__(self, cells: Any) -> Self:
        return self.map(lambda array: array[cells])

    def scores(self) -> Accuracy:
        return mean_score(self.counts, self.points)

    def accuracies(self) -> Accuracy:
        return accuracy(self.counts, self.weighted)


def guessed_points(frame: Frame, rows: slice) -> Floats:
    """What a blind guess would earn in place of each answer, under a sampled run's weights."""
    item, weight = frame.item[rows], frame.weights(rows)
    points: Floats = np.nan_to_num(frame.items.chance[item]) * frame.items.points[item]
    return points if weight is None else points * weight


def scores_by_model(frame: Frame) -> Accuracy:
    """Without the sums for intervals, which take a sort."""
    counts, sums = np.zeros((len(frame.models), CODES), np.int64), np.zeros((len(frame.models), 5))
    for model in range(len(frame.models)):
        rows = frame.rows(model)
        outcome, points = frame.outcome[rows], frame.items.points[frame.item[rows]]
        counts[model] = np.bincount(outcome, minlength=CODES)
        sums[model] = point_sums(np.zeros_like(outcome), outcome, frame.score[rows], points, 1, frame.weights(rows))[0]
    return mean_score(counts, sums)
