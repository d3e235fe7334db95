"""SuperCLUE-Science's marks, averaged over answers to reasoning items."""

from dataclasses import dataclass

import numpy as np

from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Counts, Floats, Indexes, low_coverage_of, share
from assay_analytics.analysis.metrics.means import item_sums, mean_intervals, means, widened

MARKS = ("process", "final", "combined")
_FULL = 5


@dataclass(frozen=True)
class MeanMarks:
    """One entry for each cell."""

    marks: Floats
    """A column for each of `MARKS`, NaN where too few answers have that mark."""
    intervals: Floats
    answers: Counts
    coverage: Floats


def mean_marks(
    cell: Indexes,
    item: Indexes,
    outcome: Indexes,
    process: Indexes,
    cells: int,
    weight: Floats | None = None,
    widening: float = 1.0,
) -> MeanMarks:
    """`process` is negative where an answer has no process mark."""
    settled, final = IS_SETTLED[outcome], (outcome == CORRECT).astype(np.float64)
    marked = settled & (process >= 0)
    given = ((process / _FULL, marked), (final, settled), ((process / _FULL + final) / 2, marked))
    each = 1.0 if weight is None else weight
    sums = np.stack([item_sums(cell, item, value, cells, has * each) for value, has in given], axis=1)
    sums, answers = widened(sums, widening), np.bincount(cell, minlength=cells)
    counted = np.stack([np.bincount(cell[has], minlength=cells) for _, has in given], axis=1)
    marks = np.where(low_coverage_of(counted, answers[:, np.newaxis]), np.nan, _FULL * means(sums))
    return MeanMarks(marks, _FULL * mean_intervals(sums), answers, share(counted[:, MARKS.index("final")], answers))
