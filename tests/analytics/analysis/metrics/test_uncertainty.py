"""Intervals against statsmodels, and how often they hold the truth in seeded simulations."""

import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from assay_analytics.analysis.frame import PENDING
from assay_analytics.analysis.metrics import ranks
from assay_analytics.analysis.metrics.accuracy import accuracy_sums, pooled_intervals
from assay_analytics.analysis.metrics.calibration import calibration
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.metrics.decoupling import decoupling, decoupling_intervals
from assay_analytics.analysis.metrics.marks import mean_marks
from assay_analytics.analysis.metrics.means import item_sums, mean_intervals, variances
from assay_analytics.analysis.metrics.short_answer import short_answer_sums

TRIALS = 2000
NOT_ATTEMPTED = 2


@pytest.fixture
def random():
    return np.random.default_rng(0)


def outcomes(right):
    return np.where(np.ravel(right), CORRECT, INCORRECT)


def accuracy_intervals(*answers):
    return pooled_intervals(accuracy_sums(*answers))


def layout(cells, items, repeats=1):
    """The cell and the item of each answer, when every cell has the same items."""
    return np.repeat(np.arange(cells), items * repeats), np.tile(np.repeat(np.arange(items), repeats), cells)


def held(bounds, truth):
    bounds = np.asarray(bounds)
    return ((bounds[..., 0] <= truth) & (truth <= bounds[..., 1])).mean(axis=0)


def every_count(items):
    right = np.arange(items) < np.arange(items + 1)[:, None]
    return accuracy_intervals(*layout(items + 1, items), outcomes(right), items + 1)


def rank_ranges(model, item, outcome, models):
    present = np.bincount(model, minlength=models) > 0
    return ranks.rank_ranges_of(*ranks.rank_evidence(model, item, outcome, models), present=present)


def test_without_repeats_the_interval_is_agresti_and_coulls():
    expected = proportion_confint(np.arange(21), 20, method="agresti_coull")
    np.testing.assert_allclose(every_count(20), np.transpose(expected), atol=1e-12)


@pytest.mark.parametrize("items", [30, 50, 100, 300])
def test_exact_coverage_is_at_least_93_percent_at_every_accuracy(items):
    (low, high), truth = every_count(items).T, np.linspace(0.001, 0.999, 999)[:, None]
    coverage = (binom.pmf(np.arange(items + 1), items, truth) * ((low <= truth) & (truth <= high))).sum(axis=1)
    assert coverage.min() >= 0.93
    assert items < 100 or coverage[300:700].max() <= 0.97


def test_the_variance_is_statsmodels_clustered_one_in_any_order(random):
    item, value, weight = random.integers(0, 15, 60), random.random(60), random.random(60)
    fit = WLS(value, np.ones(60), weight).fit(cov_type="cluster", cov_kwds={"groups": item, "use_correction": False})
    assert variances(item_sums(np.zeros(60, int), item, value, 1, weight)) == pytest.approx(fit.bse**2)


@pytest.mark.parametrize("correlation", [0.01, 0.3, 0.9])
@pytest.mark.parametrize(("items", "truth"), [(10, 0.5), (30, 0.9), (100, 0.5)])
def test_repeats_keep_the_coverage_however_alike_they_are(random, items, truth, correlation):
    spread = 1 / correlation - 1
    right = random.random((TRIALS, items, 5)) < random.beta(truth * spread, (1 - truth) * spread, (TRIALS, items, 1))
    coverage = held(accuracy_intervals(*layout(TRIALS, items, 5), outcomes(right), TRIALS), truth)
    assert 0.93 <= coverage <= (0.97 if items >= 100 else 1)


def test_identical_repeats_add_nothing():
    right = np.arange(20) < 13
    repeated = accuracy_intervals(*layout(1, 20, 7), outcomes(np.repeat(right, 7)), 1)
    np.testing.assert_allclose(repeated[0], every_count(20)[13])


def test_unsettled_answers_count_against_each_bound_and_an_empty_cell_has_none():
    bounds = accuracy_intervals(*layout(1, 20), np.repeat([CORRECT, INCORRECT, PENDING], [10, 6, 4]), 2)
    np.testing.assert_allclose(bounds, [[every_count(20)[10, 0], every_count(20)[14, 1]], [np.nan, np.nan]])


@pytest.mark.parametrize(("items", "repeats"), [(30, 1), (30, 3), (100, 1)])
def test_short_answer_scores_and_marks_keep_their_coverage(random, items, repeats):
    outcome = random.choice([CORRECT, INCORRECT, NOT_ATTEMPTED], TRIALS * items, p=[0.638, 0.24, 0.122])
    process = np.where(outcome == CORRECT, 3, 0) + random.integers(0, 3, len(outcome))
    answers = *layout(TRIALS, items, repeats), np.repeat(outcome, repeats)
    short = mean_intervals(short_answer_sums(*answers, TRIALS))
    assert held(short, [1.276 / 1.878, 0.638, 0.24, 0.122, 0.638 / 0.878]).min() >= 0.93
    marks = mean_marks(*answers, np.repeat(process, repeats), TRIALS)
    assert held(marks.intervals, [2.914, 3.19, 3.052]).min() >= 0.93


@pytest.mark.parametrize(("excess", "repeats"), [(0, 1), (0.15, 1), (0.15, 3)])
def test_calibration_figures_keep_their_coverage(random, excess, repeats):
    levels = np.array([0.35, 0.55, 0.75, 0.95])
    chance = levels - excess
    pairs = np.outer(chance, 1 - chance)
    area = (np.tril(pairs, -1).sum() + np.trace(pairs) / 2) / pairs.sum()
    truth = [excess, np.mean(excess**2 + chance * (1 - chance)), excess, area]
    bounds = []
    for level in random.integers(0, 4, (600, 150)):
        columns = outcomes(random.random(150) < chance[level]), levels[level], np.arange(150)
        own = calibration(*(np.repeat(column, repeats) for column in columns))
        bounds.append([own.ece_interval, own.brier_interval, own.overconfidence_interval, own.auroc_interval])
    assert held(bounds, truth).min() >= 0.93


@pytest.mark.parametrize("subjective", [[0.7, 0.3, 0.62, 0.66, 0.6], [0.64, 0.6, 0.56, 0.624, 0.576]])
def test_the_bootstrap_keeps_its_coverage_in_step_and_out_of_it(random, subjective):
    scores = np.array([[0.8, 0.75, 0.7, 0.78, 0.72], subjective])
    truth, bounds = decoupling(*scores), []
    for _ in range(400):
        sums = [
            item_sums(*layout(5, items), (random.random((5, items)) < score[:, None]).ravel(), 5)
            for score, items in zip(scores, (120, 40), strict=True)
        ]
        diff, distance = decoupling_intervals(*sums)
        bounds.append([*diff, distance])
    assert held(bounds, [*truth.diff, truth.distance]).min() >= 0.93
    np.testing.assert_equal(decoupling_intervals(*sums), (diff, distance))


def test_the_bootstrap_keeps_its_coverage_over_many_small_themes(random):
    objective = random.uniform(0.5, 0.9, 60)
    truth, diffs, distances = decoupling(objective, 0.8 * objective), [], []
    for _ in range(200):
        sums = [
            item_sums(*layout(60, items), (random.random((60, items)) < score[:, None]).ravel(), 60)
            for score, items in ((objective, 30), (0.8 * objective, 10))
        ]
        diff, distance = decoupling_intervals(*sums)
        diffs.append(diff)
        distances.append(distance)
    assert min(*held(diffs, truth.diff), held(distances, truth.distance)) >= 0.93


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (6, 0), (15, 5), (14, 5), (30, 20), (0, 0)])
def test_two_models_part_when_mcnemars_test_says_so(wins, losses):
    right = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [wins, losses, 100, 100], axis=1)
    apart = wins > 0 and mcnemar([[100, wins], [losses, 100]], exact=False).pvalue < 0.05
    ranges = rank_ranges(*layout(*right.shape), outcomes(right), 2)
    assert ranges.tolist() == ([[1, 1], [2, 2]] if apart else [[1, 2], [1, 2]])


@pytest.mark.parametrize("gap", [0, 0.02])
def test_each_rank_range_holds_the_true_rank(random, gap):
    skill, bounds = 0.6 - gap * np.arange(8), []
    for _ in range(400):
        chance = skill[:, None, None] + random.uniform(-0.2, 0.2, (100, 1)) + random.uniform(-0.2, 0.2, (8, 100, 1))
        bounds.append(rank_ranges(*layout(8, 100, 2), outcomes(random.random((8, 100, 2)) < chance), 8))
    # Among equals, any place could be the true one, so the whole span must be held.
    for truth in (np.arange(1, 9),) if gap else (1, 8):
        assert held(bounds, truth).min() >= 0.95


def test_unsettled_answers_widen_rank_ranges_and_a_model_without_answers_takes_no_place():
    outcome = np.repeat([CORRECT, INCORRECT, INCORRECT, PENDING], [40, 40, 2, 38])
    np.testing.assert_equal(rank_ranges(*layout(3, 40), outcome, 4), [[1, 2], [2, 3], [1, 3], [np.nan] * 2])


def test_rank_ranges_are_the_same_in_blocks_of_items(random, monkeypatch):
    model, item = random.integers(0, 6, 3000), random.integers(0, 400, 3000)
    outcome = outcomes(random.random(3000) < 0.3 + 0.06 * model)
    whole = rank_ranges(model, item, outcome, 6)
    monkeypatch.setattr(ranks, "_CELLS_AT_ONCE", 100)
    np.testing.assert_equal(rank_ranges(model, item, outcome, 6), whole)
    assert whole[5, 1] < whole[0, 0]
