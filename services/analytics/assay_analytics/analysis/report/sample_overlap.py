"""Intervals, rank ranges and common items of a sampled run, which depend on how the models' samples overlap."""

from collections.abc import Sequence

import numpy as np

from assay.sampling.plan import Plan
from assay.v1.analytics_pb2 import ModelReport, Score
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.accuracy import Accuracy, score_sums
from assay_analytics.analysis.metrics.counts import Floats, Indexes
from assay_analytics.analysis.metrics.means import (
    agresti_coull,
    effective_sizes,
    effective_sizes_of,
    item_counts,
    means,
    widened,
)
from assay_analytics.analysis.metrics.ranks import rank_ranges_of
from assay_analytics.analysis.metrics.sampling_error import score_covariance


def sampled_standings(frame: Frame, scores: Accuracy, chosen: Indexes) -> tuple[Floats, Floats]:
    """Each chosen model's interval for its overall score, and its best and worst rank. NaN without answers."""
    covariance = score_covariance(frame)[np.ix_(chosen, chosen)]
    sums = np.concatenate([_score_sums(frame, frame.rows(model)) for model in chosen.tolist()])
    variance, wide = np.diagonal(covariance), widened(sums, frame.widening)
    # The weights alone do not show what the regression explains. Near 0 and 1 they say more, being padded only once.
    size = np.maximum(effective_sizes_of(means(wide), variance[:, None], item_counts(wide)), effective_sizes(wide))
    intervals = np.diagonal(agresti_coull(means(wide), size), axis1=-2, axis2=-1)

    gaps, present = np.add.outer(variance, variance) - 2 * covariance, sums[:, 0, 0] > 0
    step = 1 / item_counts(sums[:, 0])
    return intervals, rank_ranges_of(scores.lowest[chosen], scores.highest[chosen], gaps, step, present=present)


def _score_sums(frame: Frame, rows: slice) -> Floats:
    item, weight = frame.item[rows], frame.weights(rows)
    mass = frame.items.points[item] * (1 if weight is None else weight)
    return score_sums(
        np.zeros_like(item), item, frame.outcome[rows], frame.score[rows], 1, mass, uneven=frame.items.uneven
    )


def use_intervals(scores: Sequence[Score | ModelReport], intervals: Floats) -> None:
    """Put those of `sampled_standings` in place of the ones that the weights alone give."""
    for score, interval in zip(scores, intervals.tolist(), strict=True):
        if score.total and not score.provisional:
            if list(score.interval) == list(score.score_interval):
                score.interval[:] = interval
            score.score_interval[:] = interval


def shared_items(plan: Plan, chosen: Indexes) -> Indexes | None:
    """The items that all these models were asked, or None if some were likelier to be asked than others."""
    design, counts = plan.design, plan.counts[chosen].min(axis=0)
    if not design.equal_chances and (counts < design.sizes).any():
        return None
    return design.item[design.positions(counts)]
