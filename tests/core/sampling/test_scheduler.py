from dataclasses import replace

import numpy as np
import pytest

from assay.errors import InputError
from assay.sampling.allocation import spread, towards
from assay.sampling.design import draw_design, history_features
from assay.sampling.estimation import estimate
from assay.sampling.goals import Decision, Goal, Stop, Strategy, reaches
from assay.sampling.plan import Plan
from assay.sampling.replay import paid_for, play
from assay.sampling.scheduler import State, calls_allowed, check_share, next_round
from tests.core.sampling.exams import design_for, exam

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

GOALS = {
    "ranking": Goal(),
    "precision": Goal(precision=0.06),
    "best": Goal(decision=Decision.BEST),
    "worse": Goal(decision=Decision.WORSE, margin=0.01),
    "rele": Goal(strategy=Strategy.RELE),
    "rele precision": Goal(strategy=Strategy.RELE, precision=0.06),
}
each_goal = pytest.mark.parametrize("goal", GOALS.values(), ids=GOALS)


def checked_rounds(design, goal, results, counts, sampled, costs=None):
    allowed = max(calls_allowed(design, goal, sampled.sum()), counts[sampled].sum())
    for _ in range(100):
        plan = Plan(design, goal, counts, sampled)
        after = next_round(design, goal, State(counts, paid_for(plan, results), sampled, costs))
        if isinstance(after, Stop):
            return replace(plan, stop=after)
        assert (after >= counts).all()
        assert (after > counts).any()
        assert (after <= design.sizes).all()
        assert (after[~sampled] == counts[~sampled]).all()
        assert after[sampled].sum() <= allowed
        counts = after
    pytest.fail("The rounds do not end.")


def awkward_results(random):
    models, items = random.choice([1, 2, 3, 7]), random.choice([1, 2, 3, 10, 60, 400])
    matrix = exam(random.normal(size=models), items, random.choice([1, 3, 150]), random.integers(1000))
    scores = matrix.scores
    for model in range(models):
        some = np.where(random.random(items) < 0.3, np.nan, scores[model])
        scores[model] = [scores[model], scores[0], 0, 1, np.nan, some, random.random(items)][random.integers(7)]
    return matrix


@each_goal
def test_rounds_only_add_keep_to_the_share_and_end(goal):
    played = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        matrix, goal = awkward_results(random), replace(goal, share=random.choice([0.05, 0.3, 0.9, 0.999, 1]))
        design, sampled = design_for(matrix, goal, seed), random.random(len(matrix.models)) < 0.8
        try:
            check_share(design, goal, sampled.sum())
        except InputError:
            continue
        counts = np.where(sampled[:, None], 0, design.sizes)
        costs = random.choice([0, np.nan, 1e-6, 5], counts.shape)
        plan = checked_rounds(design, goal, matrix.scores, counts, sampled, costs)
        paid = paid_for(plan, matrix.scores)
        estimates = estimate(design, plan.counts, paid)
        known = ~np.isnan(estimates.means)
        assert known.tolist() == [not np.isnan(own).all() for own in paid]
        assert np.isfinite(estimates.intervals()[known]).all()
        assert all((own > 0).all() and own.sum() == pytest.approx(design.size) for own in estimates.weights)
        if plan.stop == Stop.SHARE:
            left = calls_allowed(design, goal, sampled.sum()) - plan.counts[sampled].sum()
            assert left < (sampled.sum() if goal == Goal(goal.share) else 1)
        if plan.stop == Stop.PRECISION:
            assert (reaches(estimates)[known] <= goal.precision).all()
        played += 1
    assert played > 30


@each_goal
def test_answers_that_were_not_paid_for_change_nothing(goal):
    matrix, goal = exam([-1, 0, 0.2, 1.5], 1500), replace(goal, share=0.3)
    design = design_for(matrix, goal)
    plan = play(design, goal, matrix.scores)
    flipped = 1 - matrix.scores
    for model in range(4):
        flipped[model, plan.items_of(model)] = matrix.scores[model, plan.items_of(model)]
    again = play(design, goal, flipped)
    assert (again.counts.tolist(), again.rounds, again.stop) == (plan.counts.tolist(), plan.rounds, plan.stop)


@each_goal
def test_a_run_takes_a_later_model_and_extends_to_the_exact_scores(goal):
    matrix, goal = exam([-1, 0, 1], 800), replace(goal, share=0.2)
    design, everyone = design_for(matrix, goal), np.ones(3, bool)
    counts = np.vstack([play(design, goal, matrix.scores[:2]).counts, 0 * design.sizes])
    plan = checked_rounds(design, goal, matrix.scores, counts, everyone)
    assert plan.counts[2].sum() >= 40

    full = checked_rounds(design, Goal(strategy=goal.strategy), matrix.scores, plan.counts, everyone)
    estimates = estimate(design, full.counts, paid_for(full, matrix.scores))
    assert full.stop == Stop.FULL
    assert estimates.intervals() == pytest.approx(np.column_stack([matrix.means] * 2))


def test_a_model_that_may_not_be_asked_does_not_hold_back_a_decision():
    matrix, goal = exam([0, 0], 600), GOALS["best"]
    matrix.scores[1] = matrix.scores[0]
    design = design_for(matrix, goal)
    plan = checked_rounds(design, goal, matrix.scores, design.counts_of(np.array([50, 0])), np.array([False, True]))
    assert (plan.counts.sum(axis=1).tolist(), plan.stop) == ([50, 600], Stop.FULL)


@pytest.mark.parametrize(("share", "each"), [(0.0021, 8), (0.1, 400), (0.10015, 400), (0.9999, 3999)])
def test_a_ranking_asks_every_model_the_same_items(share, each):
    matrix, goal = exam([-3, 0, 0.05, 3], 4000), Goal(share)
    plan = play(design_for(matrix, goal), goal, matrix.scores)
    assert [plan.items_of(model).tolist() for model in range(4)] == [plan.design.item[:each].tolist()] * 4


@pytest.mark.parametrize(
    ("stored", "after"),
    [
        ([100, 300, 250, 120], [400] * 4),
        ([100, 700, 450, 100], [225, 700, 450, 225]),
        ([100, 699, 450, 100], [225, 699, 450, 225]),
        ([100, 800, 600, 100], [100, 800, 600, 100]),
    ],
)
def test_a_ranking_levels_an_uneven_sample_as_far_as_its_share_allows(stored, after):
    matrix, goal = exam([-3, 0, 0.05, 3], 4000), Goal(0.1)
    design = design_for(matrix, goal)
    plan = checked_rounds(design, goal, matrix.scores, design.counts_of(np.array(stored)), np.ones(4, bool))
    assert (plan.counts.sum(axis=1).tolist(), plan.stop) == (after, Stop.SHARE)


def test_rele_asks_less_where_calls_cost_more():
    matrix, goal = exam([0, 0], 4000), Goal(0.1, Strategy.RELE)
    costs = np.array([[1.0] * 4, [4.0] * 4])
    cheap, dear = play(design_for(matrix, goal), goal, matrix.scores, costs=costs).counts.sum(axis=1)
    assert cheap / dear == pytest.approx(2, rel=0.15)


def test_a_share_too_small_is_refused_with_the_least_that_will_do():
    matrix = exam([0, 1], 300)
    with pytest.raises(InputError, match=r"Give at least 0\.0067"):
        play(design_for(matrix, Goal()), Goal(0.005), matrix.scores)
    assert play(design_for(matrix, Goal()), Goal(0.0067), matrix.scores).counts.sum() == 4


def test_the_order_is_the_same_for_any_file_order_and_mixes_strata_evenly():
    matrix, shuffle = exam([0], 500, 7), np.random.default_rng(1).permutation(500)
    design = draw_design(matrix.content, matrix.stratum, 3)
    shuffled = draw_design(matrix.content[shuffle], 10 - matrix.stratum[shuffle], 3)
    assert shuffle[shuffled.item].tolist() == design.item.tolist()
    assert draw_design(matrix.content, matrix.stratum, 4).item.tolist() != design.item.tolist()
    lengths = np.arange(501)
    assert np.abs(design.counts_of(lengths) - np.outer(lengths, design.sizes) / 500).max() < 2


def test_the_order_of_a_seed_never_changes():
    design = draw_design(np.array([1, 2, 3, 4, 5, 6, 7, 7, 2**63], np.uint64), np.arange(9) % 2, 42)
    assert design.item.tolist() == [2, 3, 4, 6, 7, 0, 5, 8, 1]


def test_every_item_is_as_likely_to_be_asked():
    content, stratum = np.arange(20, dtype=np.uint64), np.array([0] * 16 + [1] * 3 + [2])
    asked = np.concatenate([draw_design(content, stratum, seed).item[:5] for seed in range(1500)])
    assert np.bincount(asked) / 1500 == pytest.approx(0.25, abs=0.045)


def test_history_does_without_models_that_have_no_scores():
    results = np.array([[1, 0, np.nan, 1], [np.nan] * 4], np.float32)
    assert history_features(results).tolist() == history_features(results[:1]).tolist()
    assert history_features(results[1:]).shape == history_features(results[:0]).shape == (4, 0)


def test_calls_are_shared_out_exactly_and_within_bounds():
    for seed in range(300):
        random = np.random.default_rng(seed)
        floors = random.integers(50, size=random.integers(1, 30))
        ceilings = floors + random.choice([0, 1, 10_000], len(floors))
        total = int(random.integers(floors.sum(), ceilings.sum() + 1))
        targets = spread(10 ** random.uniform(-6, 4, len(floors)), floors, ceilings, total)
        counts = towards(floors, targets, total - floors.sum())
        assert (counts.sum(), (floors <= counts).all(), (counts <= ceilings).all()) == (total, True, True)


@pytest.mark.parametrize(
    ("goal", "named", "stop"),
    [
        ("worse", True, Stop.OPEN),
        ("worse", False, Stop.OPEN),
        ("best", True, Stop.OPEN),
        ("best", False, Stop.DECISION),
    ],
)
def test_a_model_with_nothing_settled_leaves_open_a_decision_that_is_about_it(goal, named, stop):
    matrix, goal = exam([0, 3, -3], 600), GOALS[goal]
    matrix.scores[0] = np.nan
    design = design_for(matrix, goal)
    counts = design.counts_of(np.array([50, 0, 0]))
    assert checked_rounds(design, goal, matrix.scores, counts, np.array([named, True, True])).stop == stop


def test_a_rival_that_may_not_be_asked_leaves_the_decision_open():
    matrix, goal = exam([0, 0, -4], 600), GOALS["best"]
    matrix.scores[1] = matrix.scores[0]
    design = design_for(matrix, goal)
    counts = design.counts_of(np.array([50, 50, 0]))
    assert checked_rounds(design, goal, matrix.scores, counts, np.array([False, False, True])).stop == Stop.OPEN
