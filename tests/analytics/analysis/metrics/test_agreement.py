import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from assay.domain.intervals import wilson
from assay_analytics.analysis.metrics.agreement import agreement


def two_sides(random, size, classes=2, error=0.2):
    truth = random.integers(classes, size=size)
    return np.where(random.random(size) < error, random.integers(classes, size=size), truth), truth


def width(interval):
    return interval[1] - interval[0]


@pytest.mark.parametrize("seed", range(12))
def test_kappa_is_that_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    one, other = two_sides(random, 20 + 40 * seed, classes=2 + seed % 2, error=random.random())
    result = agreement(one, other, np.arange(len(one)) // 3)
    assert result.kappa == pytest.approx(cohen_kappa_score(one, other))
    assert result.agreement == pytest.approx(np.mean(one == other))


@pytest.mark.parametrize(("count", "size"), [(0, 10), (3, 40), (40, 40)])
def test_the_interval_of_a_share_is_wilsons(count, size):
    assert wilson(count / size, size) == pytest.approx(proportion_confint(count, size, method="wilson"), abs=1e-12)


def test_many_independent_answers_get_the_textbook_interval():
    one, other = two_sides(np.random.default_rng(0), 2000)
    expected = cohens_kappa(np.histogram2d(one, other, bins=2)[0])
    interval = agreement(one, other, np.arange(2000)).kappa_interval
    assert interval == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.003)


def test_repeating_each_answer_does_not_narrow_the_intervals():
    columns = (*two_sides(np.random.default_rng(0), 200), np.arange(200))
    once, repeated = agreement(*columns), agreement(*(np.repeat(column, 10) for column in columns))
    assert repeated.kappa_interval == pytest.approx(once.kappa_interval, abs=0.01)
    assert repeated.agreement_interval == pytest.approx(once.agreement_interval)


def test_perfect_agreement_on_few_answers_leaves_doubt():
    classes = np.arange(10) % 2
    result = agreement(classes, classes, np.arange(10))
    assert (result.kappa, result.kappa_interval[1]) == (1, 1)
    assert width(result.kappa_interval) > 0.3


@pytest.mark.parametrize(("size", "share"), [(0, None), (5, 1)])
def test_kappa_needs_answers_of_two_classes(size, share):
    classes = np.zeros(size, np.int8)
    result = agreement(classes, classes, np.arange(size))
    assert (result.agreement if result.HasField("agreement") else None) == share
    assert not result.HasField("kappa")
    assert result.reason


@pytest.mark.parametrize(("by_item", "by_answer"), [(0.1, 0), (0, 0.1), (0.02, 0.01)])
def test_the_intervals_cover_the_truth_when_errors_come_by_the_item(by_item, by_answer):
    random, item = np.random.default_rng(0), np.repeat(np.arange(80), 6)
    error = by_item + by_answer - 2 * by_item * by_answer
    covered = []
    for _ in range(200):
        right = random.random(len(item)) < random.random(80)[item]
        flipped = (random.random(80) < by_item)[item] ^ (random.random(len(item)) < by_answer)
        result = agreement((right ^ flipped).astype(int), right.astype(int), item)
        truths = ((result.kappa_interval, 1 - 2 * error), (result.agreement_interval, 1 - error))
        covered.append([low <= truth <= high for (low, high), truth in truths])
    assert np.mean(covered, axis=0).min() >= 0.92
