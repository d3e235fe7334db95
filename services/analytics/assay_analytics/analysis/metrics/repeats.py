"""Each item's pass@k, all k pass and majority vote, from the replies that one model gave it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assay_analytics.analysis.metrics.counts import Counts, Floats, Indexes

_LADDER = (*range(1, 11), 16, 20, 25, 32, 50, 64, 100, 128, 200, 256, 500, 512, 1000, 1024, 2048)


def ladder(most: int) -> list[int]:
    return [*(k for k in _LADDER if k < most), most]


def all_among(some: Counts, replies: Counts, ks: Sequence[int]) -> Floats:
    """C(some, k) / C(replies, k), with a row for each k: the chance that k replies are all among `some`.

    A running product of ratios cannot overflow, as the binomials would. It is 0 where there are fewer than k.
    """
    drawn = np.arange(max(ks))[:, None]
    ratios = np.maximum(some - drawn, 0) / np.maximum(replies - drawn, 1)
    return np.asarray(np.cumprod(ratios, axis=0, out=ratios)[np.array(ks) - 1])


def rivals(item: Indexes, ballot: NDArray[np.uint32], items: int) -> tuple[Counts, Counts]:
    """From wrong votes: for each item, the votes of its commonest wrong answer, and how many answers have as many."""
    answers, votes = np.unique(item.astype(np.int64) << 32 | ballot, return_counts=True)
    owner, most = answers >> 32, np.zeros(items, np.int64)
    np.maximum.at(most, owner, votes)
    return most, np.bincount(owner[votes == most[owner]], minlength=items)


def worst_vote(right: Counts, most: Counts, tied: Counts, unknown: Counts) -> Floats:
    """The right answer's share of the win if the `unknown` votes all go to its strongest rival."""
    return _won(right, most + unknown, np.where(unknown > 0, 1, tied))


def best_vote(right: Counts, most: Counts, tied: Counts, unknown: Counts) -> Floats:
    """The same if each goes to a wrong answer of its own."""
    return _won(right, np.maximum(most, unknown > 0), tied + unknown * (most <= 1))


def _won(right: Counts, most: Counts, tied: Counts) -> Floats:
    return np.where((right == most) & (right > 0), 1 / (1 + tied), right > most)
