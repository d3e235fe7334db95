"""ReLE's rank stability and anisotropy. Scores have a row for each model and a column for each domain."""

import numpy as np

from assay_analytics.analysis.metrics.counts import Floats
from assay_analytics.analysis.metrics.ranks import ranks


def ranks_by_weighting(scores: Floats, weights: Floats | None = None) -> Floats:
    return np.column_stack([ranks(column) for column in scores_by_weighting(scores, weights).T])


def scores_by_weighting(scores: Floats, weights: Floats | None = None) -> Floats:
    """A column under the weights, by default equal. Then one with each of two or more domains given half the weight.

    The other domains share the rest in their proportions.
    """
    weights = np.ones(scores.shape[1]) if weights is None else weights
    parts, others = scores * weights, weights.sum() - weights
    whole = parts.sum(axis=1, keepdims=True)
    rest = np.divide(whole - parts, others, out=scores.astype(float), where=others > 1e-12)
    return np.hstack([whole / weights.sum(), (scores + rest) / 2])


def anisotropy(scores: Floats) -> Floats:
    """The standard deviation of each model's z-scores. Where all models score the same, z is 0."""
    spread = scores.std(axis=0)
    z = (scores - scores.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    return np.asarray(z.std(axis=1))
