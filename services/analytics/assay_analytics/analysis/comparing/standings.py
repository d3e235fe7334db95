"""The scores and rank ranges of a leaderboard's models, from full runs and sampled ones."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from assay.v1.analytics_pb2 import Score
from assay_analytics.analysis.comparing.compared_run import Side
from assay_analytics.analysis.metrics.counts import Floats, Indexes
from assay_analytics.analysis.metrics.means import item_counts, variances
from assay_analytics.analysis.metrics.ranks import rank_evidence, rank_ranges_of
from assay_analytics.analysis.metrics.sampling_error import score_covariance
from assay_analytics.analysis.report.metric_messages import score_messages
from assay_analytics.analysis.report.sample_overlap import use_intervals
from assay_analytics.analysis.tallies import Tallies


def standings(
    sides: Sequence[Side], model: Indexes, item: Indexes, outcome: Indexes, earned: Floats
) -> tuple[list[Score], Floats]:
    """From every answer's model, item, outcome and score. The models are numbered run after run."""
    starts = np.cumsum([0, *(len(side.frame.models) for side in sides)]).tolist()
    tallies = [Tallies.of(side.frame, side.frame.model, len(side.frame.models)) for side in sides]
    scores = [deepcopy(score) for own in tallies for score in score_messages(own)]
    points = sides[0].frame.items.points[item]
    lowest, highest, gaps, step = rank_evidence(model, item, outcome, starts[-1], earned, points)
    covariances = [
        score_covariance(side.frame) if side.frame.sample else np.diag(variances(own.sums).max(axis=1))
        for side, own in zip(sides, tallies, strict=True)
    ]
    alone = np.concatenate([np.diagonal(covariance) for covariance in covariances])
    for side, own, tallied, covariance in zip(sides, map(slice, starts, starts[1:]), tallies, covariances, strict=True):
        if side.frame.sample:
            use_intervals(scores[own], side.intervals)
            lowest[own], highest[own] = side.overall.lowest, side.overall.highest
            # The sums are widened, and a step is no standard error.
            step[own] = 1 / item_counts(tallied.sums[:, 0]) / side.frame.widening**2
            # A sample counts as independent of other runs, which overstates the variance of a gap between them.
            gaps[own] = np.add.outer(alone[own], alone)
            gaps[:, own] = gaps[own].T
            gaps[own, own] -= 2 * covariance
    return scores, rank_ranges_of(lowest, highest, gaps, step, present=np.bincount(model, minlength=starts[-1]) > 0)
