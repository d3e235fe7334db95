"""Spends a fixed number of calls on the models whose ranks are most in doubt."""

import numpy as np

from assay.sampling.design import Counts, Floats
from assay.sampling.estimation import Estimates
from assay.sampling.sharing import spread

# The three were chosen on MMLU-Pro's results, where halving or doubling one moves Spearman by about 0.0002.
_BLUR = 0.15
"""Two models swap places with a chance that falls like a normal curve, of this many times their gap's variance."""
_DOUBT = 0.8
"""How much of a gap's present variance counts as doubt about its size."""
_CROWDING = 3.0
"""A swap costs more in a crowd, since rank errors add up before they are squared."""
_STEPS = 12


def rank_targets(estimates: Estimates, floors: Counts, ceilings: Counts, total: int, size: int) -> Floats:
    """The sample sizes, of `total` together, that would leave the least expected squared error in the ranks."""
    means, own = np.nan_to_num(estimates.means), estimates.own
    squares, doubt = np.subtract.outer(means, means) ** 2, _DOUBT * estimates.gap_variances
    targets = spread(np.ones(len(floors)), floors, ceilings, total)
    for _ in range(_STEPS):
        left = own * (1 / np.maximum(targets, 1) - 1 / size)
        blur = _BLUR * np.add.outer(left, left) + 1e-12
        width = blur + doubt
        swapped = np.sqrt(blur / width) * np.exp(-squares / (2 * width)) / 2
        np.fill_diagonal(swapped, 0)
        slope = swapped * (1 / blur - 1 / width + squares / width**2)
        crowd = 0.5 + _CROWDING * swapped.sum(axis=1)
        gain = (slope * np.add.outer(crowd, crowd)).sum(axis=1)
        # Half a step, or the sizes swing between two answers.
        targets = (targets + spread(np.sqrt(own * gain) + 1e-6, floors, ceilings, total)) / 2
    return targets
