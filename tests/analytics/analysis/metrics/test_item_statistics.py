import numpy as np
import pytest
from scipy.stats import pearsonr

from assay_analytics.analysis.frame import PENDING
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.metrics.item_statistics import item_statistics


def statistics_of(outcomes):
    """By model, item and, if there is a third axis, repeat."""
    model, item, *_ = (axis.ravel() for axis in np.indices(outcomes.shape))
    return item_statistics(model, item, outcomes.ravel(), items=outcomes.shape[1])


@pytest.mark.parametrize("repeats", [1, 3])
def test_discrimination_is_the_correlation_with_the_other_items(repeats):
    right = np.random.default_rng(0).random((12, 15, repeats)) < np.linspace(0.2, 0.8, 12)[:, None, None]
    found, scores = statistics_of(np.where(right, CORRECT, INCORRECT)), right.mean(axis=2)
    expected = [pearsonr(scores[:, n], np.delete(scores, n, axis=1).sum(axis=1)).statistic for n in range(15)]
    assert found.discrimination == pytest.approx(expected)
    assert found.difficulty == pytest.approx(1 - scores.mean(axis=0))


def test_discrimination_needs_five_models_that_differ():
    outcomes = np.where(np.tri(5, 5, dtype=bool), CORRECT, INCORRECT)
    assert np.isnan(statistics_of(outcomes).discrimination).tolist() == [True, False, False, False, False]
    assert np.isnan(statistics_of(outcomes[:4]).discrimination).all()
    assert np.isnan(statistics_of(outcomes[:, 2:3]).discrimination).all()


def test_unsettled_answers_give_a_range_and_never_count_as_wrong():
    outcomes = np.full((20, 2), CORRECT)
    outcomes[0], outcomes[1, 1], outcomes[2] = PENDING, PENDING, INCORRECT
    found = statistics_of(outcomes)
    assert found.difficulty == pytest.approx([1 / 19, np.nan], nan_ok=True)
    assert (*found.lowest, *found.highest) == pytest.approx((0.05, 0.05, 0.1, 0.15))


def test_a_model_with_many_repeats_counts_once():
    found = item_statistics(np.array([0, 0, 0, 1]), np.zeros(4, int), np.array([*[CORRECT] * 3, INCORRECT]), items=1)
    assert found.difficulty.tolist() == [0.5]
