from dataclasses import replace

import numpy as np
import pytest

from assay.sampling import trials
from assay.sampling.comparison import summarised
from assay.sampling.estimation import estimate
from assay.sampling.goals import Decision, Goal, Strategy
from assay.sampling.replay import paid_for, play
from tests.core.sampling.exams import design_for, exam

MATRIX = exam([-2.5, -1, 0, 0.1, 1, 1.8], 1500, strata=10)


def replayed(matrix, goal, seeds=60):
    return summarised("", goal.share, [trials.adaptive(matrix, goal, seed) for seed in range(seeds)])


@pytest.mark.parametrize("strategy", Strategy)
def test_estimates_from_samples_of_fixed_sizes_are_unbiased(strategy):
    errors, goal = [], Goal(strategy=strategy)
    for seed in range(200):
        design = design_for(MATRIX, goal, seed)
        counts = design.counts_of(np.array([100, 200, 400, 400, 200, 100]))
        if strategy == Strategy.RELE:
            counts[:, ::2] *= 3
        scores = [own[design.item[design.positions(row)]] for own, row in zip(MATRIX.scores, counts, strict=True)]
        errors.append(estimate(design, counts, scores).means - MATRIX.means)
    assert (np.abs(np.mean(errors, axis=0)) < 3 * np.std(errors, axis=0) / np.sqrt(200)).all()


@pytest.mark.parametrize("strategy", Strategy)
def test_adapting_shifts_scores_by_under_half_their_error_and_intervals_cover_them(strategy):
    goal, errors, covered = Goal(0.12, strategy), [], []
    for seed in range(120):
        design = design_for(MATRIX, goal, seed)
        plan = play(design, goal, MATRIX.scores)
        estimates = estimate(design, plan.counts, paid_for(plan, MATRIX.scores))
        low, high = estimates.intervals().T
        errors.append(estimates.means - MATRIX.means)
        covered.append((low <= MATRIX.means) & (high >= MATRIX.means))
    # A model that happens to look far from the others is asked less, and so keeps some of its luck.
    assert (np.abs(np.mean(errors, axis=0)) < 0.5 * np.std(errors, axis=0)).all()
    assert 0.93 <= np.mean(covered) < 0.995


@pytest.mark.parametrize("strategy", Strategy)
def test_a_precision_holds_its_reach_and_coverage(strategy):
    row = replayed(MATRIX, Goal(strategy=strategy, precision=0.05))
    assert 0.045 < row.reach <= 0.05
    assert row.coverage.value >= 0.93


def test_decisions_are_right_and_stop_early():
    best = replayed(MATRIX, Goal(decision=Decision.BEST))
    worse = replayed(MATRIX, Goal(decision=Decision.WORSE, baseline=4, margin=0.01))
    assert min(best.best_right.value, worse.worse_right.value, best.coverage.value, worse.coverage.value) >= 0.95
    assert max(best.calls, worse.calls) < 0.25 * MATRIX.scores.size


def test_history_narrows_the_error_of_a_new_model():
    new = exam(np.linspace(-1, 1, 20), 1500).as_new("m9")
    informed, alone = (replayed(matrix, Goal(0.1), 150) for matrix in (new, replace(new, history=None)))
    assert informed.score_error.value < 0.92 * alone.score_error.value


def test_uniform_baselines_have_the_error_that_theory_gives():
    expected = np.sqrt(np.mean(MATRIX.means * (1 - MATRIX.means)) * (1 / 300 - 1 / 1500))
    for shared in (False, True):
        row = summarised("", 0.2, [trials.uniform(MATRIX, Goal(), seed, 1800, shared=shared) for seed in range(200)])
        assert (row.calls, row.score_error.value) == (1800, pytest.approx(expected, rel=0.08))


def test_spearman_gives_tied_models_their_mean_rank():
    assert trials.spearman(np.array([0.1, 0.2, 0.2, 0.9]), np.array([0.1, 0.2, 0.3, 0.4])) == pytest.approx(0.9**0.5)
    assert trials.spearman(np.array([0.9, 0.5, 0.1]), np.array([0.1, 0.2, 0.3])) == -1
    assert np.isnan(trials.spearman(np.array([0.1, 0.2]), np.array([0.5, 0.5])))
