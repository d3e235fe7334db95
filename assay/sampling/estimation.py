"""Estimates what a full run would have scored, from each model's sample.

A sample can happen to be easy or hard. Models that were asked more items show which, and so do earlier runs. So a
model's weights are calibrated until its sample looks like the whole run on those scores. This is the generalised
regression (GREG) estimator with a ridge penalty. An item's *tilt* is the factor by which its weight changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assay.domain.intervals import Z
from assay.sampling.design import Counts, Design, Floats

_RIDGE = 50.0
"""In items times variance. A model's own coefficient counts for half at about 300 items."""
_COMMON_RIDGE = 0.5
_LEAST_ITEMS = 20
"""A smaller sample is not tilted."""
_LEAST_TILT = 0.1
# A few items understate the variance, so two pseudo-items with the largest possible variance are added.
_UNSEEN_ITEMS, _UNSEEN_VARIANCE = 2, 0.25


@dataclass(frozen=True)
class Estimates:
    """One entry for each model. One without a sample has the mean NaN."""

    weights: list[Floats]
    """For each of its positions. Times the items' `Design.worth`, they add up to the run's items."""
    means: Floats
    covariance: Floats
    """Of the means about the full run's scores."""
    unsettled: Floats | float = 0.0
    """The share of its score that unsettled answers hold."""

    @property
    def least_gaps(self) -> Floats:
        """The row's mean less the column's, with every unsettled answer going against the row."""
        lowest = self.means * (1 - self.unsettled)
        return np.asarray(np.subtract.outer(lowest, lowest + self.unsettled))

    @property
    def variances(self) -> Floats:
        return np.diagonal(self.covariance)

    @property
    def gap_variances(self) -> Floats:
        """Of the row's mean less the column's."""
        return np.maximum(np.add.outer(self.variances, self.variances) - 2 * self.covariance, 0)

    def intervals(self, z: float = Z) -> Floats:
        """Agresti-Coull intervals at each model's effective sample size."""
        spread = np.maximum(self.means * (1 - self.means), np.minimum(np.sqrt(self.variances), 0.25))
        pad = z * z * self.variances / np.maximum(spread, 1e-12)
        centre = (self.means + pad / 2) / (1 + pad)
        margin = np.sqrt(np.maximum(centre * (1 - centre), spread) * pad / (1 + pad))
        return np.clip(np.stack([centre - margin, centre + margin], axis=-1), 0, 1)


def estimate(design: Design, counts: Counts, scores: Sequence[Floats]) -> Estimates:
    """`scores` has, for each model, its score from 0 to 1 at each of its positions, or NaN where none is settled."""
    masses = [design.masses(row) if design.points is not None else None for row in counts]
    filled = list(map(_filled, scores, masses))
    result = (_regressed if design.proportional else _stratified)(design, counts, filled)
    settled = np.array(
        [
            np.average(~np.isnan(own), weights=mass) if len(own) else 0.0
            for own, mass in zip(scores, masses, strict=True)
        ]
    )
    result.means[settled == 0] = np.nan
    stretch = 1 / np.maximum(settled, 0.01)
    result.covariance[...] *= np.outer(stretch, stretch)
    return result


def _filled(scores: Floats, mass: Floats | None = None) -> Floats:
    missing = np.isnan(scores)
    if missing.all():
        return np.zeros(len(scores))
    return np.where(missing, np.average(scores[~missing], weights=None if mass is None else mass[~missing]), scores)


def padded_variance(squares: Floats, items: Counts | int, heaviest: Floats | float = 1.0) -> Floats:
    """`heaviest` is the largest factor that any item's square could have had."""
    unseen = _UNSEEN_ITEMS * _UNSEEN_VARIANCE * heaviest
    return np.asarray((squares + unseen) / (np.maximum(items - 1, 0) + _UNSEEN_ITEMS))


def _stratified(design: Design, counts: Counts, scores: Sequence[Floats]) -> Estimates:
    """Models count as independent, which overstates the variance of a gap between them."""
    weights, means, variances = [], [], []
    shares = design.stratum_worth / design.size
    for row, values in zip(counts, scores, strict=True):
        positions = design.positions(row)
        weight, worth = design.weights(row)[positions], design.worth[positions]
        weights.append(weight * design.size / ((weight * worth).sum() or 1))
        means.append(weights[-1] * worth @ values / design.size)
        spread = stratum_variances(design, values, row)
        variances.append(shares**2 @ (spread * (1 / np.maximum(row, 1) - 1 / design.sizes)))
    return Estimates(weights, np.array(means), np.diag(variances))


def stratum_variances(design: Design, scores: Floats, counts: Counts) -> Floats:
    """Of one model's scores, each weighted by its points over its stratum's mean."""
    positions, values, heaviest = design.positions(counts), _filled(scores), np.ones(len(counts))
    if design.points is not None and len(values):
        weight = design.points * (design.sizes / design.stratum_worth)[design.stratum]
        values = weight[positions] * (values - np.average(values, weights=design.masses(counts)))
        np.maximum.at(heaviest, design.stratum, weight**2)
    sums, squares = (np.bincount(design.stratum[positions], term, len(counts)) for term in (values, values**2))
    return padded_variance(np.maximum(squares - sums**2 / np.maximum(counts, 1), 0), counts, heaviest)


def _regressed(design: Design, counts: Counts, scores: Sequence[Floats]) -> Estimates:
    lengths, models, worth = counts.sum(axis=1), len(counts), design.worth
    weights, means = [np.empty(0)] * models, np.zeros(models)
    slopes, errors = np.zeros((models, models)), np.zeros((models, models))
    for length in np.unique(lengths[lengths > 0])[::-1]:
        level, longer = np.flatnonzero(lengths == length).tolist(), np.flatnonzero(lengths > length).tolist()
        values, inverse = np.column_stack([scores[model] for model in level]), design.weights(counts[level[0]])
        # An item that was certain to be asked stands for itself alone. Those that were drawn stand for the rest.
        certain = np.flatnonzero((inverse[:length] == 1) & (length < design.size))
        drawn = np.setdiff1d(np.arange(length), certain, assume_unique=True)
        rest, mass = np.delete(worth, certain).sum(), inverse * worth
        mass = mass / mass[drawn[0]]
        mass /= mass[drawn].mean()
        if length == design.size or len(drawn) < _LEAST_ITEMS:
            tilt, residuals = mass[drawn], values[drawn] - np.average(values[drawn], axis=0, weights=mass[drawn])
        else:
            others, history = np.empty((len(drawn), len(longer))), design.history[drawn]
            for column, model in enumerate(longer):
                of_rest = means[model] * (design.size / rest) - worth[certain] @ scores[model][certain] / rest
                others[:, column] = scores[model][drawn] - of_rest
            if design.points is not None or len(certain):
                history = history - np.delete(worth, certain) @ np.delete(design.history, certain, axis=0) / rest
            tilt, residuals, fitted = _fit(history, values[drawn], others, mass[drawn])
            slopes[np.ix_(level, longer)] = fitted.T
        known = worth[certain] @ values[certain] / design.size
        means[level] = known + tilt @ values[drawn] / len(drawn) * (rest / design.size)
        # With the finite-population correction of each item.
        factor = mass**2 * (1 - 1 / inverse)
        residuals = residuals * np.sqrt(factor[drawn])[:, None]
        products = residuals.T @ residuals
        own = padded_variance(np.diagonal(products), len(drawn), factor.max())
        products /= len(drawn) - 1 + _UNSEEN_ITEMS
        np.fill_diagonal(products, own)
        errors[np.ix_(level, level)] = products * (rest / design.size) ** 2 / len(drawn)
        weight = np.ones(length)
        weight[drawn] = tilt * (rest / len(drawn)) / worth[drawn]
        for model in level:
            weights[model] = weight
    # A model's error is that of its residuals, and its slopes times the errors of the models that it leans on.
    passed_on = np.linalg.inv(np.eye(models) - slopes)
    return Estimates(weights, np.clip(means, 0, 1), passed_on @ errors @ passed_on.T)


def _fit(history: NDArray[np.floating], values: Floats, others: Floats, mass: Floats) -> tuple[Floats, Floats, Floats]:
    """Each item's `mass` times its tilt, the residuals that leaving it out would give, and the slopes on `others`.

    Every regressor is centred on its mean over the whole run, known or estimated. `mass` has a mean of 1.
    """
    length, count = others.shape
    # Models mostly agree on what is hard, so their mean is hardly held back, and their differences are.
    common = others.mean(axis=1, keepdims=True) if count else others
    regressors = np.hstack([others, common, history])
    ridge = np.full(regressors.shape[1], _RIDGE)
    ridge[count : count + common.shape[1]] = _COMMON_RIDGE
    ridge[count + common.shape[1] :][:1] = _COMMON_RIDGE
    offset = np.average(regressors, axis=0, weights=mass)
    centred, deviations = regressors - offset, values - np.average(values, axis=0, weights=mass)
    weighted = centred.T * mass
    solved = np.linalg.solve(weighted @ centred + np.diag(ridge), weighted)
    slopes, leverage = solved @ deviations, np.einsum("ik,ki->i", centred, solved)
    tilt = np.maximum(mass - length * offset @ solved, _LEAST_TILT * mass)
    residuals = (deviations - centred @ slopes) / (1 - np.minimum(leverage, 0.5))[:, None]
    return (
        tilt / tilt.mean(),
        residuals,
        slopes[:count] + slopes[count : count + common.shape[1]].sum(axis=0) / max(count, 1),
    )
