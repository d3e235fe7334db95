"""Profiles, portfolios, item health and corrected scores of sampled runs, against the full simulated run."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from assay.sampling.goals import Decision, Goal, Strategy
from assay.v1.profiles_pb2 import GetPortfolioRequest
from assay_analytics.analysis.frame import Labels
from assay_analytics.analysis.item_health.review import review_items
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_analytics.analysis.profiles.profile import build_profile
from assay_analytics.analysis.report.corrected import Evidence, corrected_score
from tests.analytics.analysis.report.frames import Answer, frame_of
from tests.analytics.analysis.sampled.frames import sampled

RELE = Goal(0.25, Strategy.RELE)
# The size, difficulty and cost of each. ReLE's strategy asks them in very unequal shares.
THEMES = {"easy": (900, -3, 1.0), "even": (200, 0, 5.0), "hard": (100, 1, 9.0)}


@cache
def full(skills=(1.0, 0.9, 0.8, 0.0, -1.0), rare=False):
    random, rows = np.random.default_rng(0), []
    for theme, (size, hardness, cost) in (THEMES | ({"rare": (2, 0, 1.0)} if rare else {})).items():
        for item, own in enumerate(random.normal(hardness, 1, size)):
            for model, skill in enumerate(skills):
                outcome = "correct" if random.logistic() < skill - own else "incorrect"
                kept = int(theme == "easy")
                rows.append(Answer(f"m{model}", f"{theme}{item}", outcome, theme, cost=cost, format_ok=kept))
    return frame_of(rows)


def portfolio(frame, **preferences):
    return build_portfolio(frame, {}, GetPortfolioRequest(**preferences))


def by_name(result):
    return sorted(result.models, key=lambda model: model.model)


@pytest.mark.parametrize("goal", [Goal(0.2), RELE, Goal(decision=Decision.BEST, margin=0.03)])
def test_intervals_hold_the_full_runs_scores(goal):
    def scores(frame):
        cells = [score for model in by_name(build_profile(frame)) for score in (model.overall, *model.by_domain)]
        return cells + [model.score for model in by_name(portfolio(frame))]

    truth = scores(full())
    held = [
        own.interval[0] <= true.accuracy <= own.interval[1]
        for seed in range(10)
        for own, true in zip(scores(sampled(full(), goal, seed)), truth, strict=True)
    ]
    assert np.mean(held) >= 0.93


def test_shares_and_prices_are_weighted_and_spending_is_real():
    frame = sampled(full(), RELE)
    assert (frame.format_ok == 1).mean() < 0.7
    for number, (profile, model) in enumerate(
        zip(by_name(build_profile(frame)), by_name(portfolio(frame)), strict=True)
    ):
        own = frame.model == number
        assert profile.overall.accuracy == pytest.approx(frame.sample.estimates.means[number])
        assert profile.format.share == pytest.approx(0.75)
        assert model.price == pytest.approx(1000 * full().cost.mean())
        assert model.usage.cost == frame.cost[own].sum()
        assert profile.overall.total == profile.format.checked == model.usage.replies == own.sum()


def test_gaps_are_weighted_and_widen_when_the_run_stops_on_a_decision():
    frame = sampled(full(), Goal(0.3))
    deciding = frame.sample._replace(plan=replace(frame.sample.plan, goal=Goal(decision=Decision.BEST)))
    plain, wide = portfolio(frame), portfolio(replace(frame, sample=deciding))
    assert plain.best.lead.difference == pytest.approx(plain.models[0].score.accuracy - plain.models[1].score.accuracy)
    assert np.ptp(wide.best.lead.interval) > 1.25 * np.ptp(plain.best.lead.interval)
    assert np.ptp(wide.best.score.interval) > 1.25 * np.ptp(plain.best.score.interval)


def test_equal_models_seldom_get_a_real_lead_or_a_weakness():
    frames = [sampled(full((0.5,) * 4), Goal(0.2), seed) for seed in range(20)]
    assert sum(portfolio(frame).best.lead.real for frame in frames) <= 1
    assert sum(bool(model.weaknesses) for frame in frames for model in build_profile(frame).models) <= 4


def test_stability_is_withheld_and_a_domain_never_asked_has_no_score():
    frame = sampled(full(rare=True), Goal(0.05))
    profile, chosen = build_profile(frame), portfolio(frame)
    missed = [model.by_domain[3] for model in profile.models if not model.by_domain[3].total]
    assert missed
    assert not any(score.HasField("accuracy") or score.interval for score in missed)
    assert not any(model.HasField("anisotropy") or model.HasField("rank_stability") for model in profile.models)
    assert any("withheld, since sampling noise" in note for note in profile.notes)
    assert all(result.notes[0].startswith("The run is sampled") for result in (profile, chosen))
    assert sum(not model.score.HasField("accuracy") for model in chosen.models) == len(missed)
    assert not chosen.best.lead.real
    assert "easy" in chosen.best_by_domain
    assert "hard" not in chosen.best_by_domain


def test_an_items_difficulty_is_the_full_runs_or_withheld():
    frame = sampled(full(), Goal(decision=Decision.BEST))
    review, truth = review_items(frame), review_items(full()).statistics.difficulty
    figures = review.statistics
    known = ~np.isnan(figures.difficulty)
    assert known.tolist() == (figures.total == 5).tolist()
    assert 0 < known.sum() < (figures.total > 0).sum()
    assert figures.difficulty[known] == pytest.approx(truth[known])
    assert np.isnan(figures.discrimination[~known]).all()
    assert review.summary.notes[0].startswith("The run is sampled")
    most = frame.models[np.bincount(frame.model).argmax()]
    assert (~np.isnan(review_items(frame, [most]).statistics.difficulty)).sum() > known.sum()


@pytest.mark.parametrize("labelled", [0.4, 1])
def test_a_corrected_score_estimates_what_people_would_give_the_full_run(labelled):
    whole, random = full(), np.random.default_rng(1)
    people = np.where(random.random(len(whole.slot)) < 0.1, INCORRECT, whole.outcome)
    truth, scores = (people[whole.model == 0] == CORRECT).mean(), []
    for seed in range(30):
        frame = sampled(whole, RELE, seed)
        drawn = random.random(len(frame.slot)) < labelled
        labels = Labels(people[np.searchsorted(whole.slot, frame.slot)], frame.origin != 0, drawn, 0, 0)
        scores.append(corrected_score(Evidence(labels, frame.outcome.copy, frame), slice(0, (frame.model == 0).sum())))
    assert np.mean([score.accuracy for score in scores]) == pytest.approx(truth, abs=0.02)
    assert sum(score.interval[0] <= truth <= score.interval[1] for score in scores) >= 27
