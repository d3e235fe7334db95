"""Calibration of stated confidence: reliability bins, ECE, Brier score and AUROC."""

import math
from dataclasses import dataclass

import numpy as np

from assay.messages import msg
from assay_analytics.analysis.metrics.counts import (
    CODES,
    CORRECT,
    IS_SETTLED,
    LOW_COVERAGE,
    Counts,
    Flags,
    Floats,
    Indexes,
    low_coverage,
    share,
    tally,
)
from assay_analytics.analysis.metrics.intervals import NO_INTERVAL, Interval, clustered_squares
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


@dataclass(frozen=True)
class Bins:
    """One entry for each interval between `EDGES`."""

    count: Counts
    mean_confidence: Floats
    accuracy: Floats
    interval: Floats


@dataclass(frozen=True)
class Calibration:
    stated: int
    unstated_share: float
    reason: str | None = None
    bins: Bins | None = None
    ece: float = math.nan
    brier: float = math.nan
    mean_confidence: float = math.nan
    accuracy: float = math.nan
    overconfidence: float = math.nan
    auroc: float = math.nan
    ece_interval: Interval = NO_INTERVAL
    brier_interval: Interval = NO_INTERVAL
    overconfidence_interval: Interval = NO_INTERVAL
    auroc_interval: Interval = NO_INTERVAL
    few_stated: bool = False


def calibration(
    outcome: Indexes, confidence: Floats, item: Indexes, weight: Floats | None = None, widening: float = 1.0
) -> Calibration:
    """Calibrate over the settled answers that state a confidence. The others are never filled in."""
    is_settled = IS_SETTLED[outcome]
    usable = is_settled & ~np.isnan(confidence)
    stated, settled = int(usable.sum()), int(is_settled.sum())
    unstated_share = float(share(settled - stated, settled))
    if weight is not None:
        unstated_share = float(share(weight[is_settled & ~usable].sum(), weight[is_settled].sum()))
        weight = weight[usable]
    if not outcome.size:
        return Calibration(stated, unstated_share, NO_ANSWERS)
    if low_coverage(np.bincount(outcome, minlength=CODES)):
        return Calibration(stated, unstated_share, LOW_COVERAGE)
    if not stated:
        return Calibration(stated, unstated_share, NONE_STATED)

    confidence = _rounded(confidence[usable])
    correct, item = outcome[usable] == CORRECT, item[usable]
    index = np.searchsorted(EDGES[1:-1], confidence, side="left")
    by_bin = widened(item_sums(index, item, correct, BINS, weight), widening)
    mass, stated_mass = by_bin[:, 0], np.bincount(index, confidence if weight is None else confidence * weight, BINS)
    bins = Bins(np.bincount(index, minlength=BINS), share(stated_mass, mass), means(by_bin), mean_intervals(by_bin))
    gap = np.nan_to_num(bins.mean_confidence - bins.accuracy)
    ece, excess = float(mass @ np.abs(gap) / mass.sum()), confidence - correct
    # Excess confidence runs from -1 to 1, and is moved to between 0 and 1 for its interval.
    values = (excess**2, (excess + 1) / 2, (np.sign(gap)[index] * excess + 1) / 2)
    sums = np.array([item_sums(np.zeros_like(index), item, value, 1, weight)[0] for value in values])
    brier, over, signed = mean_intervals(widened(sums, widening))
    area, area_interval = auroc(confidence, correct, item, weight, widening)
    return Calibration(
        stated,
        unstated_share,
        reason=ONE_CLASS if math.isnan(area) else None,
        bins=bins,
        ece=ece,
        brier=float(np.average(excess**2, weights=weight)),
        mean_confidence=float(np.average(confidence, weights=weight)),
        accuracy=float(np.average(correct, weights=weight)),
        overconfidence=float(np.average(excess, weights=weight)),
        auroc=area,
        ece_interval=(max(0.0, 2 * signed[0] - 1 - _ece_bias(by_bin)), 2 * signed[1] - 1),
        brier_interval=(brier[0], brier[1]),
        overconfidence_interval=(2 * over[0] - 1, 2 * over[1] - 1),
        auroc_interval=area_interval,
        few_stated=_distinct(item) < MIN_ITEMS,
    )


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
    if correct.all() or not correct.any():
        return math.nan, NO_INTERVAL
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
