"""A rank, a "better" or a decision is firm only if it holds whatever the unsettled answers turn out to be."""

import random
from itertools import product

import numpy as np
import pytest

from assay.sampling.goals import Decision, Goal
from assay.v1.profiles_pb2 import GetPortfolioRequest
from assay_analytics.analysis.comparing.leaderboard import build_leaderboard
from assay_analytics.analysis.metrics.ranks import could_change, ranks
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_analytics.analysis.profiles.profile import build_profile
from assay_analytics.analysis.report.build import build_report
from tests.analytics.analysis.comparing.sides import rows, side
from tests.analytics.analysis.comparing.test_comparison import compare
from tests.analytics.analysis.sampled.frames import sampled


def in_two_themes(**models):
    return side([row._replace(theme="xy"[int(row.item[1:]) % 2]) for row in rows(**models)])


@pytest.mark.parametrize(
    ("steady", "order", "provisional"),
    [
        ("0" * 4 + "1" * 396, ["steady", "flaky"], True),
        ("0" * 18 + "1" * 382, ["flaky", "steady"], True),
        ("0" * 40 + "1" * 360, ["flaky", "steady"], False),
    ],
)
def test_failed_calls_lift_no_model_in_any_view(steady, order, provisional):
    run = in_two_themes(flaky="?" * 18 + "1" * 382, steady=steady)
    report, board, profile = build_report(run.frame), build_leaderboard([run]), build_profile(run.frame)
    portfolio = build_portfolio(run.frame, {}, GetPortfolioRequest())
    for models in (report.models, board.entries, profile.models, portfolio.models):
        assert [one.model for one in models] == order
    assert [view.ranks_provisional for view in (report, board, profile, portfolio)] == [provisional] * 4
    assert (portfolio.best.model, profile.models[0].rank_stability.rank) == (order[0], 1)
    assert compare(run).pairs[0].model == order[0]


def test_ranks_could_change_exactly_when_some_outcome_changes_them():
    draw, changing = random.Random(0), 0
    for _ in range(300):
        ranges = [(low := draw.randrange(8), low + draw.choice((0, 0, 1, 2))) for _ in range(draw.randint(1, 4))]
        outcomes = product(*(range(low, high + 1) for low, high in ranges))
        changes = len({tuple(ranks(np.array(scores, float))) for scores in outcomes}) > 1
        assert could_change(ranges) == changes, ranges
        changing += changes
    assert 50 < changing < 250


@pytest.mark.parametrize(
    ("a", "b", "result"),
    [
        ("1" * 400, "0" * 10 + "1" * 390, "better"),
        ("1" * 382 + "?" * 18, "0" * 10 + "1" * 390, "provisional"),
        ("1" * 394 + "?" * 6, "0" * 10 + "1" * 390, "provisional"),
        ("1" * 390 + "0" * 10, "0" * 10 + "1" * 380 + "?" * 10, "provisional"),
        ("1" * 394 + "?" * 6, "0" * 40 + "1" * 360, "better"),
    ],
)
def test_a_model_is_better_only_whatever_is_unsettled(a, b, result):
    pairs = [{"model": "a", "other_model": "b"}], [{"model": "b", "other_model": "a"}]
    results = [compare(side(rows(a=a, b=b)), pairs=pair).pairs[0].result for pair in pairs]
    assert results == [result, result.replace("better", "worse")]


@pytest.mark.parametrize(
    "goal", [Goal(decision=Decision.BEST), Goal(decision=Decision.WORSE, baseline=0)], ids=["best", "worse"]
)
def test_a_sample_decides_only_what_holds_whatever_is_unsettled(goal):
    def decided(wrong):
        run = side(rows(flaky=("?" + "1" * 49) * 80, steady=("1" * (100 - wrong) + "0" * wrong) * 40))
        return build_report(sampled(run.frame, goal)).sampling.decision.settled

    assert (decided(1), decided(40)) == (False, True)
