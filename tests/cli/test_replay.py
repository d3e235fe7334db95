import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import assay
from assay.client.matrices import matrix_of, read_matrix
from assay.v1.events_pb2 import AnswerScored
from tests.analytics.analysis.audit.exam import row
from tests.support.cli import app


@pytest.fixture(autouse=True)
def _results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{n},t{n % 5},{int(n % 4 > 0)},{int(n % 7 == 0)}" for n in range(200)]
    Path("m.csv").write_text("\n".join(["question_id,category,a,b", *lines]))


def replay(line):
    return CliRunner().invoke(app, ["replay", *line.split()], catch_exceptions=False).stdout


def test_a_matrix_is_replayed_by_every_method_at_the_same_calls():
    result = json.loads(replay("m.csv --adaptive 20% --adaptive 1 --seeds 3 --json"))
    methods = ["default", "rele", "uniform_each", "uniform_shared"]
    assert [(r["method"], r["calls"]) for r in result["rows"]] == [(m, n) for n in (80, 400) for m in methods]
    assert [r["score_error"]["value"] < 1e-9 for r in result["rows"]] == [False] * 4 + [True] * 4

    shown = replay("m.csv --seeds 2")
    assert ("In full: 400 calls." in shown, "30% rele" in shown, "No row for rele" in shown) == (True,) * 3
    assert "Worse" in replay("m.csv --decide worse --baseline a --seeds 2")
    assert json.loads(replay("m.csv --new b --precision 10 --seeds 1 --json"))["models"] == ["b"]


def test_a_run_is_replayed_once_every_model_has_every_answer():
    with assay.Client() as client:
        rows = [row(n, model, passed=n % 4 < level) for model, level in (("a", 3), ("b", 1)) for n in range(40)]
        client.judge([*rows, row(0, "c")], name="r")
        with pytest.raises(assay.InputError, match='"c" has answers to 1 of 40 items'):
            client.replay("r")
        result = client.replay("r", adaptive=0.5, models=["b", "a"], seeds=2)
    assert (result.full_calls, result.full_cost, result.rows[0].calls, result.rows[0].spearman.value) == (
        (80, None, 40, 1)
    )


def test_repeats_are_averaged_and_all_paid_for():
    outcomes = {"q1": ["correct", "refused"], "q2": ["correct", "undecided"], "q3": ["judge_failed"] * 2}
    answers = [AnswerScored(model="a", item_id=q, outcome=o, cost=0.5) for q, own in outcomes.items() for o in own]
    matrix = matrix_of("r", ["a"], 3, answers)
    np.testing.assert_equal((matrix.scores, matrix.calls, matrix.costs), ([[0.5, 1, np.nan]], [[2] * 3], [[1] * 3]))
    answers[0].ClearField("cost")
    assert matrix_of("r", ["a"], 3, answers).costs is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", ",主题,a,b\n0,甲,TRUE,0.5\n1,乙,错,\n"),
        ("m.jsonl", '{"theme": "x", "a": true, "b": 0.5}\n{"theme": "y", "a": 0, "b": null}\n'),
    ],
)
def test_cells_may_be_words_fractions_or_empty(name, text):
    Path(name).write_text(text, encoding="utf-8")
    matrix = read_matrix(name)
    np.testing.assert_equal((matrix.models, matrix.scores), (["a", "b"], [[1, 0], [0.5, np.nan]]))
    assert len(set(matrix.stratum)) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,a\n1,1\n2,75\n", 'row 3: "a" has "75", which is no score'),
        ("id,a\n1,nan\n", "no score"),
        ("id,a\n1,1\n1,0\n", "row 3: its id is also that of m.csv, row 2"),
        ("id,a,b\n1,1,\n", '"b" has no score on any item'),
        ("id,theme\n1,x\n", "no model's column"),
        ("id,a,b\n1,1\n", "row 2: the header has 3 cells"),
        ("1,0\n0,1\n", "no header"),
        ("id,a\n", "no results"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_place(text, cause):
    Path("m.csv").write_text(text)
    with pytest.raises(assay.InputError, match=cause):
        read_matrix("m.csv")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--seeds 0", "--seeds cannot be 0"),
        ("--decide worse", "go together"),
        ("--decide worse --baseline z", 'no model "z"'),
        ("--decide best --precision 1", "one of them"),
        ("--decide best --model a", "only one"),
        ("--adaptive 0.1%", "at least 0.01"),
    ],
)
def test_options_that_cannot_work_are_refused(line, cause):
    with pytest.raises(assay.InputError, match=cause):
        replay(f"m.csv {line}")
