import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import fisher_exact

from assay_analytics.analysis.metrics.weakness import Cells, weaknesses


def found(chance, size, random=None):
    """`chance` is by model, domain and capability. Without `random`, it is exactly what was observed."""
    size = np.broadcast_to(size, chance.shape)
    accuracy = chance if random is None else random.binomial(size, chance) / size
    places = (axis.ravel() for axis in np.indices(chance.shape))
    return list(weaknesses(Cells(*places, accuracy.ravel(), size.ravel().astype(float)), "01234", "01234"))


def causes(chance, size=200):
    own = [weak for model, weak in found(chance, size) if model == 0]
    return {tuple(int(name) if name else None for name in (weak.domain, weak.capability)): weak.cause for weak in own}


@pytest.mark.parametrize("models", [1, 2, 8])
@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([], {}),
        ([np.s_[1, :]], {(1, None): "domain", **{(1, column): "domain" for column in range(4)}}),
        ([np.s_[:, 2]], {(None, 2): "capability", **{(row, 2): "capability" for row in range(5)}}),
    ],
)
def test_a_weak_row_or_column_is_named(models, places, expected):
    chance = np.full((models, 5, 4), 0.8)
    for place in places:
        chance[0][place] = 0.5
    assert causes(chance) == expected


@pytest.mark.parametrize("models", [1, 8])
def test_a_cell_is_put_down_to_what_the_rest_of_its_row_and_column_show(models):
    chance = np.full((models, 5, 4), 0.8)
    chance[0, 1, 2] = 0.3
    assert causes(chance) == {(1, 2): "neither"}
    chance[0, 1, :] = chance[0, :, 2] = 0.6
    chance[0, 1, 2] = 0.3
    assert causes(chance)[1, 2] == "both"


def test_what_is_hard_for_all_is_no_weakness():
    logit = np.linspace(-1, 2, 6)[:, None, None] + np.random.default_rng(0).normal(0, 1.5, (5, 4))
    assert found(expit(logit), 1000) == []


def test_a_domain_is_not_blamed_for_its_mix_of_capabilities():
    chance = np.tile([0.9, 0.4], (1, 3, 1))
    assert (0, None) not in causes(chance, np.array([[20, 400], [400, 20], [400, 20]]))


def test_a_shortfall_under_five_points_is_left_out():
    assert causes(np.array([[[0.80], [0.76]]]), 100_000) == {}


def test_one_model_in_two_domains_is_a_little_stricter_than_fishers_test():
    [(_, weak)] = found(np.array([[[0.7], [0.5]]]), 100)
    assert (weak.domain, weak.score, weak.expected) == ("1", 0.5, pytest.approx(0.6))
    assert 1 <= weak.p_value / fisher_exact([[70, 30], [50, 50]]).pvalue < 1.25


@pytest.mark.parametrize(("models", "size", "level"), [(1, 5, 3), (1, 60, 0), (2, 4, 1), (2, 60, 0), (10, 6, 2.5)])
def test_noise_is_called_a_weakness_for_at_most_one_model_in_twenty(models, size, level):
    random, runs, alarms = np.random.default_rng(1), 200 // models, 0
    for _ in range(runs):
        logit = level + random.normal(0, 0.7, (models, 1, 1)) + random.normal(0, models > 1, (5, 4))
        alarms += len({model for model, _ in found(expit(logit), size, random)})
    assert alarms <= 0.05 * runs * models
