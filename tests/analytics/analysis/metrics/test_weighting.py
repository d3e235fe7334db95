import numpy as np
import pytest
from scipy.stats import zscore
from statsmodels.stats.proportion import proportion_confint

from assay_analytics.analysis.metrics.frontier import frontier
from assay_analytics.analysis.metrics.stability import anisotropy, ranks_by_weighting
from assay_analytics.analysis.metrics.weighting import covariances, weighted_intervals


def test_each_domain_in_turn_gets_half_the_weight():
    scores = np.array([[0.9, 0.5, 0.45], [0.6, 0.6, 0.6], [0.3, 0.4, 0.95]])
    assert ranks_by_weighting(scores).tolist() == [[1, 1, 2, 3], [2, 2, 1, 2], [3, 3, 3, 1]]


def test_anisotropy_is_the_spread_of_z_scores():
    scores = np.random.default_rng(0).random((6, 4))
    assert anisotropy(scores) == pytest.approx(zscore(scores).std(axis=1))
    assert anisotropy(np.full((3, 2), 0.1)).tolist() == [0, 0, 0]


def test_the_frontier_keeps_ties_and_drops_the_beaten_and_the_unpriced():
    price = np.array([5, 1, 1, 3, np.nan, 0, 5, 9, 2])
    score = np.array([0.8, 0.6, 0.5, 0.6, 0.99, 0.2, 0.8, 0.7, np.nan])
    assert frontier(price, score) == [5, 1, 0, 6]


def test_with_one_domain_the_interval_is_agresti_and_coulls():
    bounds = weighted_intervals(np.array([0.7]), np.array([40.0]), np.ones(1))
    assert bounds == pytest.approx(proportion_confint(28, 40, method="agresti_coull"))


@pytest.mark.parametrize(
    ("chance", "size", "weights"),
    [
        ([0.5, 0.6, 0.4], [100, 200, 100], [0.6, 0.2, 0.2]),
        ([0.5, 0.99], [10, 1000], [0.2, 0.8]),
        ([0.95] * 20, [5] * 20, [0.05] * 20),
    ],
)
def test_weighted_intervals_cover(chance, size, weights):
    chance, size, weights = map(np.array, (chance, size, weights))
    seen = np.random.default_rng(0).binomial(size, chance, (4000, len(size))) / size
    low, high = weighted_intervals(seen, size, weights).T
    assert 0.93 <= ((low <= chance @ weights) & (chance @ weights <= high)).mean() <= 0.985


def test_covariances_take_an_item_as_one_observation(monkeypatch):
    monkeypatch.setattr("assay_analytics.analysis.metrics.weighting._CELLS_AT_ONCE", 12)
    influence = np.random.default_rng(0).normal(size=(3, 10, 2))
    model, item, _ = (axis.ravel() for axis in np.indices(influence.shape))
    by_item = influence.sum(axis=2)
    assert covariances(model, item, influence.ravel(), 3) == pytest.approx(by_item @ by_item.T)
