"""CREA-Eval's difficulty distribution: items by how many models got them right."""

import numpy as np

from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Counts, Indexes, first_answers, tally

UNSETTLED = -1


def models_right(model: Indexes, item: Indexes, outcome: Indexes, *, models: int, items: int) -> Counts:
    """For each item, how many of the models got it right, or `UNSETTLED` unless all have settled it.

    The answers are sorted by model and item. A model has settled an item when it has settled every
    repeat, and got it right when more than half of the repeats are correct.
    """
    if not model.size:
        return np.full(items, UNSETTLED)
    first = np.flatnonzero(first_answers(model, item))
    repeats = np.diff(first, append=model.size)
    is_right = 2 * np.add.reduceat(outcome == CORRECT, first, dtype=np.int64) > repeats
    is_settled = np.logical_and.reduceat(IS_SETTLED[outcome], first)
    right = np.bincount(item[first[is_right]], minlength=items)
    settled = np.bincount(item[first[is_settled]], minlength=items)
    return np.where(settled == models, right, UNSETTLED)


def distributions(right: Counts, group: Indexes, *, models: int, groups: int) -> tuple[Counts, Counts]:
    """For each group of items: how many have each value of `right` from 0, and how many are unsettled."""
    counts = tally(group, right - UNSETTLED, (groups, models + 2))
    return counts[:, 1:], counts[:, 0]
