"""A frame's answers added up cell by cell, where a cell is a model, a theme or any other group of answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import NDArray

from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.accuracy import Accuracy, accuracy, accuracy_sums
from assay_analytics.analysis.metrics.counts import CODES, Counts, Indexes, tally
from assay_analytics.analysis.metrics.means import Sums, widened


@dataclass(frozen=True)
class Tallies:
    """The first axes of each array are the cells."""

    counts: Counts
    weighted: NDArray[Any]
    """The counts under a sampled run's weights, or else the counts themselves."""
    sums: Sums
    """Weighted and widened, if the run is sampled."""

    @classmethod
    def of(cls, frame: Frame, cell: Indexes, *shape: int, rows: slice = slice(None)) -> Self:
        """`cell` is each row's flat index into `shape`."""
        outcome, weight, cells = frame.outcome[rows], frame.weights(rows), math.prod(shape)
        counts = tally(cell, outcome, (cells, CODES))
        weighted = counts if weight is None else tally(cell, outcome, (cells, CODES), weight)
        sums = widened(accuracy_sums(cell, frame.item[rows], outcome, cells, weight), frame.widening)
        return cls(counts, weighted, sums).map(lambda array: array.reshape(*shape, *array.shape[1:]))

    def map(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        return type(self)(change(self.counts), change(self.weighted), change(self.sums))

    def __getitem__(self, cells: Any) -> Self:
        return self.map(lambda array: array[cells])

    def scores(self) -> Accuracy:
        return accuracy(self.counts, self.weighted)
