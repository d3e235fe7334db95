"""The order in which a sampled run asks its items. It is fixed before the first answer.

A *position* is a place in that order. A model's sample is the first so many items of each stratum, so one table of
counts, by model and stratum, says all that a run has asked, and a larger sample holds every smaller one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

HISTORY_FEATURES = 12


@dataclass(frozen=True)
class Design:
    """Each array has an entry for each position."""

    item: NDArray[np.int32]
    """The item's number in its run."""
    stratum: NDArray[np.int32]
    history: NDArray[np.float32]
    """What earlier results say of the item, in columns whose mean is 0. There may be none."""
    proportional: bool = True
    """Every sample is the start of the whole order, so an item's chance of being in it goes by `drawn_points`."""
    points: Floats | None = None
    """The item's weight in a score, as `relative` gives it."""
    drawn_points: Floats | None = None
    """The same when the order was drawn. Correcting an item's points does not change its chance."""

    @property
    def size(self) -> int:
        return len(self.item)

    @cached_property
    def sizes(self) -> Counts:
        return np.bincount(self.stratum)

    @cached_property
    def worth(self) -> Floats:
        """`points`, or ones."""
        return np.ones(self.size) if self.points is None else self.points

    @cached_property
    def stratum_worth(self) -> Floats:
        return np.bincount(self.stratum, self.worth).astype(np.float64)

    @property
    def equal_chances(self) -> bool:
        return self.proportional and self.drawn_points is None

    @cached_property
    def _lighter(self) -> Floats:
        """Entry k is the sum of `drawn_points` without the k heaviest."""
        assert self.drawn_points is not None
        return np.cumsum(np.sort(self.drawn_points))[::-1]

    @cached_property
    def _rank(self) -> Counts:
        return ranks_within(self.stratum, np.arange(self.size))

    def positions(self, counts: Counts) -> Counts:
        """The positions in the sample of a model with these counts by stratum, ascending."""
        return np.arange(counts.sum()) if self.proportional else np.flatnonzero(self._rank < counts[self.stratum])

    def counts_of(self, lengths: Counts) -> Counts:
        """For models that are asked the first so many positions."""
        rows = [np.bincount(self.stratum[:length], minlength=len(self.sizes)) for length in lengths]
        return np.array(rows, np.int64).reshape(len(lengths), len(self.sizes))

    def weights(self, counts: Counts) -> Floats:
        """Each position's Horvitz-Thompson weight: the inverse of its item's chance of being in such a sample."""
        if not self.proportional:
            return (self.sizes / np.maximum(counts, 1))[self.stratum]
        length = max(int(counts.sum()), 1)
        if self.drawn_points is None or length == self.size:
            return np.full(self.size, self.size / length)
        # The heaviest items are certain. Each other one in the sample stands for the same number of points.
        stands_for = (self._lighter[:length] / np.arange(length, 0, -1)).min()
        return np.asarray(np.maximum(stands_for / self.drawn_points, 1))

    def masses(self, counts: Counts) -> Floats:
        """The points that each position in the sample stands for."""
        return (self.weights(counts) * self.worth)[self.positions(counts)]


def draw_design(
    content: NDArray[np.uint64],
    stratum: NDArray[np.integer],
    seed: int,
    history: NDArray[np.float32] | None = None,
    *,
    proportional: bool = True,
    points: Floats | None = None,
) -> Design:
    """Shuffle each stratum and interleave them evenly. The arrays have an entry for each item.

    The shuffle rests on each item's digest, so runs of the same items and seed ask the same ones in any file order.
    An item with twice the points comes twice as early, since a sample that missed a heavy item would say little.
    """
    key = random_keys(content, seed)
    code, points = np.unique(stratum, return_inverse=True)[1], relative(points)
    if points is not None:
        # Within a stratum, points differ by less than a factor of 2.
        band = np.log2(points / points.min()).round(9).astype(np.int64)
        code = np.unique(code * (band.max() + 1) + band, return_inverse=True)[1]
    offsets = np.zeros(code.max() + 1, np.uint64)
    np.bitwise_xor.at(offsets, code, key)
    place = (ranks_within(code, key) + (split_mix(offsets) / 2.0**64)[code]) / np.bincount(code)[code]
    order = np.lexsort((key, place if points is None else place / points)).astype(np.int32)
    known = np.empty((len(order), 0), np.float32) if history is None else history[order]
    points = None if points is None else points[order]
    return Design(order, code[order].astype(np.int32), known, proportional, points, points)


def relative(points: Floats | None) -> Floats | None:
    """Scaled to a mean of 1, or None if all are equal."""
    return points / points.mean() if points is not None and np.ptp(points) else None


def random_keys(content: NDArray[np.uint64], seed: int) -> NDArray[np.uint64]:
    """A random number for each item, from its digest and the seed."""
    copy = ranks_within(content, np.arange(len(content))).astype(np.uint64)
    return split_mix(content ^ split_mix(split_mix(np.array([seed], np.uint64)) + copy))


def history_features(results: NDArray[np.float32]) -> NDArray[np.float32]:
    """The principal components of earlier models' scores, given by model and item, with NaN where there is none."""
    results = results[~np.isnan(results).all(axis=1)]
    if not len(results):
        return np.empty((results.shape[1], 0), np.float32)
    centred = np.nan_to_num(results - np.nanmean(results, axis=1, keepdims=True))
    strengths, axes = np.linalg.eigh((centred @ centred.T).astype(np.float64))
    kept = np.flatnonzero(strengths > 1e-6 * max(strengths[-1], 1))[::-1][:HISTORY_FEATURES]
    features: NDArray[np.float32] = centred.T @ axes[:, kept].astype(np.float32)
    return features


def ranks_within(group: NDArray[np.integer], key: NDArray[np.integer]) -> Counts:
    order = np.lexsort((key, group))
    ranks = np.empty(len(group), np.int64)
    ranks[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return ranks


def split_mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64. Stored samples and label draws depend on these values, and NumPy's generators may change."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return values ^ values >> np.uint64(31)
