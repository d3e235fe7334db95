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
    """Every sample is the start of the whole order, so all items are as likely to be in it."""

    @property
    def size(self) -> int:
        return len(self.item)

    @cached_property
    def sizes(self) -> Counts:
        return np.bincount(self.stratum)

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
        """Each stratum's Horvitz-Thompson weight: the inverse of an item's chance of being in the sample."""
        if self.proportional:
            return np.full(len(counts), self.size / max(int(counts.sum()), 1))
        return self.sizes / np.maximum(counts, 1)


def draw_design(
    content: NDArray[np.uint64],
    stratum: NDArray[np.integer],
    seed: int,
    history: NDArray[np.float32] | None = None,
    *,
    proportional: bool = True,
) -> Design:
    """Shuffle each stratum and interleave them evenly. The arrays have an entry for each item.

    The shuffle rests on each item's digest, so runs of the same items and seed ask the same ones in any file order.
    """
    key = random_keys(content, seed)
    code = np.unique(stratum, return_inverse=True)[1]
    offsets = np.zeros(code.max() + 1, np.uint64)
    np.bitwise_xor.at(offsets, code, key)
    place = (ranks_within(code, key) + (split_mix(offsets) / 2.0**64)[code]) / np.bincount(code)[code]
    order = np.lexsort((key, place)).astype(np.int32)
    known = np.empty((len(order), 0), np.float32) if history is None else history[order]
    return Design(order, code[order].astype(np.int32), known, proportional)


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
