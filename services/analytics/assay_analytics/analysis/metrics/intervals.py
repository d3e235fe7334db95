"""Cluster-robust variances and design effects, with all answers to one item as one cluster."""

import numpy as np

from assay_analytics.analysis.metrics.counts import Floats, Indexes

Interval = tuple[float, float]


def clustered_squares(influence: Floats, item: Indexes) -> float:
    """The sum of squares in a variance, with all answers to one item taken as one observation."""
    return float(np.square(np.bincount(item, influence)).sum())


def effective_size(influence: Floats, item: Indexes) -> float:
    """How many independent answers these are worth, given each one's influence, about 1 for a disagreement."""
    per_item = len(item) / np.count_nonzero(np.bincount(item))
    # Few disagreements cannot show whether they come by the item, so one whole item of them is assumed.
    design_effect = (clustered_squares(influence, item) + per_item**2) / (np.square(influence).sum() + per_item)
    return float(len(item) / max(1.0, design_effect))
