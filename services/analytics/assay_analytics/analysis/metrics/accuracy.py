"""Accuracy and score, coverage, the range that unsettled answers leave open, and the 95% interval."""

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
    low_share,
    settled,
    share,
    total,
)
from assay_analytics.analysis.metrics.means import Sums, item_sums, mean_intervals, with_spread


class Accuracy(NamedTuple):
    """Accuracies, or scores. One entry for each cell."""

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
    mass = np.asarray(counts if weighted is None else weighted, np.float64)
    parts = mass[..., CORRECT], mass[..., IS_SETTLED].sum(axis=-1), mass[..., ~IS_SETTLED].sum(axis=-1)
    return Accuracy(*_figures(*parts, share(settled(counts), total(counts))), low_coverage(counts))


def mean_score(counts: Counts, points: Floats) -> Accuracy:
    """From `point_sums`. Coverage is by answers or by points, whichever is less: one answer may hold most points."""
    earned, decided, unsettled, covered, whole = np.moveaxis(points, -1, 0)
    coverage = np.minimum(share(settled(counts), total(counts)), share(covered, whole))
    return Accuracy(*_figures(earned, decided, unsettled, coverage), (whole > 0) & low_share(coverage))


def _figures(
    earned: Floats, decided: Floats, unsettled: Floats, coverage: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    whole = decided + unsettled
    # A cell without answers rules nothing out.
    lowest = np.where(whole > 0, share(earned, whole), 0.0)
    return share(earned, decided), coverage, lowest, np.where(whole > 0, share(earned + unsettled, whole), 1.0)


def point_sums(
    cell: Indexes, outcome: Indexes, score: Floats, points: Floats, cells: int, weight: Floats | None
) -> Floats:
    """Each cell's points earned, settled and unsettled under a sample's weights, then settled and in all without."""
    known, mass = IS_SETTLED[outcome], points if weight is None else points * weight
    terms = mass * score, mass * known, mass * ~known, points * known, points
    return np.array([np.bincount(cell, term, cells) for term in terms], np.float64).T


def score_sums(
    cell: Indexes,
    item: Indexes,
    outcome: Indexes,
    score: Floats | Flags,
    cells: int,
    weight: Floats | None,
    *,
    uneven: bool = False,
) -> Sums:
    """For each cell, the sums with unsettled answers as wrong and the sums with them as right.

    `weight` is each answer's points times its sampling weight. `uneven` says that the run's items differ in points.
    """
    unsettled = ~IS_SETTLED[outcome]
    add = with_spread if uneven else item_sums
    lowest = add(cell, item, score, cells, weight)
    highest = add(cell, item, np.maximum(score, unsettled), cells, weight) if unsettled.any() else lowest
    return np.stack([lowest, highest], axis=1)


def accuracy_sums(cell: Indexes, item: Indexes, outcome: Indexes, cells: int, weight: Floats | None = None) -> Sums:
    return score_sums(cell, item, outcome, outcome == CORRECT, cells, weight)


def pooled_intervals(sums: Sums) -> Floats:
    """Each cell's 95% bounds, from `score_sums` that may have been added up. A cell without answers has NaN.

    The low bound takes every unsettled answer as wrong, and the high bound as right.
    """
    return np.diagonal(mean_intervals(sums), axis1=-2, axis2=-1)
