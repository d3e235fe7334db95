"""Competition ranks (1, 2, 2, 4), and 95% confidence ranges for them."""

from collections.abc import Iterable, Iterator
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Flags, Floats, Indexes, share

_ERROR_RATE = 0.05
_CELLS_AT_ONCE = 1 << 19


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


def rank_ranges_of(lowest: Floats, highest: Floats, variance: Floats, step: Floats, *, present: Flags) -> Floats:
    """Rank ranges from pairwise z-tests. Models that are not `present` get NaN, and take no place.

    A range holds its model's true rank 95% of the time or more, whatever the unsettled answers turn out to be.
    `lowest` and `highest` bound each score, given its unsettled answers. `variance` is that of the row's lowest score
    less the column's highest. `step` is the most that one item moves a score, and is the continuity correction.
    """
    lead, steps = np.subtract.outer(lowest, highest), np.maximum.outer(step, step)
    # The second term makes it the variance given no lead, which is not zero when one model wins every item.
    error = np.sqrt(np.maximum(variance, 0) + lead**2 * steps)
    # Bonferroni's correction, over one model's comparisons with the others.
    z = NormalDist().inv_cdf(1 - _ERROR_RATE / 2 / max(int(present.sum()) - 1, 1))
    ahead = (lead - steps > z * error) & np.outer(present, present)
    return np.where(present[:, None], np.stack([1 + ahead.sum(axis=0), present.sum() - ahead.sum(axis=1)], 1), np.nan)


def rank_evidence(
    model: Indexes,
    item: Indexes,
    outcome: Indexes,
    models: int,
    score: Floats | None = None,
    points: Floats | None = None,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The arguments of `rank_ranges_of`, with cluster-robust variances in which an item is one cluster.

    Without `score` and `points`, they are those of accuracy.
    """
    points = np.ones(len(model)) if points is None else points
    terms = points, *score_ends(outcome, outcome == CORRECT if score is None else score, points)

    def tables() -> Iterator[Floats]:
        for block in item_blocks(int(item.max(initial=-1)) + 1, models):
            rows = np.flatnonzero((item >= block.start) & (item < block.stop))
            cell = model[rows].astype(np.int64) * len(block) + (item[rows] - block.start)
            yield np.reshape([np.bincount(cell, own[rows], models * len(block)) for own in terms], (3, models, -1))

    return evidence_of(np.array([np.bincount(model, own, models) for own in terms], np.float64), tables())


def score_ends(outcome: Indexes, score: Floats | Flags, points: Floats) -> tuple[Floats, Floats]:
    """The points that each answer earns if the unsettled ones are wrong, and if they are right."""
    return score * points, np.maximum(score, ~IS_SETTLED[outcome]) * points


def item_blocks(items: int, models: int) -> list[range]:
    """Models with items of their own would make one table of all items far larger than the answers."""
    width = max(1, _CELLS_AT_ONCE // max(models, 1))
    return [range(start, min(start + width, items)) for start in range(0, items, width)]


def evidence_of(totals: Floats, tables: Iterable[Floats]) -> tuple[Floats, Floats, Floats, Floats]:
    """`totals` has rows for the points and their `score_ends`, by model. Each table has the same by item too."""
    answers, models = totals[0], totals.shape[1]
    lowest, highest = share(totals[1:], answers)
    means, squares, products = np.nan_to_num([lowest, highest]), np.zeros((3, models)), np.zeros((models, models))
    for given, *right in tables:
        low, high = (
            (right[end] - means[end, :, None] * given) / np.where(answers, answers, 1)[:, None] for end in (0, 1)
        )
        squares += [np.einsum("mi,mi->m", table, table) for table in (low, high, given)]
        products += low @ high.T
    variance = np.add.outer(squares[0], squares[1]) - 2 * products
    return lowest, highest, variance, share(squares[2], np.square(answers, dtype=np.float64))
