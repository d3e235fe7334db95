"""Accuracy, coverage, the range that unsettled answers leave open, and the 95% interval."""

from typing import NamedTuple

import numpy as np

from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    IS_SETTLED,
    Counts,
    Flags,
    Floats,
    Indexes,
    low_coverage,
    settled,
    share,
    total,
)
from assay_analytics.analysis.metrics.means import Sums, item_sums, mean_intervals


class Accuracy(NamedTuple):
    """One entry for each cell."""

    accuracy: Floats
    coverage: Floats
    lowest: Floats
    highest: Floats
    provisional: Flags

    @property
    def for_ranking(self) -> Floats:
        """Only what is certain, so that leaving answers unsettled never helps a model."""
        return np.where(np.isnan(self.accuracy), np.nan, self.lowest)


def accuracy(counts: Counts, weighted: Floats | None = None) -> Accuracy:
    """`weighted` is the same tally with a sample's weights. Coverage stays that of the answers themselves."""
    mass = counts if weighted is None else weighted
    correct, decided = mass[..., CORRECT], mass[..., IS_SETTLED].sum(axis=-1)
    unsettled = mass[..., ~IS_SETTLED].sum(axis=-1)
    answers = decided + unsettled
    return Accuracy(
        accuracy=share(correct, decided),
        coverage=share(settled(counts), total(counts)),
        # A cell without answers rules nothing out.
        lowest=np.where(answers > 0, share(correct, answers), 0.0),
        highest=np.where(answers > 0, share(correct + unsettled, answers), 1.0),
        provisional=low_coverage(counts),
    )


def accuracy_sums(cell: Indexes, item: Indexes, outcome: Indexes, cells: int, weight: Floats | None = None) -> Sums:
    """For each cell, the sums with unsettled answers as wrong and the sums with them as right."""
    correct, unsettled = outcome == CORRECT, ~IS_SETTLED[outcome]
    lowest = item_sums(cell, item, correct, cells, weight)
    highest = item_sums(cell, item, correct | unsettled, cells, weight) if unsettled.any() else lowest
    return np.stack([lowest, highest], axis=1)


def pooled_intervals(sums: Sums) -> Floats:
    """Each cell's 95% bounds, from `accuracy_sums` that may have been added up. A cell without answers has NaN.

    The low bound takes every unsettled answer as wrong, and the high bound as right.
    """
    return np.diagonal(mean_intervals(sums), axis1=-2, axis2=-1)
