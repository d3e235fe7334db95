from dataclasses import replace

import numpy as np
import pytest

from assay.sampling import trials
from assay.sampling.design import history_features
from assay.sampling.estimation import estimate
from assay.sampling.goals import Decision, Goal, Strategy
from assay.sampling.replay import paid_for, play
from assay.sampling.replay_summary import mean_of, summarised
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


def errors_and_coverage(matrix, goal, seeds):
    errors, covered = [], []
    for seed in range(seeds):
        design = design_for(matrix, goal, seed)
        plan = play(design, goal, matrix.scores)
        estimates = estimate(design, plan.counts, paid_for(plan, matrix.scores))
        low, high = estimates.intervals().T
        errors.append(estimates.means - matrix.means)
        covered.append((low <= matrix.means) & (high >= matrix.means))
    return np.array(errors), np.mean(covered)


@pytest.mark.parametrize("history", [False, True])
def test_a_ranking_does_not_lean_and_its_intervals_cover(history):
    earlier = history_features(exam(np.linspace(-1, 1, 15), 1500, strata=10).scores.astype(np.float32))
    errors, coverage = errors_and_coverage(replace(MATRIX, history=earlier if history else None), Goal(0.15), 1200)
    assert np.abs(errors.mean(axis=0)).max() < 0.002
    assert 0.93 <= coverage < 0.995


def test_a_ranking_is_no_worse_than_a_shared_uniform_sample():
    matrix, goal, seeds = exam(np.linspace(-1, 1, 10), 1000), Goal(0.06), range(400)
    ours = [trials.adaptive(matrix, goal, seed) for seed in seeds]
    theirs = [trials.uniform(matrix, goal, seed, 600, shared=True) for seed in seeds]
    for figure, sign in (("spearman", 1), ("best_right", 1), ("squared_error", -1)):
        lead = mean_of([sign * (getattr(a, figure) - getattr(b, figure)) for a, b in zip(ours, theirs, strict=True)])
        # A stratum is as hard for every model here, so strata narrow the scores, and ranks can only tie.
        assert lead.value > (0 if figure == "squared_error" else -3 * lead.standard_error), figure


def test_rele_shifts_scores_by_under_half_their_error_and_intervals_cover_them():
    errors, coverage = errors_and_coverage(MATRIX, Goal(0.12, Strategy.RELE), 120)
    assert (np.abs(errors.mean(axis=0)) < 0.5 * errors.std(axis=0)).all()
    assert 0.93 <= coverage < 0.995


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
