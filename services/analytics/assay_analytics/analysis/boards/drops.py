"""Tests whether a model's score fell from one point of its history to another."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from assay_analytics.analysis.boards.standings import gap_variances
from assay_analytics.analysis.boards.summary import Entry
from assay_analytics.analysis.metrics.paired import Differences, Weights

Change = tuple[float, Entry, Entry]
"""A suite's weight, and its entry before and after."""


def p_dropped(changes: Sequence[Change]) -> float:
    """One-sided, and whatever the unsettled answers turn out to be. Paired on items, unless a run is sampled."""
    changes = [(weight, old, new) for weight, old, new in changes if old is not new]
    lead = sum(weight * (old.ends[0] - new.ends[1]) for weight, old, new in changes)
    if lead <= 0:
        return 1.0
    paired = [
        (old.run.vector(old.by_item[0]) - new.run.vector(new.by_item[1]), weight * old.run.weights())
        for weight, old, new in changes
        if old.by_item and new.by_item
    ]
    if len(paired) == len(changes):
        losses, each = map(np.concatenate, zip(*paired, strict=True))
        return float(Differences.weighted([(losses, Weights(each, each.max()))], 1).p_above(0)[0])
    variance = sum(weight**2 * gap_variances([old, new])[0, 1] for weight, old, new in changes)
    step = max(weight * max(old.step, new.step) for weight, old, new in changes)
    # With the same two corrections as the test behind rank ranges.
    return NormalDist().cdf((step - lead) / math.sqrt(max(variance, 0) + lead**2 * step))
