"""ReLE's two stages: a probe of every model in every stratum, and then Neyman's allocation with costs and pruning."""

from collections.abc import Sequence

import numpy as np

from assay.domain.intervals import Z
from assay.sampling.allocation import spread, towards
from assay.sampling.design import Counts, Design, Flags, Floats
from assay.sampling.estimation import estimate, stratum_variances
from assay.sampling.goals import Goal, Stop, reaches

_PROBE, _PROBE_ITEMS = 0.25, 2
"""The first stage's part of the calls, and its least for each stratum."""
_PROBE_TO_NARROW = 10
_POOLED_ITEMS = 50
"""A stratum whose first answers happen to agree would be asked least, and so keep its luck and bias the score.

Its own variance therefore counts for half only at so many items.
"""
TIGHT = 0.02
"""Without a precision, a model is asked no more of a stratum once its 95% margin there is this small."""


def next_round(
    design: Design,
    goal: Goal,
    counts: Counts,
    scores: Sequence[Floats],
    sampled: Flags,
    costs: Floats | None,
    allowed: int,
) -> Counts | Stop:
    spent = int(counts[sampled].sum())
    part = _PROBE * allowed / (sampled.sum() * design.size)
    wanted = np.full(len(design.sizes), _PROBE_TO_NARROW) if goal.precision else (part * design.sizes).astype(np.int64)
    # The least comes first, since a stratum without answers has no estimate.
    for probe in (_PROBE_ITEMS, np.maximum(wanted, _PROBE_ITEMS)):
        targets = np.where(sampled[:, None], np.maximum(counts, np.minimum(probe, design.sizes)), counts)
        if spent < allowed and (targets > counts).any():
            return towards(counts, targets, allowed - spent)
    variances = np.array([_shrunk(design, row, own) for row, own in zip(counts, scores, strict=True)])
    if goal.precision:
        tight = np.nan_to_num(reaches(estimate(design, counts, scores)))[:, None] <= goal.precision
    else:
        tight = Z * np.sqrt(variances * (1 / np.maximum(counts, 1) - 1 / design.sizes)) <= TIGHT
    ceilings = np.where(sampled[:, None] & ~tight, design.sizes, counts)
    if (ceilings == counts).all():
        return Stop.PRECISION if goal.precision else Stop.PRUNED
    if spent >= allowed:
        return Stop.SHARE
    # In steps, so that pruning has a say.
    step = min(max(int(counts[ceilings > counts].sum()) // (4 if goal.precision else 2), counts.size), allowed - spent)
    shares = np.asarray(np.sqrt(variances / _known(costs, counts.shape)) * design.stratum_worth, np.float64)
    targets = spread(shares.ravel(), counts.ravel(), ceilings.ravel(), int(counts.sum()) + step)
    return towards(counts, targets.reshape(counts.shape), step)


def _shrunk(design: Design, counts: Counts, scores: Floats) -> Floats:
    """One model's variances by stratum, each drawn towards their mean."""
    own = stratum_variances(design, scores, counts)
    return np.asarray((counts * own + _POOLED_ITEMS * np.average(own, weights=design.sizes)) / (counts + _POOLED_ITEMS))


def _known(costs: Floats | None, shape: tuple[int, ...]) -> Floats:
    """An unknown cost counts as the usual one, and a free model as a hundredth of that."""
    if costs is None or not (costs > 0).any():
        return np.ones(shape)
    usual = float(np.median(costs[costs > 0]))
    return np.maximum(np.where(np.isnan(costs), usual, costs), usual / 100)
