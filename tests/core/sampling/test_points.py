"""Estimates of a score in which items weigh by their points, and answers have partial credit."""

from dataclasses import replace

import numpy as np
import pytest

from assay.sampling.design import draw_design, history_features, relative
from assay.sampling.estimation import estimate
from assay.sampling.goals import Decision, Goal, Strategy
from assay.sampling.replay import paid_for, play
from assay.sampling.trials import adaptive
from tests.core.sampling.exams import exam

ITEMS = 600
SPREADS = {
    "marks": lambda random: random.choice([1.0, 2, 5, 10], ITEMS),
    "a few heavy": lambda random: np.where(np.arange(ITEMS) < 4, 150.0, 1),
    "long tail": lambda random: random.lognormal(0, 1.5, ITEMS),
}


def marked(spread):
    """Heavy items are harder, so that a mean that ignores points is far off."""
    random, matrix = np.random.default_rng(1), exam([1.0, 0.5], ITEMS)
    points = SPREADS[spread](random)
    credit = np.maximum(matrix.scores, random.choice([0, 0.3, 0.6], matrix.scores.shape))
    return replace(matrix, scores=credit * np.where(points > 4, random.random(ITEMS), 1), points=points)


def errors_and_coverage(matrix, goal, seeds, drawn_by):
    errors, covered, default = [], [], goal.strategy == Strategy.DEFAULT
    for seed in range(seeds):
        design = draw_design(
            matrix.content, matrix.stratum, seed, matrix.history, proportional=default, points=drawn_by
        )
        design = replace(design, points=relative(matrix.points[design.item]))
        plan = play(design, goal, matrix.scores)
        estimates = estimate(design, plan.counts, paid_for(plan, matrix.scores))
        low, high = estimates.intervals()[0]
        errors.append(estimates.means[0] - matrix.means[0])
        covered.append(low <= matrix.means[0] <= high)
    return np.array(errors), np.mean(covered)


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("goal", [Goal(0.1), Goal(0.25, Strategy.RELE)], ids=["default", "rele"])
def test_the_estimate_is_unbiased_and_its_interval_covers(spread, goal):
    matrix = marked(spread)
    errors, coverage = errors_and_coverage(matrix, goal, 150, matrix.points)
    assert matrix.scores[0].mean() - matrix.means[0] > 0.08
    assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(len(errors))
    assert coverage >= 0.92


def test_history_narrows_the_estimate_and_does_not_move_it():
    matrix = marked("a few heavy")
    earlier = matrix.scores + np.random.default_rng(2).normal(0, 0.1, matrix.scores.shape)
    informed = replace(matrix, history=history_features(earlier.astype(np.float32)))
    (plain, _), (errors, coverage) = (errors_and_coverage(m, Goal(0.1), 100, m.points) for m in (matrix, informed))
    assert errors.std() < 0.8 * plain.std()
    assert abs(errors.mean()) < 3 * errors.std() / 10
    assert coverage >= 0.92


def test_intervals_allow_for_items_that_became_heavy_after_the_draw():
    assert errors_and_coverage(marked("a few heavy"), Goal(0.1), 100, None)[1] >= 0.95


def test_a_decision_goes_by_points():
    matrix = exam([1.0, 0.0], ITEMS)
    matrix.scores[:, :4] = [[0], [1]]
    matrix = replace(matrix, points=SPREADS["a few heavy"](None))
    trial = adaptive(matrix, Goal(decision=Decision.BEST), 0)
    assert matrix.means.argmax() == 1
    assert (trial.best_right, trial.goal_met, trial.items) == (1, 1, 100)
