"""Calibration of stated confidence: reliability bins, ECE, Brier score and AUROC."""

import math

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import Calibration
from assay_analytics.analysis.metrics.counts import (
    CODES,
    CORRECT,
    IS_SETTLED,
    LOW_COVERAGE,
    Flags,
    Floats,
    Indexes,
    low_coverage,
    share,
    tally,
)
from assay_analytics.analysis.metrics.intervals import Interval, clustered_squares
from assay_analytics.analysis.metrics.means import (
    Sums,
    agresti_coull,
    effective_sizes,
    effective_sizes_of,
    item_sums,
    mean_intervals,
    means,
    widened,
)

BINS = 10
EDGES = np.arange(BINS + 1) / BINS
MIN_ITEMS = 30

NO_ANSWERS = msg("there are no answers")
NONE_STATED = msg("no settled answer states a confidence")
ONE_CLASS = msg("AUROC needs both right and wrong answers that state a confidence")


def calibration(
    outcome: Indexes, confidence: Floats, item: Indexes, weight: Floats | None = None, widening: float = 1.0
) -> Calibration:
    """Calibrate over the settled answers that state a confidence. The others are never filled in."""
    is_settled = IS_SETTLED[outcome]
    usable = is_settled & ~np.isnan(confidence)
    result = Calibration(stated=int(usable.sum()))
    if is_settled.any():
        result.unstated_share = np.average(~usable[is_settled], weights=None if weight is None else weight[is_settled])
    thin = low_coverage(np.bincount(outcome, minlength=CODES))
    if thin or not result.stated:
        result.reason = LOW_COVERAGE if thin else NONE_STATED if outcome.size else NO_ANSWERS
        return result

    weight = None if weight is None else weight[usable]
    confidence = _rounded(confidence[usable])
    correct, item = outcome[usable] == CORRECT, item[usable]
    index = np.searchsorted(EDGES[1:-1], confidence, side="left")
    by_bin = widened(item_sums(index, item, correct, BINS, weight), widening)
    mass, stated_mass = by_bin[:, 0], np.bincount(index, confidence if weight is None else confidence * weight, BINS)
    stated, right, intervals = share(stated_mass, mass), means(by_bin), mean_intervals(by_bin)
    for at, count in enumerate(np.bincount(index, minlength=BINS).tolist()):
        own = result.bins.add(lower=EDGES[at], upper=EDGES[at + 1], count=count)
        if count:
            own.mean_confidence, own.accuracy, own.interval[:] = stated[at], right[at], intervals[at]
    gap, excess = np.nan_to_num(stated - right), confidence - correct
    # Excess confidence runs from -1 to 1, and is moved to between 0 and 1 for its interval.
    values = (excess**2, (excess + 1) / 2, (np.sign(gap)[index] * excess + 1) / 2)
    sums = np.array([item_sums(np.zeros_like(index), item, value, 1, weight)[0] for value in values])
    brier, over, signed = mean_intervals(widened(sums, widening))
    result.ece = mass @ np.abs(gap) / mass.sum()
    result.ece_interval[:] = max(0.0, 2 * signed[0] - 1 - _ece_bias(by_bin)), 2 * signed[1] - 1
    result.brier, result.brier_interval[:] = np.average(excess**2, weights=weight), brier
    result.overconfidence, result.overconfidence_interval[:] = np.average(excess, weights=weight), 2 * over - 1
    result.mean_confidence = np.average(confidence, weights=weight)
    result.accuracy = np.average(correct, weights=weight)
    result.few_stated = _distinct(item) < MIN_ITEMS
    if correct.all() or not correct.any():
        result.reason = ONE_CLASS
    else:
        result.auroc, result.auroc_interval[:] = auroc(confidence, correct, item, weight, widening)
    return result


def in_bin(outcome: Indexes, confidence: Floats, above: float, up_to: float) -> Flags:
    """The answers that `calibration` would count between those edges."""
    confidence, (above, up_to) = _rounded(confidence), _rounded(np.array([above, up_to]))
    flags: Flags = IS_SETTLED[outcome] & (confidence <= up_to) & ((confidence > above) | (above == 0))
    return flags


def _rounded(confidence: Floats) -> Floats:
    # Stated confidences sit on the bins' edges, where 0.7000000000000001 would cross to the next bin.
    return np.round(confidence, 9)


def auroc(
    confidence: Floats, correct: Flags, item: Indexes, weight: Floats | None = None, widening: float = 1.0
) -> tuple[float, Interval]:
    """The chance that a right answer is more confident than a wrong one, ties counting half, and its interval."""
    levels, level = np.unique(confidence, return_inverse=True)
    right, wrong = tally(~correct * 1, level, (2, len(levels)), weight)
    rights, wrongs = right.sum(), wrong.sum()
    beats, beaten = (wrong.cumsum() - wrong / 2) / wrongs, 1 - (right.cumsum() - right / 2) / rights
    area = np.clip(right @ beats / rights, 0, 1)
    # DeLong's variance.
    influence = np.where(correct, ((beats - area) / rights)[level], ((beaten - area) / wrongs)[level])
    items = min(_distinct(item[correct]), _distinct(item[~correct]))
    variance = clustered_squares(influence if weight is None else influence * weight, item)
    low, high = agresti_coull(area, effective_sizes_of(area, np.array(variance), np.array(items)) / widening**2)
    return float(area), (low, high)


def _ece_bias(by_bin: Sums) -> float:
    """An upper bound on ECE's bias. Noise inflates ECE, since it sums absolute gaps."""
    size, weight = effective_sizes(by_bin), by_bin[:, 0] / by_bin[:, 0].sum()
    accuracy = (means(by_bin) * size + 1) / (size + 2)
    return float(np.nansum(weight * np.sqrt(2 / math.pi * accuracy * (1 - accuracy) / size)))


def _distinct(item: Indexes) -> int:
    return int(np.count_nonzero(np.bincount(item)))
