import numpy as np
import pytest

from assay_analytics.analysis.frame import OUTCOMES
from assay_analytics.analysis.metrics.difficulty import UNSETTLED, distributions, models_right


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["correct"], ["correct"], 2),
        (["truncated"], ["incorrect"], 0),
        (["correct"], ["judge_failed"], UNSETTLED),
        (["correct", "correct"], [], UNSETTLED),
        (["correct", "incorrect", "correct"], ["correct", "incorrect"], 1),
        (["correct", "correct", "undecided"], ["correct"], UNSETTLED),
        (["correct"] * 300, ["incorrect"], 1),
    ],
)
def test_a_model_counts_once_by_the_majority_of_its_repeats(first, second, expected):
    model = np.repeat([0, 1], [len(first), len(second)])
    outcome = np.array([OUTCOMES.index(name) for name in first + second], np.int8)
    assert models_right(model, np.zeros_like(model), outcome, models=2, items=1).tolist() == [expected]


def test_unsettled_items_are_counted_apart_in_each_group():
    counts, unsettled = distributions(
        np.array([0, 2, 2, UNSETTLED, 1]), np.array([0, 0, 0, 1, 1], np.int8), models=2, groups=2
    )
    assert (counts.tolist(), unsettled.tolist()) == ([[1, 0, 2], [0, 1, 0]], [0, 1])
