"""Classical test theory, with models as the examinees."""

from typing import NamedTuple

import numpy as np

from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    IS_SETTLED,
    Counts,
    Floats,
    Indexes,
    first_answers,
    low_coverage_of,
    share,
)

MIN_MODELS = 5
"""With fewer, a correlation is little but noise."""
_NO_VARIANCE = 1e-18


class ItemStatistics(NamedTuple):
    """One entry for each item. NaN stands for what cannot be computed."""

    total: Counts
    settled: Counts
    difficulty: Floats
    lowest: Floats
    """The difficulty if every unsettled answer is right, as `highest` is if every one is wrong."""
    highest: Floats
    discrimination: Floats


def sums(group: Indexes, values: Floats, groups: int = 0) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64)


def item_statistics(
    model: Indexes, item: Indexes, outcome: Indexes, earned: Floats | None = None, *, items: int
) -> ItemStatistics:
    """A model's repeats of an item are averaged first, so that each model counts once.

    `earned` is each answer's score, by default 1 if it is correct. Points say nothing of how hard an item is.
    """
    first = first_answers(model, item)
    pair, is_settled = np.cumsum(first) - 1, IS_SETTLED[outcome]
    asked, known = (np.bincount(rows, minlength=first.sum()) for rows in (pair, pair[is_settled]))
    right = np.bincount(pair, outcome == CORRECT if earned is None else earned, first.sum())
    total, settled = np.bincount(item, minlength=items), np.bincount(item[is_settled], minlength=items)
    model, item, scored = model[first], item[first], known > 0
    score = right[scored] / known[scored]
    covered = ~low_coverage_of(settled, total)
    return ItemStatistics(
        total,
        settled,
        difficulty=np.where(covered, 1 - _means(item[scored], score, items), np.nan),
        lowest=_means(item, (known - right) / asked, items),
        highest=_means(item, (asked - right) / asked, items),
        discrimination=np.where(covered, _rest_correlation(model[scored], item[scored], score, items), np.nan),
    )


def _means(item: Indexes, values: Floats, items: int) -> Floats:
    return share(sums(item, values, items), np.bincount(item, minlength=items))


def _rest_correlation(model: Indexes, item: Indexes, score: Floats, items: int) -> Floats:
    """The corrected item-total correlation: the item is left out of the total that it is compared with."""
    rest = share(sums(model, score)[model] - score, np.bincount(model)[model] - 1)
    known = ~np.isnan(rest)
    item, score, rest = item[known], score[known], rest[known]
    x, y = score - _means(item, score, items)[item], rest - _means(item, rest, items)[item]
    xx, yy = sums(item, x * x, items), sums(item, y * y, items)
    enough = (np.bincount(item, minlength=items) >= MIN_MODELS) & (np.minimum(xx, yy) > _NO_VARIANCE)
    # Rounded, so that no correlation is negative or over 1 by a rounding error alone.
    return np.round(share(sums(item, x * y, items), np.where(enough, np.sqrt(xx * yy), 0)), 12) + 0.0
