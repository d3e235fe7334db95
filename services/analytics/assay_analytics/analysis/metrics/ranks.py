"""Competition ranks (1, 2, 2, 4), and how far each could move with other items."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Flags, Floats, Indexes, share

_ERROR_RATE = 0.05
_CELLS_AT_ONCE = 1 << 21


def ranks(scores: Floats) -> Floats:
    """Rank from the highest score down. Ties share a rank, and NaN gets none."""
    # Scores that differ only by floating-point error are a tie.
    keys = -np.round(scores, 12)
    return np.where(np.isnan(keys), np.nan, np.searchsorted(np.sort(keys), keys) + 1)


def could_change(ranges: ArrayLike) -> bool:
    """Whether unsettled answers could change a rank. Each model has a row: its lowest and highest score."""
    lowest, highest = np.round(np.asarray(ranges, np.float64).reshape(-1, 2), 12).T
    # Ranks go by the lowest scores, so a rank can change only if a model can rise to one that is level or ahead.
    reaches = (highest > lowest)[:, None] & (lowest[:, None] <= lowest) & (highest[:, None] >= lowest)
    np.fill_diagonal(reaches, False)
    return bool(reaches.any())


def rank_ranges(model: Indexes, item: Indexes, outcome: Indexes, models: int) -> Floats:
    """Each model's best and worst rank by accuracy, from each answer's model, item and outcome, in any order.

    A range holds its model's true rank 95% of the time or more, whatever the unsettled answers turn out to be.
    A model without answers has NaN, and takes no place.
    """
    present = np.bincount(model, minlength=models) > 0
    lowest, highest, variance, step = rank_evidence(model, item, outcome, models)
    ranges = np.full((models, 2), np.nan)
    ranges[present] = rank_ranges_of(
        lowest[present], highest[present], variance[np.ix_(present, present)], step[present]
    )
    return ranges


def rank_ranges_of(lowest: Floats, highest: Floats, variance: Floats, step: Floats) -> Floats:
    """From the range that unsettled answers leave each score, and the most that one item moves it.

    `variance` is that of the row's lowest score less the column's highest. For two models with one settled answer
    to each item, this is McNemar's test with continuity correction.
    """
    lead, steps = np.subtract.outer(lowest, highest), np.maximum.outer(step, step)
    # The second term makes it the variance given no lead, which is not zero when one model wins every item.
    error = np.sqrt(np.maximum(variance, 0) + lead**2 * steps)
    # Bonferroni's correction, over one model's comparisons with the others.
    ahead = lead - steps > NormalDist().inv_cdf(1 - _ERROR_RATE / 2 / max(len(step) - 1, 1)) * error
    return np.stack([1 + ahead.sum(axis=0), len(step) - ahead.sum(axis=1)], axis=1)


class _Moments(NamedTuple):
    """Sums over items, of each item's influence on a model's lowest and highest accuracy, and of its answers."""

    lowest_squares: Floats
    highest_squares: Floats
    products: Floats
    answer_squares: Floats


def rank_evidence(
    model: Indexes, item: Indexes, outcome: Indexes, models: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """What `rank_ranges_of` takes."""
    correct = outcome == CORRECT
    maybe = correct | ~IS_SETTLED[outcome]
    answers = np.bincount(model, minlength=models)
    lowest, highest = (share(np.bincount(model[right], minlength=models), answers) for right in (correct, maybe))
    moments = _moments(model, item, (correct, maybe), np.nan_to_num([lowest, highest]), answers)
    variance = np.add.outer(moments.lowest_squares, moments.highest_squares) - 2 * moments.products
    return lowest, highest, variance, share(moments.answer_squares, np.square(answers, dtype=np.float64))


def _moments(model: Indexes, item: Indexes, rights: tuple[Flags, Flags], means: Floats, answers: Indexes) -> _Moments:
    models, items = len(answers), int(item.max(initial=-1)) + 1
    squares, products = np.zeros((3, models)), np.zeros((models, models))
    # In blocks of items, since models with items of their own would make one table far larger than the answers.
    width = max(1, min(items, _CELLS_AT_ONCE // max(models, 1)))
    for start in range(0, items, width):
        rows = slice(None) if width == items else np.flatnonzero((item >= start) & (item < start + width))
        cell = model[rows].astype(np.int64) * width + (item[rows] - start)
        given, *right = (
            np.bincount(own, minlength=models * width).reshape(models, width)
            for own in (cell, cell[rights[0][rows]], cell[rights[1][rows]])
        )
        low, high = ((right[end] - means[end, :, None] * given) / np.maximum(answers, 1)[:, None] for end in (0, 1))
        squares += [np.einsum("mi,mi->m", table, table) for table in (low, high, given)]
        products += low @ high.T
    return _Moments(squares[0], squares[1], products, squares[2])
