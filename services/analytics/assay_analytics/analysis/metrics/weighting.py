"""Scores under weights for the domains. Weights are above zero and add up to 1."""

import numpy as np

from assay.domain.intervals import Z
from assay_analytics.analysis.metrics.counts import Floats, Indexes

_CELLS_AT_ONCE = 1 << 21


def weighted_intervals(mean: Floats, size: Floats, weights: Floats) -> Floats:
    """95% bounds for each row's weighted mean. With one domain, they are Agresti and Coull's."""
    # The domains share one padding, by their part in the variance: padding each would pull the mean towards 1/2.
    part = np.square(weights) / size
    padding = Z * Z * part / part.sum(axis=-1, keepdims=True)
    centre = (mean * size + padding / 2) / (size + padding)
    margin = Z * np.sqrt((centre * (1 - centre) / (size + padding)) @ np.square(weights))
    return np.asarray(np.stack([centre @ weights - margin, centre @ weights + margin], axis=-1).clip(0, 1))


def covariances(model: Indexes, item: Indexes, influence: Floats, models: int) -> Floats:
    """Between the models' scores, from each answer's influence on its own. An item is one observation."""
    products, width = np.zeros((models, models)), max(1, _CELLS_AT_ONCE // models)
    for start in range(0, int(item.max(initial=-1)) + 1, width):
        rows = (item >= start) & (item < start + width)
        table = np.bincount(model[rows].astype(np.int64) * width + item[rows] - start, influence[rows], models * width)
        products += table.reshape(models, width) @ table.reshape(models, width).T
    return products
