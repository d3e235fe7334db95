"""The paired test of the mean difference between two models' scores, for comparisons, gates and portfolios.

On scores of 0 and 1 of equal weight it is McNemar's exact test. In general it is Gaffke's test of a bounded mean: add
one worst-case item, weight the items at random, and ask how often the claim fails. A t-test would not do for repeats:
one reply against the mean of ten gives skewed differences, and several times too many false positives.
"""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from assay_analytics.analysis.metrics.counts import Floats

ALPHA = 0.05
POWER = 0.8
_HALVINGS = 36

_Part = tuple[Floats, Floats]
"""The sum and the sum of squares of the differences of one sign."""


class Weights(NamedTuple):
    """The weights of a pair's items, on any scale."""

    each: Floats
    heaviest: float
    """The largest weight of any item that could have been sampled. The test's worst-case item gets it."""


@dataclass(frozen=True)
class Differences:
    """A row for each pair: the distinct differences, and how many items have each."""

    values: Floats
    counts: Floats
    squares: Floats
    """With weights, of which the heaviest is 1, `counts` has their sums and this the sums of their squares."""

    @classmethod
    def of(cls, pairs: Iterable[Floats]) -> Self:
        """NaN marks an item that is left out."""
        distinct = [np.unique(pair[~np.isnan(pair)], return_counts=True) for pair in pairs]
        values, counts = np.zeros((2, len(distinct), max((len(own) for own, _ in distinct), default=0)))
        for row, (own, times) in enumerate(distinct):
            values[row, : len(own)], counts[row, : len(own)] = own, times
        return cls(values, counts, counts)

    @classmethod
    def weighted(cls, pairs: Iterable[tuple[Floats, Weights]], widening: float) -> Self:
        """`widening` multiplies the standard errors, by making each item count for less."""
        rows = []
        for pair, weights in pairs:
            known = ~np.isnan(pair)
            own, code = np.unique(pair[known], return_inverse=True)
            weight = weights.each[known] / weights.heaviest
            rows.append([own, *(np.bincount(code, term) / widening**2 for term in (weight, weight**2))])
        table = np.zeros((3, len(rows), max((len(row[0]) for row in rows), default=0)))
        for number, row in enumerate(rows):
            table[:, number, : len(row[0])] = row
        return cls(*table)

    def reversed(self) -> Self:
        return replace(self, values=-self.values)

    def p_above(self, bound: Floats | float) -> Floats:
        """The one-sided p-value of each mean being above `bound`."""
        shifted = self.values - np.reshape(bound, (-1, 1))
        return _p_above(self._part(shifted), self._part(-shifted), 1 + np.asarray(bound))

    def p_values(self) -> Floats:
        return _two_sided(self._part(self.values), self._part(-self.values))

    def intervals(self, alpha: float = ALPHA) -> Floats:
        """Confidence bounds for each pair: the differences that the test would not reject at level `alpha`."""
        # Bisection for the lower bounds. An upper bound is the lower bound of the reversed pair, negated.
        both = Differences(*(np.vstack(rows) for rows in zip(astuple(self), astuple(self.reversed()), strict=True)))
        bound = np.full(len(both.values), -1.0)
        for step in 0.5 ** np.arange(_HALVINGS):
            bound += step * (both.p_above(bound + step) <= alpha / 2)
        return np.asarray(bound.reshape(2, -1).T * [1.0, -1.0])

    def _part(self, values: Floats) -> _Part:
        positive = np.fmax(values, 0.0)
        return (positive * self.counts).sum(axis=1), np.einsum("ij,ij->i", positive * self.squares, positive)


def p_values_of_all_pairs(scores: Floats, weights: Weights | None = None) -> Floats:
    """Entry (i, j), for i < j, tests rows i and j of `scores` on the items where neither is NaN."""
    if not weights and is_whole(scores):
        wins = (scores == 1).astype(np.float64) @ (scores == 0).astype(np.float64).T
        return _two_sided((wins, wins), (wins.T, wins.T))
    if weights:
        scores = scores * (weights.each / weights.heaviest)
    p_values = np.ones((len(scores), len(scores)))
    for row, own in enumerate(scores[:-1]):
        gaps = own - scores[row + 1 :]
        p_values[row, row + 1 :] = _two_sided(_part(gaps), _part(-gaps))
    return p_values


def is_whole(values: Floats) -> bool:
    """Whether every value is an integer, so that no item has partial credit."""
    return not (np.abs(values - np.rint(values)) > 0).any()


def holm(p_values: Floats) -> Floats:
    """P-values adjusted by Holm's step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def items_needed(differences: Floats, effect: float, alpha: float, heaviest: float = 1.0) -> int:
    """How many items like these show a true difference of `effect` with a chance of `POWER`.

    It is Connor's formula (Biometrics, 1987), with room for the item that the test sets against the claim.
    `heaviest` is that item's weight over the mean one.
    """
    whole = is_whole(differences)
    # Models that differ by `effect` disagree on at least that share of the items, however few were seen.
    variance = max(float(differences.var()), effect * (1 - effect) if whole else 0.0)
    quantile = NormalDist().inv_cdf
    spread = quantile(1 - alpha / 2) * math.sqrt(variance + effect**2) + quantile(POWER) * math.sqrt(variance)
    against = (0.5 if whole else 1.0) * heaviest
    return math.ceil(((spread + math.sqrt(spread**2 + 4 * effect * against)) / (2 * effect)) ** 2)


def _part(values: Floats) -> _Part:
    positive = np.fmax(values, 0.0)
    return positive.sum(axis=1), np.einsum("ij,ij->i", positive, positive)


def _two_sided(gains: _Part, losses: _Part) -> Floats:
    smaller: Floats = np.minimum(_p_above(gains, losses, 1.0), _p_above(losses, gains, 1.0))
    return np.minimum(1.0, 2 * smaller)


def _p_above(gains: _Part, losses: _Part, worst: Floats | float) -> Floats:
    """Approximates the weighted gains and losses as gamma variables, which is exact if their items are alike."""
    from scipy.special import betainc

    (gain, gain_squares), loss, loss_squares = gains, losses[0] + worst, losses[1] + worst**2
    with np.errstate(invalid="ignore", divide="ignore"):
        gain_scale, loss_scale = gain_squares / gain, loss_squares / loss
        p_value = betainc(gain / gain_scale, loss / loss_scale, loss_scale / (gain_scale + loss_scale))
    return np.where(np.isnan(p_value), np.where(gain > 0, 0.0, 1.0), p_value)
