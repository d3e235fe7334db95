"""Corrects a model's accuracy for the judge's errors, from labels on a random draw, post-stratified by verdict."""

import math

import numpy as np

from assay.domain.intervals import wilson
from assay.v1.analytics_pb2 import CorrectedScore
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Flags, Floats, Indexes
from assay_analytics.analysis.metrics.means import agresti_coull

MIN_LABELS = 30


def labels_needed(replies: Indexes) -> int:
    """The size of a sample that corrects the score of each model, given how many replies each has."""
    return int(np.minimum(replies, MIN_LABELS).sum())


def corrected(outcome: Indexes, drawn: Flags, right: Flags, weight: Floats | None = None) -> CorrectedScore:
    """Each array has an entry for each of the model's replies. `right` is read only where `drawn`.

    The passed, the failed and the unsettled replies each count with the share of their labels that say correct.
    """
    passed, settled = outcome == CORRECT, IS_SETTLED[outcome]
    strata = ((passed, 1.0), (settled & ~passed, 0.0), (~settled, float(right[drawn].mean())))
    weight = np.ones(len(outcome)) if weight is None else weight
    estimates = [_right_among(weight[own], drawn[own], right[own], guess) for own, guess in strata if own.any()]
    count, below, above = np.array(estimates).T / weight.sum()
    accuracy = float(min(1.0, count.sum()))
    # MOVER (Zou and Donner), which combines asymmetric intervals.
    interval = max(0.0, accuracy - math.hypot(*below)), min(1.0, accuracy + math.hypot(*above))
    return CorrectedScore(accuracy=accuracy, interval=interval, labels=int(drawn.sum()))


def add_sampling_error(result: CorrectedScore, items: float, widening: float) -> None:
    """Widen the interval by the error of a sampled run, whose effective sample size is `items`."""
    mean = result.accuracy
    low, high = agresti_coull(np.array(mean), np.array(items)).tolist()
    below = math.hypot(mean - result.interval[0], mean - low)
    above = math.hypot(result.interval[1] - mean, high - mean)
    result.interval[:] = max(0.0, mean - widening * below), min(1.0, mean + widening * above)


def _right_among(weight: Floats, drawn: Flags, right: Flags, guess: float) -> tuple[float, float, float]:
    """The estimated number of right replies in one stratum, and its lower and upper margins."""
    replies, labelled = float(weight.sum()), weight[drawn]
    if not len(labelled):
        return guess * replies, guess * replies, (1 - guess) * replies
    share, unlabelled = float(labelled[right[drawn]].sum() / labelled.sum()), float(weight[~drawn].sum())
    low, high = wilson(share, float(labelled.sum() ** 2 / np.square(labelled).sum()))
    # Finite population correction: the margin shrinks as the labels come to cover the replies.
    scale = math.sqrt(replies * unlabelled)
    # A continuity correction, which matters when only a few errors are at stake.
    half = float(weight.mean()) / 2
    below, above = (share - low) * scale + half, (high - share) * scale + half
    return share * replies, min(below, share * unlabelled), min(above, (1 - share) * unlabelled)
