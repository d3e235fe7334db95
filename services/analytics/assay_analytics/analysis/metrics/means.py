"""Means of values from 0 to 1, cell by cell, with cluster-robust 95% intervals in which an item is one cluster.

An array of bounds has the low and the high bound on its last axis, and NaN in a cell without answers.
"""

import numpy as np
from numpy.typing import NDArray

from assay.domain.intervals import Z
from assay_analytics.analysis.metrics.counts import Flags, Floats, Indexes, share

Sums = NDArray[np.float64]
"""Has Σx, Σy, Σx², Σxy and Σy² on its last axis, where x is an item's weight in a cell and y its weighted value.

Cells that hold different items pool by adding their sums. `with_spread` adds a sixth.
"""

# A few items understate the variance, so one pseudo-item with the largest possible variance is added.
_UNSEEN_VARIANCE = 0.25


def item_sums(cell: Indexes, item: Indexes, value: Floats | Flags, cells: int, weight: Floats | None = None) -> Sums:
    """Each array has an entry for each answer, in any order. A cell's answers to one item are one observation."""
    x, y = weight, value.astype(np.float64) if weight is None else value * weight
    if not (item[1:] > item[:-1]).all():
        key = item.astype(np.int64) * cells + cell
        order = np.argsort(key, kind="stable")
        first = np.flatnonzero(np.diff(key[order], prepend=-1))
        x = np.add.reduceat(np.ones(len(y)) if x is None else x[order], first)
        cell, y = cell[order[first]], np.add.reduceat(y[order], first)
    if x is None:
        answers, values = np.bincount(cell, minlength=cells), np.bincount(cell, y, cells)
        return np.array([answers, values, answers, values, np.bincount(cell, y * y, cells)], np.float64).T
    return np.array([np.bincount(cell, term, cells) for term in (x, y, x * x, x * y, y * y)], np.float64).T


def with_spread(cell: Indexes, item: Indexes, value: Floats | Flags, cells: int, weight: Floats | None) -> Sums:
    """`item_sums` and Σy²/x, for weights so uneven that a few items would decide the variance.

    `variances` then gives at least what the values' spread over all the items implies.
    """
    keys, own = np.unique(item.astype(np.int64) * cells + cell, return_inverse=True)
    x, y = np.bincount(own, weight), np.bincount(own, value * (1 if weight is None else weight))
    terms = x, y, x * x, x * y, y * y, np.nan_to_num(share(y * y, x))
    return np.array([np.bincount(keys % cells, term, cells) for term in terms], np.float64).T


def widened(sums: Sums, widening: float) -> Sums:
    """The sums with the same means and `widening` times the standard errors, in whatever is computed from them."""
    return sums if widening == 1 else sums * np.array([1, 1, *[widening**2] * 3, 1])[: sums.shape[-1]]


def means(sums: Sums) -> Floats:
    return share(sums[..., 1], sums[..., 0])


def variances(sums: Sums) -> Floats:
    """The cluster-robust variance of each mean."""
    mean = means(sums)
    squares = np.maximum(sums[..., 4] - 2 * mean * sums[..., 3] + mean**2 * sums[..., 2], 0)
    if sums.shape[-1] > 5:
        squares = np.maximum(squares, (share(sums[..., 5], sums[..., 0]) - mean**2) * sums[..., 2])
    return share(squares, sums[..., 0] ** 2)


def item_counts(sums: Sums) -> Floats:
    """Kish's count: the number of items if they weigh the same, and less if not."""
    return share(sums[..., 0] ** 2, sums[..., 2])


def effective_sizes(sums: Sums) -> Floats:
    """How many independent right-or-wrong answers would give as precise a mean. Without repeats, their number."""
    return effective_sizes_of(means(sums), variances(sums), item_counts(sums))


def effective_sizes_of(mean: Floats, variance: Floats, items: Floats) -> Floats:
    unseen = _UNSEEN_VARIANCE / items
    return np.asarray((mean * (1 - mean) + unseen) / (variance + unseen / items))


def mean_intervals(sums: Sums) -> Floats:
    return agresti_coull(means(sums), effective_sizes(sums))


def agresti_coull(mean: Floats, size: Floats) -> Floats:
    # Wilson's interval has the same centre, but covers as little as 84% near 0 and 1, where small cells often are.
    padded = size + Z * Z
    centre = (mean * size + Z * Z / 2) / padded
    margin = Z * np.sqrt(centre * (1 - centre) / padded)
    return np.stack([np.maximum(centre - margin, 0), np.minimum(centre + margin, 1)], axis=-1)
