"""ReLE's rank stability and anisotropy. Scores have a row for each model and a column for each domain."""

import numpy as np

from assay_analytics.analysis.metrics.counts import Floats
from assay_analytics.analysis.metrics.ranks import ranks


def ranks_by_weighting(scores: Floats) -> Floats:
    return np.column_stack([ranks(column) for column in scores_by_weighting(scores).T])


def scores_by_weighting(scores: Floats) -> Floats:
    """A column under equal weights, then one with each of two or more domains given half the weight."""
    whole, domains = scores.sum(axis=1, keepdims=True), scores.shape[1]
    return np.hstack([whole / domains, (scores + (whole - scores) / (domains - 1)) / 2])


def anisotropy(scores: Floats) -> Floats:
    """The standard deviation of each model's z-scores. Where all models score the same, z is 0."""
    spread = scores.std(axis=0)
    z = (scores - scores.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    return np.asarray(z.std(axis=1))
