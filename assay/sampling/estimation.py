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
    """For each of its positions. They add up to the run's items."""
    means: Floats
    covariance: Floats
    """Of the means about the full run's scores."""
    unsettled: Floats | float = 0.0
    """The share of its answers."""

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
    filled = [_filled(own) for own in scores]
    result = (_regressed if design.proportional else _stratified)(design, counts, filled)
    settled = np.array([np.mean(~np.isnan(own)) if len(own) else 0.0 for own in scores])
    result.means[settled == 0] = np.nan
    stretch = 1 / np.maximum(settled, 0.01)
    result.covariance[...] *= np.outer(stretch, stretch)
    return result


def _filled(scores: Floats) -> Floats:
    missing = np.isnan(scores)
    return np.where(missing, scores[~missing].mean() if not missing.all() else 0.0, scores)


def padded_variance(squares: Floats, items: Counts | int) -> Floats:
    return np.asarray((squares + _UNSEEN_ITEMS * _UNSEEN_VARIANCE) / (np.maximum(items - 1, 0) + _UNSEEN_ITEMS))


def _stratified(design: Design, counts: Counts, scores: Sequence[Floats]) -> Estimates:
    """Models count as independent, which overstates the variance of a gap between them."""
    weights, means, variances = [], [], []
    shares = design.sizes / design.size
    for row, values in zip(counts, scores, strict=True):
        stratum = design.stratum[design.positions(row)]
        weight = design.weights(row)[stratum]
        weights.append(weight * design.size / max(weight.sum(), 1))
        means.append(weights[-1] @ values / design.size)
        spread = stratum_variances(stratum, values, row)
        variances.append(shares**2 @ (spread * (1 / np.maximum(row, 1) - 1 / design.sizes)))
    return Estimates(weights, np.array(means), np.diag(variances))


def stratum_variances(stratum: NDArray[np.int32], scores: Floats, counts: Counts) -> Floats:
    values = _filled(scores)
    sums, squares = (np.bincount(stratum, term, len(counts)) for term in (values, values**2))
    return padded_variance(np.maximum(squares - sums**2 / np.maximum(counts, 1), 0), counts)


def _regressed(design: Design, counts: Counts, scores: Sequence[Floats]) -> Estimates:
    lengths, models = counts.sum(axis=1), len(counts)
    weights, means = [np.empty(0)] * models, np.zeros(models)
    slopes, errors = np.zeros((models, models)), np.zeros((models, models))
    for length in np.unique(lengths[lengths > 0])[::-1]:
        level, longer = np.flatnonzero(lengths == length).tolist(), np.flatnonzero(lengths > length).tolist()
        values = np.column_stack([scores[model] for model in level])
        if length == design.size or length < _LEAST_ITEMS:
            tilt, residuals = np.ones(length), values - values.mean(axis=0)
        else:
            others = [scores[model][:length] - means[model] for model in longer]
            tilt, residuals, fitted = _fit(design, values, np.column_stack([np.empty((length, 0)), *others]))
            slopes[np.ix_(level, longer)] = fitted.T
        means[level] = tilt @ values / length
        products = residuals.T @ residuals
        own = padded_variance(np.diagonal(products), length)
        products /= length - 1 + _UNSEEN_ITEMS
        np.fill_diagonal(products, own)
        errors[np.ix_(level, level)] = products * (1 / length - 1 / design.size)
        for model in level:
            weights[model] = tilt * (design.size / length)
    # A model's error is that of its residuals, and its slopes times the errors of the models that it leans on.
    passed_on = np.linalg.inv(np.eye(models) - slopes)
    return Estimates(weights, np.clip(means, 0, 1), passed_on @ errors @ passed_on.T)


def _fit(design: Design, values: Floats, others: Floats) -> tuple[Floats, Floats, Floats]:
    """Each item's tilt, the residuals that leaving it out would give, and the slopes on `others`.

    Every regressor is centred on its mean over the whole run, known or estimated.
    """
    length, count = others.shape
    history = design.history[:length]
    # Models mostly agree on what is hard, so their mean is hardly held back, and their differences are.
    common = others.mean(axis=1, keepdims=True) if count else others
    regressors = np.hstack([others, common, history])
    ridge = np.full(regressors.shape[1], _RIDGE)
    ridge[count : count + common.shape[1]] = _COMMON_RIDGE
    ridge[count + common.shape[1] :][:1] = _COMMON_RIDGE
    offset = regressors.mean(axis=0)
    centred, deviations = regressors - offset, values - values.mean(axis=0)
    solved = np.linalg.solve(centred.T @ centred + np.diag(ridge), centred.T)
    slopes, leverage = solved @ deviations, np.einsum("ik,ki->i", centred, solved)
    tilt = np.maximum(1 - length * offset @ solved, _LEAST_TILT)
    residuals = (deviations - centred @ slopes) / (1 - np.minimum(leverage, 0.5))[:, None]
    return (
        tilt / tilt.mean(),
        residuals,
        slopes[:count] + slopes[count : count + common.shape[1]].sum(axis=0) / max(count, 1),
    )
