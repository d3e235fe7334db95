"""Weighted scores, their intervals and rank ranges, from a table of entries with a row for each model.

Items are the unit of sampling, and suites are independent of each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assay_analytics.analysis.boards.summary import Entry
from assay_analytics.analysis.metrics.counts import Floats
from assay_analytics.analysis.metrics.ranks import rank_ranges_of
from assay_analytics.analysis.metrics.weighting import weighted_intervals

Rows = Sequence[Sequence[Entry]]


class Totals(NamedTuple):
    """One entry for each row."""

    score: Floats
    """NaN where a suite has no settled answer."""
    ends: Floats
    interval: Floats


def totals(rows: Rows, weights: Floats) -> Totals:
    shape = len(rows), len(weights)
    score = np.array([[entry.score for entry in row] for row in rows], np.float64).reshape(shape)
    ends = np.array([[entry.ends for entry in row] for row in rows], np.float64).reshape(*shape, 2)
    sizes = np.array([[entry.sizes for entry in row] for row in rows], np.float64).reshape(*shape, 2)
    bounds = [weighted_intervals(ends[..., end], sizes[..., end], weights)[:, end] for end in (0, 1)]
    # Weights that sum to 1 only up to rounding must not put a perfect score above 1.
    return Totals((score @ weights).clip(0, 1), (weights @ ends).clip(0, 1), np.column_stack(bounds))


def rank_ranges(rows: Rows, weights: Floats, ends: Floats) -> Floats:
    """Each row's best and worst rank, by the report's own tests."""
    gaps, step = np.zeros((len(rows), len(rows))), np.zeros(len(rows))
    for weight, column in zip(weights, zip(*rows, strict=True), strict=True):
        gaps += weight**2 * gap_variances(column)
        step = np.maximum(step, [weight * entry.step for entry in column])
    return rank_ranges_of(ends[:, 0], ends[:, 1], gaps, step, present=np.ones(len(rows), np.bool_))


def gap_variances(column: Sequence[Entry]) -> Floats:
    """Of each entry's lowest score less each other's highest. A sample counts as independent of the others."""
    alone = np.array([entry.variance for entry in column])
    gaps: Floats = np.add.outer(alone, alone)
    if paired := [number for number, entry in enumerate(column) if entry.by_item]:
        own, weights = [column[number] for number in paired], column[0].run.weights()
        low = high = _influences(own, 0, weights)
        if any(entry.ends[0] != entry.ends[1] for entry in own):
            high = _influences(own, 1, weights)
        squares = (np.einsum("mi,mi->m", table, table) for table in (low, high))
        gaps[np.ix_(paired, paired)] = np.add.outer(*squares) - 2 * (low @ high.T)
    return gaps


def _influences(entries: Sequence[Entry], end: int, weights: Floats) -> Floats:
    table = np.array([entry.run.vector(entry.by_item[end]) for entry in entries if entry.by_item])
    table -= (table @ weights)[:, None]
    table *= weights
    return table
