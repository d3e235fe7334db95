import pytest

from assay.v1.profiles_pb2 import GetPortfolioRequest
from assay_analytics.analysis.comparing.leaderboard import build_leaderboard
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_analytics.analysis.profiles.profile import build_profile
from assay_analytics.analysis.report.build import build_report
from tests.analytics.analysis.comparing.sides import side
from tests.analytics.analysis.report.frames import answers

SOLID, WEAK = {"correct": 32, "incorrect": 7, "undecided": 1}, {"correct": 16, "incorrect": 24}


@pytest.mark.parametrize(
    ("thin", "order"),
    [
        ({"correct": 2, "pending": 38}, ["solid", "weak", "thin"]),
        ({"correct": 20, "undecided": 20}, ["solid", "thin", "weak"]),
        ({"correct": 36, "undecided": 4}, ["thin", "solid", "weak"]),
    ],
)
def test_every_ranking_places_a_thinly_settled_model_by_what_is_certain(thin, order):
    models = {"thin": thin, "solid": SOLID, "weak": WEAK}
    run = side([row for name, counts in models.items() for theme in "xy" for row in answers(name, theme, **counts)])
    portfolio = build_portfolio(run.frame, {}, GetPortfolioRequest()).models
    expected = list(enumerate(order, 1))
    assert [(m.rank, m.model) for m in build_report(run.frame).models] == expected
    assert [(m.rank, m.model) for m in build_leaderboard([run]).entries] == expected
    assert [(m.rank_stability.rank, m.model) for m in build_profile(run.frame).models] == expected
    assert [(m.rank, m.model) for m in portfolio] == expected
    assert [(m.unweighted_rank, m.model) for m in portfolio] == expected


def test_a_model_with_nothing_settled_yet_leaves_every_rank_in_doubt():
    models = {"best": {"correct": 40}, "weak": WEAK, "waiting": {"pending": 40}}
    frame = side([row for name, own in models.items() for theme in "xy" for row in answers(name, theme, **own)]).frame
    for ranking in (build_report(frame), build_portfolio(frame, {}, GetPortfolioRequest())):
        assert ranking.ranks_provisional
        assert [list(model.rank_range) for model in ranking.models[:2]] == [[1, 2], [2, 3]]
        assert not ranking.models[2].HasField("rank")
    assert build_profile(frame).ranks_provisional
