import io
import math

import numpy as np
import pytest
from rich.console import Console
from statsmodels.stats.contingency_tables import mcnemar

from assay.errors import InputError
from assay.v1.domain_pb2 import Endpoint
from assay.v1.profiles_pb2 import GetPortfolioRequest
from assay_analytics.analysis.metrics.paired import Differences
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_cli.commands import profiles as commands
from assay_cli.tables.portfolio import print_portfolio
from tests.analytics.analysis.profiles.test_profile import exam
from tests.analytics.analysis.report.frames import Answer, answers, frame_of
from tests.support.cli import embedded_user, questions

__all__ = ["embedded_user"]

FIELD = exam("big", law=90, art=80) + exam("lawyer", law=92, art=30) + exam("small", law=60, art=70)


def portfolio(rows=FIELD, endpoints=None, **request):
    return build_portfolio(frame_of(rows), endpoints or {}, GetPortfolioRequest(**request))


def printed(built):
    console = Console(file=io.StringIO(), width=200)
    print_portfolio(built, console)
    return console.file.getvalue()


def test_weights_rank_the_models_again():
    built = portfolio(weights={"law": 3, "art": 1})
    assert [(m.model, m.score.accuracy, m.rank_range, m.unweighted_rank) for m in built.models] == [
        ("big", pytest.approx(0.875), [1, 1], 1),
        ("lawyer", pytest.approx(0.765), [2, 2], 3),
        ("small", pytest.approx(0.625), [3, 3], 2),
    ]
    assert (built.best.model, built.best.lead.difference, built.best.lead.real) == ("big", pytest.approx(0.11), True)


def test_a_domain_left_out_counts_for_nothing_and_a_narrow_lead_is_not_real():
    built = portfolio(weights={"law": 1})
    assert (built.best.model, built.best.runner_up, built.best.lead.real) == ("lawyer", "big", False)
    assert built.models[0].rank_range == [1, 2]
    assert "no other domain counts" in printed(built)


def test_a_model_without_a_price_is_not_free():
    built = portfolio(prices={"lawyer": 2, "small": 0}, max_price=2)
    assert built.best.model == "small"
    assert {domain: pick.model for domain, pick in built.best_by_domain.items()} == {"law": "lawyer", "art": "small"}
    assert built.frontier == ["small"]
    assert "No price for big" in printed(built)
    assert not portfolio(max_price=100).HasField("best")


def test_an_unfinished_model_is_not_picked_but_keeps_the_lead_in_doubt():
    rows = exam("a", t=80) + exam("b", t=40)
    assert portfolio(rows).best.lead.real
    built = portfolio(rows + answers("late", correct=10, pending=90))
    assert (built.best.model, built.best.lead.real, built.ranks_provisional) == ("a", False, True)


@pytest.mark.parametrize(("right", "lead", "shown"), [(98, 0.02, " +2.0  "), (96, 0, " +0.0  ")])
def test_a_lead_goes_by_the_least_score_as_the_pick_does(right, lead, shown):
    built = portfolio(exam("good", t=right) + answers("fail", correct=96, generation_failed=4))
    for pick in (built.best, built.best_by_domain["t"]):
        assert (pick.model, pick.runner_up, pick.lead.real) == ("good", "fail", False)
        assert pick.lead.interval[0] < pick.lead.difference == pytest.approx(lead)
    assert shown in printed(built)


@pytest.mark.parametrize(("wins", "losses"), [(30, 12), (30, 17), (6, 0), (5, 0), (13, 4), (12, 4), (17, 6), (23, 10)])
def test_a_lead_is_tested_as_a_comparison_is(wins, losses):
    scores = np.repeat([[1, 0], [0, 1], [1, 1]], [wins, losses, 100 - wins - losses], axis=0)
    rows = [
        Answer(model, f"q{n}", "correct" if right else "incorrect")
        for model, own in zip("ab", scores.T, strict=True)
        for n, right in enumerate(own)
    ]
    lead = portfolio(rows).best.lead
    assert lead.real == (mcnemar([[0, wins], [losses, 0]], exact=True).pvalue <= 0.05)
    assert lead.interval == pytest.approx(Differences.of([scores @ [1.0, -1.0]]).intervals()[0])


@pytest.mark.parametrize("shared", [True, False])
def test_a_weighted_gaps_interval_covers(shared):
    random, covered = np.random.default_rng(0), 0
    chances = {"x": {"law": 0.9, "art": 0.5}, "y": {"law": 0.7, "art": 0.6}}
    for _ in range(100):
        rows = [
            Answer(model, f"{domain}{n}{'' if shared else model}", "correct" if right else "incorrect", domain)
            for model, own in chances.items()
            for domain, size in (("law", 15), ("art", 60))
            for n, right in enumerate(random.random(size) < own[domain])
        ]
        groups = {model: {"models": [model]} for model in chances}
        (pair,) = portfolio(rows, weights={"law": 3, "art": 1}, groups=groups).group_comparisons
        covered += pair.gap.interval[0] <= (0.125 if pair.first == "x" else -0.125) <= pair.gap.interval[1]
    assert covered >= 95


def test_a_lead_must_hold_over_more_than_the_runner_up():
    built = portfolio(exam("a", t=80) + exam("b", t=70) + answers("few", correct=2, incorrect=1))
    assert (built.best.runner_up, built.best.lead.interval[0] > 0, built.best.lead.real) == ("b", True, False)


def test_equal_models_seldom_have_a_real_lead_even_with_repeats():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        rows = [
            Answer(model, f"q{n}", "correct" if right else "incorrect", "ab"[n < 10])
            for model in "xy"
            for n, right in enumerate(random.random(40) < 0.6)
        ]
        alarms += portfolio(rows * 3).best.lead.real
    assert alarms <= 5


@pytest.mark.parametrize(("unknown", "price"), [(0, 2.0), (5, 2.0), (6, None)])
def test_a_price_is_the_mean_cost_of_a_thousand_answers_if_enough_are_known(unknown, price):
    rows = [row._replace(cost=math.nan if n < unknown else 0.002, latency=n) for n, row in enumerate(exam("m", t=50))]
    (model,) = portfolio([*rows, Answer("m", "lost", "generation_failed")], max_price=2).models
    assert (model.price if model.HasField("price") else None) == pytest.approx(price)
    assert model.within_limit == (price is not None)
    assert (model.usage.median_latency, model.usage.p95_latency) == pytest.approx((49.5, 94.05))


def test_groups_are_compared_and_a_given_one_replaces_the_runs():
    endpoints = {"big": Endpoint(groups=["paid"]), "small": Endpoint(groups=["open", "paid"])}
    built = portfolio(endpoints=endpoints, groups={"paid": {"models": ["big", "lawyer"]}})
    assert [(g.name, g.score) for g in built.groups] == [("paid", pytest.approx(0.73)), ("open", pytest.approx(0.65))]
    (comparison,) = built.group_comparisons
    assert (comparison.gap.difference, comparison.gap.real) == (pytest.approx(0.08), True)
    assert comparison.by_domain["art"].difference == pytest.approx(-0.15)
    assert "paid against open" in printed(built)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([], "no answers"),
        (answers(pending=3), "No answer is settled"),
        (exam("m", a=50), "No price for any model"),
        (exam("m", a=50) + exam("n", b=60), "No score for m, n"),
    ],
)
def test_what_cannot_be_computed_is_said(rows, said):
    assert said in printed(portfolio(rows))


@pytest.mark.parametrize(
    ("wish", "said"),
    [
        ({"weights": {"tax": 1}}, 'Choose from "law", "art"'),
        ({"weights": {"law": -1}}, "0 or more"),
        ({"weights": {"law": 0}}, "Every weight is 0"),
        ({"max_price": math.nan}, "finite"),
        ({"prices": {"big": math.inf}}, "finite"),
        ({"prices": {"huge": 1}}, 'no model "huge"'),
        ({"groups": {"g": {}}}, "has no models"),
    ],
)
def test_bad_requests_are_refused(wish, said):
    with pytest.raises(InputError, match=said):
        portfolio(**wish)


@pytest.mark.parametrize(("weights", "said"), [(["law"], 'no "="'), (["a=x"], "not a number"), (["a=1"] * 2, "twice")])
def test_bad_flags_are_refused(weights, said):
    with pytest.raises(InputError, match=said):
        commands.portfolio(run="run", weights=weights)


def test_prices_reach_the_answers_and_may_be_added_later_without_asking_again(embedded_user):
    user = embedded_user
    endpoint = user.serve("knows-3", input_price=2, output_price=8, groups=["open"])
    user.configure("knows-6", base_url=endpoint.url)
    client, models = user.client(), ["knows-3", "knows-6"]
    client.run(questions(10), models, name=user.run)
    costs = {(a.model, a.cost if a.HasField("cost") else None) for a in client.answers(user.run)}
    assert costs == {("knows-3", 6e-5), ("knows-6", None)}
    assert client.portfolio(user.run, max_price=1).best.model == "knows-3"

    with (user.folder / "assay.toml").open("a") as config:
        config.write('input_price = 20\noutput_price = 80\ngroups = ["paid"]\n')
    client.run(questions(10), models, name=user.run)
    built = client.portfolio(user.run)
    assert len(endpoint.calls) == 20
    assert [model.price for model in built.models] == pytest.approx([0.6, 0.06])
    assert [group.name for group in built.groups] == ["paid", "open"]
    assert client.profile(user.run, models="knows-6").models[0].overall.accuracy == 0.6
