"""Finds a model's significant weak spots in the domain × capability matrix, and attributes each to its cause.

Expected scores come from a Rasch model: an ability for the model and, given several models, a difficulty for the cell.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from assay.v1.profiles_pb2 import Weakness
from assay_analytics.analysis.metrics.counts import Floats, Indexes, share

ALPHA = 0.05
MIN_SHORTFALL = 0.05
"""On thousands of items nearly any shortfall is significant, and a list of them all would say nothing."""
_MOST_ROUNDS = 200
_NO_VARIANCE = 1e-3


@dataclass(frozen=True)
class Cells:
    """One entry for each model and cell with answers. `size` is how many independent answers they are worth."""

    model: Indexes
    domain: Indexes
    capability: Indexes
    accuracy: Floats
    size: Floats


def weaknesses(cells: Cells, domains: Sequence[str], capabilities: Sequence[str]) -> Iterator[tuple[int, Weakness]]:
    """Weak domains, then capabilities, then cells. A model that has none is given one at most 5% of the time."""
    if not len(cells.model):
        return
    cell = _pairs(cells.domain, cells.capability) if np.ptp(cells.model) else None
    row, column = _pairs(cells.model, cells.domain), _pairs(cells.model, cells.capability)
    # A domain is set against the others capability by capability, so that its mix of capabilities is not blamed.
    in_row, in_column = _fit(cells, column, cell), _fit(cells, row, cell)
    rows, columns = _totals(in_row, row), _totals(in_column, column)
    single = _fit(cells, cells.model, cell)
    if not (np.ptp(cells.domain) and np.ptp(cells.capability)):
        # The cells are then the rows or the columns, and are not tested twice.
        single = np.zeros_like(single)
    row_first, column_first = (np.unique(index, return_index=True)[1] for index in (row, column))
    kinds = ((rows, row_first), (columns, column_first), (single, np.arange(len(row))))
    p_values = [_lower_tail(sums) for sums, _ in kinds]
    tests = np.bincount(cells.model[np.concatenate([first for _, first in kinds])], ~np.isnan(np.concatenate(p_values)))
    rest_of_row, rest_of_column = _lower_tail(rows[:, row] - in_row), _lower_tail(columns[:, column] - in_column)
    # A row or a column must stay weak without any one of its cells.
    p_values[0][row[rest_of_row >= ALPHA]] = np.nan
    p_values[1][column[rest_of_column >= ALPHA]] = np.nan

    for (sums, first), p, whole in zip(kinds, p_values, ("domain", "capability", None), strict=True):
        accuracy, expected = share(sums[1], sums[0]), share(sums[2], sums[0])
        corrected = p * tests[cells.model[first]]
        weak = np.flatnonzero((corrected < ALPHA) & (expected - accuracy >= MIN_SHORTFALL))
        for found in weak[np.argsort((accuracy - expected)[weak], kind="stable")]:
            at = first[found]
            weakness = Weakness(
                domain=None if whole == "capability" else domains[cells.domain[at]],
                capability=None if whole == "domain" else capabilities[cells.capability[at]],
                score=float(accuracy[found]),
                expected=float(expected[found]),
                p_value=float(corrected[found]),
                cause=whole or _cause(rest_of_row[at], rest_of_column[at]),
            )
            yield int(cells.model[at]), weakness


def _cause(rest_of_row: float, rest_of_column: float) -> str:
    """Takes p-values that leave out the weak cell, which would otherwise make its own row and column look weak."""
    if rest_of_row < ALPHA:
        return "both" if rest_of_column < ALPHA else "domain"
    if rest_of_column < ALPHA:
        return "capability"
    return "unclear" if np.isnan(rest_of_row + rest_of_column) else "neither"


def _pairs(first: Indexes, second: Indexes) -> Indexes:
    return np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def _totals(sums: Floats, group: Indexes) -> Floats:
    return np.array([np.bincount(group, part) for part in sums])


def _fit(cells: Cells, level: Indexes, cell: Indexes | None) -> Floats:
    """Four rows: size, right, expected right, and the variance of their difference. Zeros where nothing can differ."""
    size, right = cells.size, cells.size * cells.accuracy
    factors = [level] if cell is None else [level, cell]
    logit = np.zeros(len(size))
    for _ in range(_MOST_ROUNDS):
        worst = 0.0
        for factor in factors:
            chance = 1 / (1 + np.exp(-logit))
            excess = np.bincount(factor, right - size * chance)
            step = excess / (np.bincount(factor, size * chance * (1 - chance)) + 1e-9)
            logit += np.clip(step, -1, 1)[factor]
            worst = max(worst, np.abs(excess).max())
        if worst < 1e-5:
            break
    chance = 1 / (1 + np.exp(-logit))
    variance = spread = size * chance * (1 - chance) + 1e-12
    for factor in factors:
        variance = variance * (1 - spread / np.bincount(factor, spread)[factor])
    return np.where(variance > _NO_VARIANCE, np.array([size, right, size * chance, variance]), 0.0)


def _lower_tail(sums: Floats) -> Floats:
    """The chance of so few right, or NaN where there is nothing to test.

    It is the tail of a binomial with the same mean and variance: a normal tail finds weaknesses in small, easy cells.
    """
    if not (sums[3] > _NO_VARIANCE).any():
        return np.full(sums.shape[1], np.nan)
    from scipy.special import betainc

    size, right, expected, variance = np.where(sums[3] > _NO_VARIANCE, sums, np.nan)
    chance = expected / size
    scale = expected * (1 - chance) / variance
    at_most = (right + 0.5) * scale - 0.5
    return np.asarray(betainc(np.maximum(size * scale - at_most, 1e-9), at_most + 1, 1 - chance))
