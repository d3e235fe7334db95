"""The scores and rank ranges of a leaderboard's models, from full runs and sampled ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assay.v1.analytics_pb2 import Score
from assay_analytics.analysis.comparing.compared_run import Side
from assay_analytics.analysis.metrics.accuracy import accuracy, accuracy_sums
from assay_analytics.analysis.metrics.counts import CODES, Floats, Indexes, counts_by_model, tally, total
from assay_analytics.analysis.metrics.means import item_counts, variances, widened
from assay_analytics.analysis.metrics.ranks import rank_evidence, rank_ranges, rank_ranges_of
from assay_analytics.analysis.metrics.sampling_error import accuracy_covariance
from assay_analytics.analysis.report.metric_messages import score_messages


class Standings(NamedTuple):
    scores: list[Score]
    for_ranking: Floats
    rank_ranges: Floats


def standings(sides: Sequence[Side], model: Indexes, item: Indexes, outcome: Indexes) -> Standings:
    """From every answer's model, item and outcome. The models are numbered run after run."""
    starts = np.cumsum([0, *(len(side.frame.models) for side in sides)]).tolist()
    models = starts[-1]
    counts = tally(model, outcome, (models, CODES))
    sums = accuracy_sums(model, item, outcome, models)
    scores, for_ranking = score_messages(counts, sums), accuracy(counts).for_ranking
    if not any(side.frame.sample for side in sides):
        return Standings(scores, for_ranking, rank_ranges(model, item, outcome, models))
    lowest, highest, gaps, step = rank_evidence(model, item, outcome, models)
    alone = variances(sums).max(axis=1)
    blocks = []
    for side, own in zip(sides, map(slice, starts, starts[1:]), strict=True):
        if side.frame.sample:
            scores[own], for_ranking[own], lowest[own], highest[own], step[own] = _sampled(side)
            covariance = accuracy_covariance(side.frame)
            alone[own] = np.diagonal(covariance)
            blocks.append((own, covariance))
    # A sample counts as independent of other runs, which overstates the variance of a gap between them.
    for own, covariance in blocks:
        gaps[own] = np.add.outer(alone[own], alone)
        gaps[:, own] = gaps[own].T
        gaps[own, own] -= 2 * covariance
    return Standings(scores, for_ranking, rank_ranges_of(lowest, highest, gaps, step, present=total(counts) > 0))


def _sampled(side: Side) -> tuple[list[Score], Floats, Floats, Floats, Floats]:
    """Each model's score as in its report, what ranks it, its range, and the most that one item moves it."""
    frame, figures, scores = side.frame, side.overall, []
    counts, weighted = counts_by_model(frame)
    sums = accuracy_sums(frame.model, frame.item, frame.outcome, len(counts), frame.weight)
    shared = score_messages(counts, widened(sums, side.frame.widening), weighted=weighted)
    for original, interval in zip(shared, side.intervals.tolist(), strict=True):
        scores.append(score := Score())
        score.CopyFrom(original)
        if score.total and not score.provisional:
            score.interval[:] = interval
    return scores, figures.for_ranking, figures.lowest, figures.highest, 1 / item_counts(sums[:, 0])
