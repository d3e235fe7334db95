import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from assay_analytics.analysis.metrics.paired import Differences, holm, items_needed, p_values_of_all_pairs


def whole(wins, losses, same):
    return np.repeat([1.0, -1.0, 0.0], [wins, losses, same])


def scores(random, chance, repeats):
    return random.binomial(repeats, chance) / repeats


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (1, 0), (6, 0), (7, 7), (3, 12), (40, 21), (5000, 5300)])
def test_scores_of_0_and_1_get_mcnemars_exact_test(wins, losses):
    expected = mcnemar([[50, wins], [losses, 0]], exact=True).pvalue
    assert Differences.of([whole(wins, losses, 50)]).p_values() == pytest.approx([expected])


def test_repeats_get_gaffkes_test_as_drawing_its_weights_gives_it():
    random = np.random.default_rng(0)
    gaps = scores(random, np.full(60, 0.65), 5) - scores(random, np.full(60, 0.6), 5)
    drawn = random.exponential(size=(50_000, 61)) @ np.append(gaps, -1)
    assert 0.005 < np.mean(drawn <= 0) < 0.2
    assert Differences.of([gaps]).p_above(0)[0] == pytest.approx(np.mean(drawn <= 0), rel=0.15)


def test_the_interval_is_clopper_and_pearsons_when_every_item_flips():
    expected = stats.binomtest(30, 50).proportion_ci()
    assert Differences.of([whole(30, 20, 0)]).intervals()[0] == pytest.approx(2 * np.array(expected) - 1)


def test_agreement_on_few_items_leaves_a_wide_interval():
    bound = stats.binomtest(0, 10).proportion_ci().high
    assert Differences.of([np.zeros(10), np.array([np.nan])]).intervals() == pytest.approx(
        np.array([[-bound, bound], [-1, 1]])
    )


def test_the_interval_leaves_out_zero_exactly_when_the_test_rejects():
    gaps = Differences.of([whole(wins, losses, 20) for wins in range(20) for losses in range(20)])
    low, high = gaps.intervals().T
    assert np.array_equal((low > 0) | (high < 0), gaps.p_values() <= 0.05)


@pytest.mark.parametrize("repeats", [1, 3])
def test_all_pairs_at_once_equal_each_pair_alone(repeats):
    random = np.random.default_rng(1)
    table = scores(random, np.linspace(0.3, 0.7, 5)[:, None] * np.ones(80), repeats)
    table[random.random(table.shape) < 0.1] = np.nan
    first, second = np.triu_indices(5, 1)
    alone = Differences.of(list(table[first] - table[second])).p_values()
    assert p_values_of_all_pairs(table)[first, second] == pytest.approx(alone)


def test_holm_agrees_with_statsmodels():
    p_values = np.append(np.random.default_rng(2).random(30) ** 4, [0.01, 0.01, 1.0])
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(
    ("items", "repeats", "ease", "at_least"),
    [
        (30, (1, 1), (2, 2), 0.01),
        (500, (1, 1), (2, 2), 0.03),
        (500, (5, 5), (2, 2), 0.02),
        (200, (1, 10), (2, 2), 0.02),
        (40, (1, 10), (95, 5), 0.0),
    ],
)
def test_equal_models_raise_at_most_5_percent_of_false_alarms(items, repeats, ease, at_least):
    random = np.random.default_rng(3)
    # Each model has its own chance on each item, so its repeats are not independent.
    first, second = (scores(random, random.beta(*ease, (2000, items)), times) for times in repeats)
    rate = np.mean(Differences.of(list(first - second)).p_values() <= 0.05)
    assert at_least <= rate <= 0.05


@pytest.mark.parametrize("repeats", [[1] * 8, [4] * 8, [1, 10] * 4])
def test_eight_equal_models_raise_any_false_alarm_at_most_5_percent_of_the_time(repeats):
    random = np.random.default_rng(4)
    tables = scores(random, random.beta(4, 2, (500, 8, 200)), np.array(repeats)[:, None])
    families = [p_values_of_all_pairs(table)[np.triu_indices(8, 1)] for table in tables]
    assert np.mean([family.min() <= 0.05 for family in families]) > 0.25
    assert np.mean([holm(family).min() <= 0.05 for family in families]) <= 0.05


@pytest.mark.parametrize(("items", "repeats", "at_most"), [(20, 1, 1), (100, 1, 0.97), (400, 1, 0.97), (400, 4, 0.98)])
def test_intervals_cover_the_true_difference(items, repeats, at_most):
    random = np.random.default_rng(5)
    first, second = (scores(random, random.beta(*ease, (2000, items)), repeats) for ease in ((3, 2), (2, 2)))
    low, high = Differences.of(list(first - second)).intervals().T
    assert 0.94 <= np.mean((low <= 0.1) & (high >= 0.1)) <= at_most


@pytest.mark.parametrize(("repeats", "alpha"), [(1, 0.05), (1, 0.005), (4, 0.05)])
def test_the_items_needed_give_the_stated_power(repeats, alpha):
    random = np.random.default_rng(6)

    def gaps(*shape):
        return scores(random, np.full(shape, 0.7), repeats) - scores(random, np.full(shape, 0.6), repeats)

    needed = items_needed(gaps(20_000), 0.1, alpha)
    assert np.mean(Differences.of(list(gaps(1500, needed))).p_values() <= alpha) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("items", [50, 600])
@pytest.mark.parametrize(("old", "new"), [(0.9, 0.87), (0.6, 0.59), (0.99, 0.89)])
def test_a_drop_of_just_the_margin_is_seldom_called_larger(items, old, new):
    gain, loss = new * (1 - old), old * (1 - new)
    counts = np.random.default_rng(7).multinomial(items, [gain, 1 - gain - loss, loss], 40_000)
    drops = Differences(np.tile([-1.0, 0, 1], (len(counts), 1)), counts, counts)
    assert 0 < np.mean(drops.p_above(old - new) <= 0.025) <= 0.025
