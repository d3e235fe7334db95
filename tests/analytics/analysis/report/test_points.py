import numpy as np
import pytest

from assay.reporting.tables import scores
from assay_analytics.analysis.metrics.accuracy import pooled_intervals, score_sums
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.unfinished import narrowed
from tests.analytics.analysis.report.frames import Answer, answers, frame_of


def test_the_score_weighs_points_and_partial_credit_and_sets_the_order():
    def of(model, light, heavy, score):
        rows = [Answer(model, f"q{n}", light) for n in range(3)]
        return [*rows, Answer(model, "essay", heavy, "u", points=7, score=score)]

    report = build_report(frame_of(of("many", "correct", "incorrect", 0.2) + of("heavy", "incorrect", "correct", 1)))
    assert [(m.model, m.rank, m.accuracy) for m in report.models] == [("heavy", 1, 0.25), ("many", 2, 0.75)]
    assert [m.score for m in report.models] == pytest.approx([0.7, 0.44])
    assert (report.models[1].by_theme["u"].score, report.models[1].by_theme["u"].accuracy) == pytest.approx((0.2, 0))
    table = scores.leaderboard(report)
    row = dict(zip(table.heads, map(str, table.rows[0]), strict=True))
    assert (row["Score"], row["Accuracy"]) == ("70.0%", "25.0%")


def test_equal_points_change_nothing():
    rows = answers(correct=7, incorrect=22, undecided=1)
    plain, equal = (build_report(frame_of([row._replace(points=each) for row in rows])) for each in (1, 0.3))
    assert (plain.models[0].score, plain.models[0].score_interval) == (7 / 29, plain.models[0].interval)
    assert scores.leaderboard(equal).rows == scores.leaderboard(plain).rows
    assert scores.leaderboard(equal).title == "Accuracy"


def test_one_heavy_unsettled_item_makes_the_score_provisional():
    report = build_report(frame_of([*answers(correct=99), Answer("m", "essay", "judge_failed", points=99)]))
    [model] = report.models
    assert (model.provisional, model.coverage, model.score_coverage, model.score_range) == (True, 0.99, 0.5, [0.5, 1])
    assert "95% of its points" in scores.range_note(report.models)


@pytest.mark.parametrize(("points", "unfair"), [(3, []), (100, ["m"])])
def test_an_unfinished_run_has_no_estimate_before_it_reaches_a_heavy_item(points, unfair):
    frame = frame_of([*answers(correct=50, pending=49), Answer("m", "essay", "pending", points=points)])
    assert narrowed(frame, range(100), [True]).unfinished.unfair == unfair


@pytest.mark.parametrize("items", [20, 200])
@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize(("light", "heavy"), [(0.5, 0.5), (0.9, 0.4), (0.97, 0.9), (0.3, 0.05)])
def test_intervals_cover_the_true_score(items, partial, light, heavy):
    random, runs = np.random.default_rng(0), 2000
    points = np.tile([1.0] * 6 + [2] * 3 + [10], runs * items // 10)
    skill = np.where(points == 10, heavy, light)
    score = random.binomial(4, skill) / 4 if partial else random.binomial(1, skill) * 1.0
    run, outcome = np.repeat(np.arange(runs), items), np.where(score == 1, CORRECT, INCORRECT)
    low, high = pooled_intervals(score_sums(run, np.arange(len(run)), outcome, score, runs, points, uneven=True)).T
    truth = (1.2 * light + heavy) / 2.2
    covered = np.mean((low <= truth) & (truth <= high))
    assert covered > 0.94
    assert items < 200 or np.mean(high - low) < (0.16 if partial else 0.23)
