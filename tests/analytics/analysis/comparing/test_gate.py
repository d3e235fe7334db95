import random

import pytest

from assay.errors import ConflictError, InputError
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing.gate import build_gate
from tests.analytics.analysis.comparing.sides import rows, side
from tests.analytics.analysis.report.frames import answers


def failures(run, baseline=None, **request):
    gate = build_gate(run, baseline, pb.GetGateRequest(baseline=baseline and baseline.name, **request))
    failed = [" ".join(filter(None, (c.model, c.kind, c.scope))) for c in gate.checks if not c.passed]
    assert gate.passed == (not failed)
    return failed


@pytest.mark.parametrize(
    ("letters", "asked", "failed"),
    [
        ("1" * 7 + "0" * 3, {"min_accuracy": 0.7}, []),
        ("1" * 7 + "0" * 3, {"min_accuracy": 0.71}, ["m accuracy"]),
        ("1" * 7 + "0" * 3, {"min_accuracy": 0.9, "min_model": {"m": 0.5}}, []),
        ("1" * 19 + "?", {"min_accuracy": 0.95}, []),
        ("1" * 19 + "?", {"min_accuracy": 0.96}, ["m accuracy"]),
        ("1" * 18 + "??", {"min_accuracy": 0.5}, ["m coverage"]),
        ("1" * 18 + "??", {"min_coverage": 0.9}, []),
        ("1" * 99 + ".", {"min_accuracy": 0.5}, ["finished"]),
        ("", {"min_accuracy": 0.5}, ["finished"]),
    ],
)
def test_thresholds_take_unsettled_answers_against_the_run(letters, asked, failed):
    assert failures(side(rows(m=letters)), **asked) == failed


@pytest.mark.parametrize("state", ["queued", "running", "cancelled", "interrupted"])
def test_an_unfinished_run_or_baseline_fails(state):
    done, unfinished = side(rows(m="11")), side(rows(m="11"), "other", state=state)
    assert failures(unfinished, done) == ["finished"]
    assert failures(done, unfinished) == ["finished baseline"]


def test_a_model_that_lacks_items_does_not_pass_on_the_rest():
    assert failures(side(rows(whole="1111", part="1---")), min_accuracy=0.9) == ["part coverage", "part accuracy"]
    nearly = side(rows(whole="1" * 100, part="1" * 96 + "----"))
    assert failures(nearly, min_accuracy=0.96, min_theme={"t": 0.96}) == []
    assert failures(nearly, min_accuracy=0.97, min_theme={"t": 0.97}) == ["part accuracy", "part accuracy theme t"]


def test_a_named_theme_replaces_the_threshold_for_every_theme():
    run = side(answers(theme="easy", correct=9, incorrect=1) + answers(theme="hard", correct=1, incorrect=1))
    assert failures(run, min_theme={"*": 0.8}) == ["m accuracy theme hard"]
    assert failures(run, min_theme={"*": 0.8, "hard": 0.5}, min_type={"choice": 0.9}) == ["m accuracy type choice"]


@pytest.mark.parametrize(
    ("new", "asked", "failed"),
    [
        (rows(m="0" * 5 + "1" * 195), {}, []),
        (rows(m="0" * 6 + "1" * 194), {}, ["m regression"]),
        (rows(m="?" * 6 + "1" * 194), {}, ["m regression"]),
        (rows(m="0" * 6 + "1" * 194), {"margin": 0.03}, []),
        (rows(m="0" * 5 + "1" * 195), {"margin": 0.02}, ["m regression"]),
        (rows(m="0" * 20 + "1" * 180), {"margin": 0.02}, ["m regression"]),
        (rows(m="-" * 20 + "1" * 180), {}, ["m coverage baseline"]),
        (
            [row._replace(key=2) for row in rows(m="1" * 200)],
            {"min_coverage": 0},
            ["m coverage baseline", "m regression"],
        ),
        (rows(v2="1" * 200), {}, ["v2 regression", "m regression"]),
        (rows(v2="1" * 200), {"pairs": [{"model": "v2", "other_model": "m"}]}, []),
        (rows(m="1" * 200, v2="0"), {"models": ["m"]}, []),
    ],
)
def test_a_run_is_held_to_its_baseline(new, asked, failed):
    assert failures(side(new), side(rows(m="1" * 200), "old"), **asked) == failed


def test_an_improvement_passes_and_a_thin_baseline_does_not():
    assert failures(side(rows(m="1" * 50)), side(rows(m="0" * 50), "old")) == []
    assert failures(side(rows(m="1" * 50)), side(rows(m="1?" * 25), "old")) == ["m coverage baseline"]


def test_the_baselines_unsettled_answers_do_not_hide_a_drop():
    new = side(rows(m="0" * 8 + "1" * 192))
    assert failures(new, side(rows(m="?" * 8 + "1" * 192), "old")) == ["m regression"]
    assert failures(new, side(rows(m="0" * 8 + "1" * 192), "old")) == []


def test_leaving_answers_unsettled_never_turns_a_failure_into_a_pass():
    draw, failed = random.Random(0), 0
    for _ in range(60):
        old, new = ("".join(draw.choices("10", (weight, 1), k=40)) for weight in (6, 1.3))
        hidden = "".join("?" if draw.random() < (0.7 if letter == "0" else 0.05) else letter for letter in new)
        before, after = (failures(side(rows(m=own)), side(rows(m=old), "old"), min_coverage=0) for own in (new, hidden))
        assert set(before) <= set(after)
        failed += bool(before)
    assert 10 < failed < 50


@pytest.mark.parametrize(
    ("judge", "message"),
    [
        ({"name": "lexical"}, "has lexical. Run `assay rejudge old --judge rules`"),
        ({"policy": "paper"}, "under the paper policy"),
        ({"rules_version": "0"}, "version 0 of the rules"),
        ({"tolerance": 0.1}, "other settings"),
    ],
)
def test_a_baseline_with_another_judge_is_refused(judge, message):
    with pytest.raises(ConflictError, match=message):
        failures(side(rows(m="1")), side(rows(m="1"), "old", **judge))


def test_one_stored_reply_in_both_runs_is_refused():
    shared = [rows(m="111")[0]._replace(origin=5), *rows(m="-11")]
    with pytest.raises(ConflictError, match="1 of the replies"):
        failures(side(shared), side(shared, "old"))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "nothing to check"),
        ({"min_accuracy": 0, "min_coverage": 0}, "nothing to check"),
        ({"min_accuracy": 80}, "--min-accuracy is 80"),
        ({"min_theme": {"t": float("nan")}}, "--min-theme is nan"),
        ({"min_theme": {"typo": 0.5}}, 'no theme "typo"'),
        ({"min_type": {"reasoning": 0.5}}, 'no type "reasoning"'),
        ({"min_model": {"typo": 0.5}}, 'no model "typo"'),
        ({"min_accuracy": 0.5, "models": ["typo"]}, 'no model "typo"'),
        ({"min_accuracy": 0.5, "margin": 0.1}, "need a baseline"),
    ],
)
def test_a_gate_that_could_not_fail_as_meant_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        failures(side(rows(m="1")), **asked)


def test_failures_are_kept_when_the_checks_do_not_fit(monkeypatch):
    monkeypatch.setattr("assay_analytics.analysis.comparing.gate._MOST_BYTES", 100)
    assert failures(side(rows(a="1", b="1", c="0")), min_accuracy=0.5) == ["c accuracy"]
