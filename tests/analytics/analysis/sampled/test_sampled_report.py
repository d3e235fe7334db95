from dataclasses import replace
from functools import cache
from io import StringIO

import numpy as np
import pytest
from rich.console import Console

from assay.sampling.goals import Decision, Goal, Strategy
from assay.v1.analytics_pb2 import GetAccuracyResponse
from assay_analytics.analysis.frame import OUTCOME_CODES, PENDING
from assay_analytics.analysis.metrics.sampling_error import score_covariance
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.responses import (
    analytic_response,
)
from assay_analytics.analysis.sample_weights import weighted_sample
from assay_analytics.analysis.unfinished import narrowed_round
from assay_cli.tables.report import print_report
from tests.analytics.analysis.report.frames import Answer, answers, frame_of
from tests.analytics.analysis.sampled.frames import sampled

SKILLS = {"a": 0.7, "b": 0.66, "c": 0.4}
RELE = Goal(0.3, Strategy.RELE)


@cache
def uneven():
    """ReLE asks far more of the hard and cheap theme than of the easy and dear one."""
    random, rows = np.random.default_rng(0), []
    for theme, skill, confidence, cost in (("easy", 0.99, 0.95, 5.0), ("hard", 0.45, 0.75, 1.0)):
        for kind in ("choice", "short_answer", "reasoning"):
            for n in range(300):
                right = random.random() < skill
                fields = {"process": 5 * right, "cost": cost, "chance": 0.5 if theme == "easy" else 0.1}
                outcome = "correct" if right else "incorrect"
                rows.append(Answer("m", f"{theme}/{kind}/{n}", outcome, theme, kind, confidence, **fields))
    return frame_of(rows)


@cache
def _blank():
    return frame_of([row for model in SKILLS for row in answers(model, correct=800)])


def drawn(seed=0):
    """Fresh items, on whose difficulty the models mostly agree. The true accuracies are `SKILLS`."""
    random, frame = np.random.default_rng(seed), _blank()
    hardness = np.where(random.random((3, 800)) < 0.9, random.random(800), random.random((3, 800)))
    right = (hardness < np.array([*SKILLS.values()])[:, None]).ravel()
    outcome = np.where(right, OUTCOME_CODES["correct"], OUTCOME_CODES["incorrect"]).astype(np.int8)
    return replace(frame, outcome=outcome, score=right * 1.0)


def figures(report):
    model, own = report.models[0], report.models[0].calibration
    shares = model.accuracy, model.chance, model.by_type["choice"].accuracy, model.short_answer.f_score
    return [*shares, model.marks.combined / 5, own.brier, own.ece, own.overconfidence, own.auroc, own.mean_confidence]


def printed(report):
    console = Console(file=StringIO(), width=200)
    print_report(report, console, ["accuracy", "sampling", "usage"])
    return console.file.getvalue()


def test_weights_undo_the_bias_of_unequal_sampling():
    frames = [sampled(uneven(), RELE, seed) for seed in range(25)]
    reports, full = list(map(build_report, frames)), figures(build_report(uneven()))
    raw = [figures(build_report(replace(frame, weight=None, sample=None))) for frame in frames[:5]]
    assert np.mean(raw, axis=0)[0] < full[0] - 0.05
    assert np.mean(list(map(figures, reports)), axis=0) == pytest.approx(full, abs=0.015)
    assert np.mean([r.sampling.spent + r.sampling.saved for r in reports]) == pytest.approx(uneven().cost.sum())
    assert reports[0].sampling.spent == frames[0].cost.sum()
    assert "ReLE" in reports[0].difficulty.reason
    assert not reports[0].difficulty.overall


@pytest.mark.parametrize(("goal", "seeds"), [(Goal(0.2), 400), (Goal(decision=Decision.BEST), 30)])
def test_intervals_and_rank_ranges_hold_their_true_values(goal, seeds):
    general, of_run, ranked = [], [], []
    for seed in range(seeds):
        frame = drawn(seed)
        report = build_report(sampled(frame, goal, seed))
        scores = dict(zip(SKILLS, (frame.outcome == OUTCOME_CODES["correct"]).reshape(3, -1).mean(axis=1), strict=True))
        for model, own in zip(report.models, report.sampling.models, strict=True):
            general.append(model.interval[0] <= SKILLS[model.model] <= model.interval[1])
            of_run.append(own.full_run_interval[0] - 1e-9 <= scores[own.model] <= own.full_run_interval[1] + 1e-9)
            ranked.append(model.rank_range[0] <= "abc".index(model.model) + 1 <= model.rank_range[1])
    assert min(np.mean(general), np.mean(of_run), np.mean(ranked)) >= 0.92


def test_a_small_sample_gains_from_the_larger_ones():
    frame = sampled(drawn(), Goal(0.3))
    plan = frame.sample.plan
    frame = weighted_sample(drawn(), replace(plan, counts=plan.design.counts_of(np.array([330, 330, 60]))))
    report = build_report(frame)
    for model in report.models:
        assert model.accuracy == pytest.approx(frame.sample.estimates.means[frame.models.index(model.model)])
    last = report.models[-1]
    assert np.diff(last.interval) < np.diff(last.by_theme["t"].interval)
    assert list(last.rank_range) == [3, 3]
    assert (np.diagonal(score_covariance(frame)) > frame.sample.estimates.variances).all()


def test_early_stopping_widens_the_cells_too():
    frame = sampled(drawn(), Goal(decision=Decision.BEST))
    plain = replace(frame, sample=frame.sample._replace(plan=replace(frame.sample.plan, goal=Goal())))
    wide, narrow = (np.diff(build_report(own).models[0].by_theme["t"].interval) for own in (frame, plain))
    assert wide / narrow == pytest.approx(frame.widening, rel=0.03)


def test_counts_are_of_real_answers_and_difficulty_of_shared_items():
    frame = sampled(drawn())
    report = build_report(frame, seed=7)
    sample, fewest = report.sampling, min(own.items for own in report.sampling.models)
    assert (sample.calls, sample.full_calls, sample.stop, sample.settings.seed) == (480, 2400, "share", 7)
    assert sum(model.total for model in report.models) == 480
    assert not sample.HasField("saved")
    assert (sum(report.difficulty.overall), report.difficulty.unsettled) == (fewest, 0)
    assert f"Measured difficulty: counts the {fewest} of 800 items that every model was asked." in report.notes
    assert analytic_response(report, GetAccuracyResponse).sampling == sample
    assert printed(report).splitlines()[1].startswith("Sampled: 480 of a full run's 2,400 calls (20.0%).")
    assert "Sampl" not in printed(build_report(drawn()))


def test_a_theme_outside_the_sample_is_absent_and_noted():
    rows = [
        row for n in range(30) for kind in ("choice", "short_answer") for row in answers("m", f"t{n}", kind, correct=1)
    ]
    report = build_report(sampled(frame_of(rows), Goal(0.4)))
    model = report.models[0]
    assert {score.accuracy for score in model.by_theme.values()} == {1}
    assert any(f"in {30 - len(model.by_theme)} of 30 themes" in note for note in report.notes)
    assert not model.decoupling_summary.HasField("distance")
    assert "the sample lacks" in model.decoupling_summary.reason


@pytest.mark.parametrize(
    ("goal", "sentence"),
    [
        (Goal(decision=Decision.BEST), "The best model is a."),
        (Goal(0.03, decision=Decision.BEST), "Which model is best is still open among"),
        (
            Goal(decision=Decision.WORSE, baseline=1, margin=0.01),
            "Worse than b: c. Not worse than b by more than 1 point: a.",
        ),
        (Goal(0.07, decision=Decision.WORSE), "Still open against a: b"),
    ],
)
def test_the_decision_is_a_sentence_at_the_top(goal, sentence):
    assert sentence in printed(build_report(sampled(drawn(), goal))).splitlines()[2]


@pytest.mark.parametrize(
    ("stop", "code", "reason"),
    [
        ("", None, "not finished"),
        ("decision", PENDING, "not finished"),
        ("decision", OUTCOME_CODES["undecided"], "95%"),
    ],
)
def test_nothing_is_decided_on_unfinished_or_thin_evidence(stop, code, reason):
    frame = drawn()
    plan = replace(sampled(frame, Goal(decision=Decision.BEST)).sample.plan, stop=stop)
    if code is not None:
        frame.outcome[(frame.model == 1) & (frame.item % 4 == 0)] = code
    report = build_report(weighted_sample(frame, plan))
    decision = report.sampling.decision
    assert (decision.settled, decision.best, list(decision.contenders)) == (False, "", [])
    assert reason in decision.reason
    assert [own.model for own in report.sampling.models if not own.full_run_interval] == ["b"] * (code is not None)


def test_spend_is_stated_once_and_reuse_only_where_there_was_some():
    report = build_report(sampled(uneven()))
    assert "reused" not in printed(report)
    report.models[0].reused, report.progress.spent = report.models[0].total, 0
    text = printed(report)
    assert all(words in text for words in ("Spent 0.00.", "saving about", "A reused reply counts as its original"))
    assert text.lower().count("spent") == 1


def test_a_stopped_round_hides_no_failure():
    frame = drawn()
    plan = sampled(frame).sample.plan
    order = plan.items_of(0)
    frame.outcome[order[100:]], frame.outcome[order[103]] = PENDING, OUTCOME_CODES["generation_failed"]
    report = build_report(narrowed_round(weighted_sample(frame, plan), plan, 0 * plan.counts, [True] * 3), ["a"])
    (model,) = report.models
    assert (model.total, model.outcomes.pending, model.outcomes.generation_failed, model.unreached) == (104, 3, 1, 56)


def test_an_uneven_round_that_stops_keeps_the_earlier_rounds_and_is_unbiased():
    errors, held, truth = [], [], build_report(uneven()).models[0].accuracy
    for seed in range(40):
        plan = sampled(uneven(), RELE, seed).sample.plan
        before, design = np.minimum(plan.counts, 20), plan.design
        added = np.setdiff1d(design.positions(plan.counts[0]), design.positions(before[0]))
        frame = replace(uneven(), outcome=uneven().outcome.copy(), origin=0 * uneven().origin)
        frame.outcome[design.item[added[30:]]] = PENDING
        report = build_report(narrowed_round(weighted_sample(frame, plan), plan, before, [True]))
        (own,) = report.sampling.models
        assert (own.items, report.models[0].total, report.models[0].coverage) == (before.sum() + 30, own.items, 1)
        errors.append(own.full_run_accuracy - truth)
        held.append(own.full_run_interval[0] <= truth <= own.full_run_interval[1])
    assert abs(np.mean(errors)) < 0.015
    assert np.mean(held) >= 0.9


def test_a_run_before_its_first_round_has_a_report():
    plan = sampled(drawn(), Goal(decision=Decision.BEST)).sample.plan
    report = build_report(weighted_sample(drawn(), replace(plan, counts=0 * plan.counts, rounds=0, stop="")))
    assert "No decision yet" in printed(report)
    assert not any(model.HasField("accuracy") for model in report.models)


def test_a_model_that_was_given_up_unanswered_does_not_hold_back_the_decision():
    frame = drawn()
    plan = sampled(frame, Goal(decision=Decision.BEST)).sample.plan
    frame.outcome[frame.model == 2] = PENDING
    report = build_report(weighted_sample(frame, replace(plan, sampled=np.array([True, True, False]))))
    assert printed(report).splitlines()[2] == "The best model is a. Left out, with no settled answer: c."
    assert build_report(weighted_sample(frame, plan)).sampling.decision.reason
