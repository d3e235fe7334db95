"""Intervals, rank ranges and marked drops, on simulated models whose true scores are known."""

import numpy as np
import pytest

from assay.v1.boards_pb2 import BoardGroup, BoardLayout
from assay_analytics.analysis.boards.build import build_board
from assay_analytics.analysis.boards.columns import Column
from assay_analytics.analysis.boards.history import build_history
from assay_analytics.analysis.boards.summary import Entry, Summary

SIZES = {"small": 25, "medium": 80, "large": 200}
LAYOUT = BoardLayout(
    groups=[BoardGroup(name="a", weight=0.6, suites=["small"]), BoardGroup(weight=0.4, suites=["medium", "large"])]
)


def columns(rng, truths, names, *, sampled=False):
    """A run for each true score. Most items are equally hard for all."""

    def column(suite, size):
        hardness = np.where(rng.random(size) < 0.6, rng.random(size), rng.random((len(truths), size)))
        entries = []
        for at, right in enumerate(hardness < np.array(truths)[:, None]):
            bits, mean = np.packbits(right).tobytes(), right.mean()
            run = Summary(at, f"r{at}", suite, {"step": str(at)}, "", "", size, *[""] * 6, None, bits)
            by_item = None if sampled else [(0, len(bits), True)] * 2
            figures = mean, False, (mean, mean), (size, size), right.var() / size, 1 / size, by_item
            entries.append(Entry(run, names[at], True, at, {}, "", False, sampled, *figures))
        return Column(entries, [])

    return {suite: column(suite, size) for suite, size in SIZES.items()}


def test_intervals_and_rank_ranges_hold_the_truth():
    rng, truths = np.random.default_rng(0), [0.97, 0.701, 0.7, 0.699, 0.3]
    boards = [build_board(LAYOUT, columns(rng, truths, "01234")) for _ in range(250)]
    for number, truth in enumerate(truths):
        own = [one for board in boards for one in board.models if one.model == str(number)]
        assert np.mean([one.interval[0] <= truth <= one.interval[1] for one in own]) > 0.92
        assert np.mean([one.rank_range[0] <= number + 1 <= one.rank_range[1] for one in own]) > 0.95
    assert np.mean([board.models[-1].rank_range == [5, 5] for board in boards]) > 0.9


@pytest.mark.parametrize("sampled", [False, True])
def test_an_unchanged_model_is_seldom_marked_and_a_fallen_one_mostly(sampled):
    rng = np.random.default_rng(0)

    def points(truths):
        return build_history(LAYOUT, columns(rng, truths, "m" * 8, sampled=sampled), [], "").models[0].points

    assert np.mean([any(one.dropped or one.dropped_suites for one in points([0.7] * 8)) for _ in range(80)]) <= 0.05
    assert np.mean([points([0.8] * 7 + [0.4])[-1].dropped for _ in range(40)]) > 0.7
