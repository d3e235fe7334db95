"""Comparisons, gates, leaderboards and profiles of runs with points and partial credit."""

import numpy as np
import pytest

from assay.errors import ConflictError
from assay.sampling.goals import Goal
from assay.v1 import comparisons_pb2 as pb
from assay.v1.profiles_pb2 import GetPortfolioRequest
from assay_analytics.analysis.comparing.comparison import build_comparison
from assay_analytics.analysis.comparing.gate import build_gate
from assay_analytics.analysis.comparing.leaderboard import build_leaderboard
from assay_analytics.analysis.comparing.pairing import Pairing
from assay_analytics.analysis.item_health.review import review_items
from assay_analytics.analysis.metrics.paired import Differences, Weights
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_analytics.analysis.profiles.profile import build_profile
from assay_analytics.analysis.report.sampling_summary import sampling_report
from assay_analytics.analysis.tallies import scores_by_model
from tests.analytics.analysis.comparing.sides import side
from tests.analytics.analysis.report.frames import Answer
from tests.analytics.analysis.sampled.frames import sampled

POINTS = [1] * 60 + [9] * 40
# The one gets more items right, and the other more points.
MANY, DEEP = [1] * 60 + [0.25] * 40, [0] * 60 + [1] * 40


def run(name="new", points=POINTS, **models):
    """A score of None is undecided."""
    answers = [
        Answer(model, f"q{n}", {1: "correct", None: "undecided"}.get(score, "incorrect"), score=score or 0, points=own)
        for model, scores in models.items()
        for n, (score, own) in enumerate(zip(scores, points, strict=True))
    ]
    return side(answers, name)


def compare(one, other=None, **request):
    return build_comparison(Pairing(one, other or one), pb.GetComparisonRequest(**request), slice(None))


def gate(one, baseline=None, **request):
    built = build_gate(one, baseline, pb.GetGateRequest(baseline=baseline.name if baseline else "", **request))
    return {(check.kind, check.scope): check for check in built.checks}


def test_a_comparison_tests_scores_and_keeps_accuracies():
    both = run(many=MANY, deep=DEEP)
    [pair], [named] = compare(both).pairs, compare(both, pairs=[{"model": "deep", "other_model": "many"}]).pairs
    assert (pair.model, pair.result, pair.test, pair.wins, pair.losses) == ("deep", "better", "gaffke", 40, 60)
    assert (pair.score, pair.other_score, pair.difference) == pytest.approx((360 / 420, 150 / 420, 0.5))
    assert (pair.accuracy, pair.other_accuracy) == (0.4, 0.6)
    assert np.log(pair.p_value) == pytest.approx(np.log(named.p_value))


def test_points_that_are_all_alike_change_nothing():
    models = {"a": [1] * 70 + [0] * 30, "b": [0] * 40 + [1] * 60}
    assert compare(run(points=[2.5] * 100, **models)) == compare(run(points=[1] * 100, **models))


@pytest.mark.parametrize("heavy", [1, 30])
def test_equal_models_seldom_differ_however_uneven_the_points(heavy):
    random, points = np.random.default_rng(0), np.where(np.arange(80) < 3, heavy, 1.0)
    # Both have a mean of 0.8, and one of them a long tail.
    gaps = (random.random((400, 80)) < 0.8) - random.uniform(0.7, 0.9, (400, 80))
    differences = Differences.weighted(((own, Weights(points, heavy)) for own in gaps), 1)
    assert (differences.p_values() <= 0.05).mean() <= 0.05


def test_one_heavy_unsettled_answer_makes_a_comparison_provisional():
    both = run(points=[50] + [1] * 99, a=[None] + [1] * 99, b=[0] + [1] * 99)
    assert compare(both).pairs[0].result == "provisional"


def test_runs_with_other_points_are_not_compared_in_silence():
    new, old = run(m=DEEP), run("old", [1] * 100, m=DEEP)
    cause = '"q60" has 9 in "new" and 1 in "old"'
    assert any(cause in note for note in compare(new, old).notes)
    for refused in (lambda: gate(new, old), lambda: build_leaderboard([new, old])):
        with pytest.raises(ConflictError, match=cause):
            refused()
    assert not compare(new, run("old", [2 * own for own in POINTS], m=DEEP)).notes


def test_a_gate_holds_scores_and_accuracies_to_their_own_thresholds():
    checks = gate(run(m=MANY), min_score=0.5, min_accuracy=0.5, min_theme={"*": 0.35})
    assert checks["score", ""].message == "35.7% is under 50%: 150 of 420 points are earned."
    assert checks["accuracy", ""].message == "60.0% meets 50%: 60 of 100 answers are correct."
    assert checks["score", "theme t"].passed
    assert gate(run(m=[0.1] * 100), min_model={"m": 0.1})["score", ""].passed


def test_a_gate_sees_a_drop_in_score_and_the_loss_of_a_heavy_item():
    assert not gate(run(m=MANY), run("old", m=DEEP))["regression", ""].passed
    without, baseline = run(points=[1] * 99, m=[1] * 99), run("old", [1] * 99 + [99], m=[1] * 100)
    lost = gate(without, baseline)["coverage", "baseline"]
    assert (lost.passed, lost.value) == (False, 0.5)


def test_leaderboards_profiles_and_portfolios_rank_by_score():
    board = build_leaderboard([run(many=MANY), run("old", deep=DEEP)])
    assert [(entry.name, entry.rank_range[:]) for entry in board.entries] == [("deep", [1, 1]), ("many", [2, 2])]
    frame = run(many=MANY, deep=DEEP).frame
    best = build_profile(frame).models[0]
    assert (best.model, best.overall.score, best.overall.HasField("accuracy")) == ("deep", 360 / 420, False)
    portfolio = build_portfolio(frame, {}, GetPortfolioRequest())
    assert (portfolio.best.model, portfolio.best.lead.real, portfolio.models[0].rank_range) == ("deep", True, [1, 1])
    assert np.mean(portfolio.best.lead.interval) == pytest.approx(0.5, abs=0.05)


def test_an_items_difficulty_counts_partial_credit():
    assert review_items(run(many=MANY, deep=DEEP).frame).statistics.difficulty[[0, 99]].tolist() == [0.5, 0.375]


def test_a_sampled_report_and_its_summary_give_one_estimate():
    frame = sampled(run(points=[200, *POINTS[1:]], many=MANY, deep=DEEP).frame, Goal(0.4))
    summary = sampling_report(frame, frame.models, {}, 0)
    assert [own.full_run_score for own in summary.models] == pytest.approx(scores_by_model(frame).accuracy)
    assert [own.full_run_score for own in summary.models] == pytest.approx([349 / 619, 360 / 619], abs=0.03)
    assert not summary.models[0].HasField("full_run_accuracy")


def test_a_heavy_item_does_not_hide_a_regression_on_the_rest():
    def check(new, old, **request):
        points = [50] + [1] * 100
        return gate(run(points=points, m=new), run("old", points, m=old), **request)["regression", ""]

    worse = [1] + [0] * 30 + [1] * 70
    dropped = check(worse, [1] * 101)
    assert (dropped.passed, dropped.value) == (False, pytest.approx(-0.2))
    assert "30 are worse and 0 better" in dropped.message
    assert check(worse, [1] * 101, margin=0.25).passed
    assert check(worse, [0] + [1] * 100).passed
    assert check([1] * 98 + [0] * 3, [1] * 101).passed
