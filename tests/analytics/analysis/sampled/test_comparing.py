from dataclasses import replace
from functools import cache
from io import StringIO
from xml.etree import ElementTree

import numpy as np
import pytest
from rich.console import Console

from assay.sampling.goals import Decision, Goal, Strategy
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing.comparison import build_comparison
from assay_analytics.analysis.comparing.gate import build_gate
from assay_analytics.analysis.comparing.leaderboard import build_leaderboard
from assay_analytics.analysis.comparing.pairing import Pairing
from assay_analytics.analysis.frame import OUTCOMES
from assay_analytics.analysis.report.build import build_report
from assay_cli.junit import write_checks
from assay_cli.tables.comparison import print_comparison
from assay_cli.tables.gate import print_gate
from assay_cli.tables.leaderboard import print_leaderboard
from tests.analytics.analysis.comparing.sides import side
from tests.analytics.analysis.report.frames import Answer
from tests.analytics.analysis.sampled.frames import sampled

RIGHT, WRONG = OUTCOMES.index("correct"), OUTCOMES.index("incorrect")
ITEMS = 1000
DEFAULT, RELE = Goal(0.3), Goal(0.3, Strategy.RELE)
BEST = Goal(0.8, decision=Decision.BEST)


@cache
def blank(name, models, items):
    return side([Answer(m, f"q{n}", "correct", "xy"[n % 2], cost=0.5) for m in models for n in range(items)], name)


def run(name, chances, seed, goal=None, sample_seed=0, items=ITEMS):
    """`chances` has, for each model, its chance of being right in the themes x and y."""
    full = blank(name, tuple(chances), items)
    chance = np.array(list(chances.values()))[full.frame.model, full.frame.item % 2]
    right = np.random.default_rng([seed, *name.encode()]).random(len(chance)) < chance
    frame = replace(full.frame, outcome=np.where(right, RIGHT, WRONG).astype(np.int8), score=right * 1.0)
    return replace(full, frame=sampled(frame, goal, sample_seed) if goal else frame)


def compare(one, other=None):
    return build_comparison(Pairing(one, other or one), pb.GetComparisonRequest(), slice(0, 100))


def gate(one, baseline=None, **request):
    return build_gate(one, baseline, pb.GetGateRequest(baseline=baseline and baseline.name, **request))


def check(built, kind, scope=""):
    return next(own for own in built.checks if (own.kind, own.scope) == (kind, scope))


def printed(show, *shown):
    console = Console(file=StringIO(), width=200)
    show(*shown, console)
    return console.file.getvalue()


@pytest.mark.parametrize("goal", [DEFAULT, RELE, BEST, Goal(0.8, decision=Decision.WORSE, margin=0.01)])
def test_equal_models_raise_few_false_alarms(goal):
    # Equal overall, and unequal in the themes that ReLE samples at different rates.
    chances = {"a": (0.99, 0.5), "b": (0.8, 0.69)}
    runs = (run("new", chances, seed, goal, seed) for seed in range(40))
    pairings = (Pairing(own, own) for own in runs)
    assert sum(own.differences([own.pair("a", "b")]).p_values()[0] <= 0.05 for own in pairings) <= 2


@pytest.mark.parametrize(("goal", "shift"), [(None, 0), (RELE, 0), (RELE, 1000), (DEFAULT, 0), (DEFAULT, 1000)])
def test_a_gap_is_unbiased_under_unequal_weights(goal, shift):
    pairs = [
        compare(
            run("new", {"m": (1, 0.5)}, seed, RELE, seed), run("old", {"m": (0.3, 0.8)}, seed, goal, seed + shift)
        ).pairs[0]
        for seed in range(30)
    ]
    assert np.mean([pair.difference for pair in pairs]) == pytest.approx(0.2, abs=0.04)
    assert sum(pair.interval[0] <= 0.2 <= pair.interval[1] for pair in pairs) >= 28


def test_a_run_that_stops_on_a_decision_gets_wider_intervals():
    early = run("new", {"a": (0.7, 0.7), "b": (0.5, 0.5)}, 0, BEST)
    sample = early.frame.sample
    fixed = replace(early, frame=replace(early.frame, sample=sample._replace(plan=replace(sample.plan, goal=DEFAULT))))
    for interval in (lambda own: compare(own).pairs[0], lambda own: build_leaderboard([own]).entries[0].score):
        wide, narrow = (np.ptp(interval(own).interval) for own in (early, fixed))
        assert wide / narrow == pytest.approx(early.frame.widening, rel=0.1)


@pytest.mark.parametrize("goal", [DEFAULT, RELE, BEST])
def test_every_result_agrees_with_the_report_and_names_the_sample(goal):
    new = run("new", {"a": (1, 0.6), "b": (0.9, 0.6), "c": (0.3, 0.2)}, 1, goal)
    reported = {model.model: model for model in build_report(new.frame).models}
    comparison, board = compare(new), build_leaderboard([new, run("old", {"d": (0.05, 0.05)}, 1)])
    checked = gate(new, min_accuracy=0.1, min_theme={"*": 0.01})
    assert checked.passed
    for pair in comparison.pairs:
        assert pair.reported_accuracy == pytest.approx(reported[pair.model].accuracy)
        assert pair.left_out == pb.LeftOut(not_sampled=ITEMS - pair.items)
    for entry in board.entries[:3]:
        assert entry.score.accuracy == pytest.approx(reported[entry.model].accuracy)
        assert list(entry.score.interval) == pytest.approx(list(reported[entry.model].interval))
    assert list(board.entries[3].rank_range)[1] == 4
    assert board.entries[0].rank_range[1] <= 2
    assert not any("Not given" in note for note in board.notes)
    for own in checked.checks:
        if (own.kind, own.scope) == ("accuracy", ""):
            assert own.value == pytest.approx(reported[own.model].accuracy)
    saved = 3 * ITEMS - len(new.frame.item)
    texts = (
        printed(print_comparison, comparison, [[]] * 3),
        printed(print_leaderboard, board),
        printed(print_gate, checked),
    )
    for result, text in zip((comparison, board, checked), texts, strict=True):
        assert [(own.calls_saved, round(2 * own.cost_saved)) for own in result.samples] == [(saved, saved)]
        assert f"saved {saved:,} of 3,000 calls" in text


@pytest.mark.parametrize(("items", "passed"), [(1000, True), (970, True), (900, False)])
@pytest.mark.parametrize("goal", [None, Goal(0.1)])
def test_only_items_that_a_run_lacks_count_against_the_baseline(items, passed, goal):
    new, old = run("new", {"m": (1, 1)}, 0, Goal(0.1), items=items), run("old", {"m": (1, 1)}, 0, goal)
    overlap = check(gate(new, old), "coverage", "baseline")
    assert (overlap.passed, overlap.value) == (passed, items / ITEMS)


def test_a_sample_too_small_to_rule_out_a_drop_fails_and_says_so(tmp_path):
    old, dropped = run("old", {"m": (0.8, 0.8)}, 0), {"m": (0.7, 0.7)}
    assert not gate(run("new", dropped, 0, Goal(0.8)), old).passed
    small = gate(run("new", dropped, 0, Goal(0.02)), old)
    assert (small.passed, check(small, "regression").inconclusive) == (False, True)
    assert check(small, "regression").sampled_items == 20
    assert "FAIL  m, regression" in printed(print_gate, small)
    write_checks(tmp_path / "gate.xml", small)
    assert "too small to rule out a drop" in ElementTree.parse(tmp_path / "gate.xml").find(".//failure").get("message")
    clear = gate(run("new", {"m": (0.95, 0.95)}, 0, DEFAULT), old, min_accuracy=0.8)
    assert clear.passed
    assert gate(run("new", {"m": (0.8, 0.8)}, 0, Goal(0.8)), old, margin=0.1).passed


def test_thresholds_say_when_the_sample_cannot_tell():
    new = run("new", {"m": (1, 0)}, 0, Goal(0.04))
    checks = [check(gate(new, min_accuracy=least), "accuracy") for least in (0.2, 0.5, 0.55, 0.8)]
    assert [(own.passed, own.inconclusive) for own in checks] == [(1, 0), (0, 1), (0, 1), (0, 0)]


def test_a_theme_outside_the_sample_fails_but_not_for_coverage():
    full = side([Answer("m", f"q{n}", "correct", "common" if n else "rare") for n in range(200)])
    built = gate(replace(full, frame=sampled(full.frame, Goal(0.02))), min_theme={"*": 0.1})
    assert [(own.kind, own.scope, own.inconclusive) for own in built.checks if not own.passed] == [
        ("accuracy", "theme rare", True)
    ]


def test_samples_that_share_no_item_fail_and_point_to_the_seed():
    new, old = (run(name, {"m": (1, 1)}, 0, Goal(0.004), seed) for seed, name in enumerate(("new", "old")))
    built = gate(new, old)
    assert [own.kind for own in built.checks if not own.passed] == ["regression"]
    assert any("--seed" in note for note in built.notes)
    assert compare(new, old).pairs[0].result == "untested"


@pytest.mark.parametrize("asked", [{"min_accuracy": 0.8}, {"min_theme": {"x": 0.8}}, {"min_type": {"*": 0.8}}])
def test_a_sample_never_passes_a_threshold_that_the_full_run_misses(asked):
    full = side(
        [Answer("m", f"q{n}", "correct" if n % 500 < 387 else "incorrect", "xy"[n // 500]) for n in range(1000)]
    )
    gates = [gate(replace(full, frame=sampled(full.frame, Goal(0.1), seed)), **asked) for seed in range(20)]
    assert not any(own.passed for own in gates)
    assert any(check(own, "accuracy", own.checks[0].scope).value >= 0.8 for own in gates)
