import json

from typer.testing import CliRunner

import assay
from tests.support.cli import app, question


def test_a_label_changes_its_verdict_only_with_override(tmp_path):
    def verdict_after(*flags):
        assert CliRunner().invoke(app, ["label", "exam", str(labels), *flags]).exit_code == 0
        with assay.Client() as client:
            [answer] = client.answers("exam")
        return answer.outcome, answer.decided_by, answer.author

    with assay.Client() as client:
        client.judge([question(0) | {"model": "m", "reply": "Answer: B"}], name="exam")
    labels = tmp_path / "labels.jsonl"
    labels.write_text(json.dumps({"item_id": "q0", "model": "m", "label": "correct"}))
    assert verdict_after() == ("incorrect", "rule", "")
    assert verdict_after("--override", "B is right too", "--author", "tester") == ("correct", "person", "tester")


def test_the_default_sample_is_the_smallest_that_corrects_each_score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replies = {"many": 35, "few": 4}
    with assay.Client() as client:
        rows = [
            question(n) | {"model": model, "reply": "Answer: B"} for model in replies for n in range(replies[model])
        ]
        client.judge(rows, name="exam")
    assert CliRunner().invoke(app, ["sample", "exam"]).exit_code == 0
    assert (tmp_path / "exam-sample-34.csv").exists()
    with assay.Client() as client:
        client.label("exam", [{"sample_id": one.sample_id, "label": "1"} for one in client.sampled_answers("exam")])
        assert {one.model: one.corrected.labels for one in client.report("exam").models} == {"many": 30, "few": 4}


def test_a_key_is_reviewed_and_an_override_undone():
    def said(*words):
        result = CliRunner().invoke(app, [words[0], "exam", "--item", "q0", *words[1:]])
        assert result.exit_code == 0, result.exception
        with assay.Client() as client:
            [answer] = client.answers("exam")
        return answer.outcome, answer.revision

    with assay.Client() as client:
        client.judge([question(0) | {"model": "m", "reply": "Answer: B"}], name="exam")
    assert said("review-key", "B", "--dry-run") == said("review-key", "--stands") == ("incorrect", 1)
    assert said("review-key", "b") == ("correct", 2)
    assert said("review-key", "--undo") == ("incorrect", 3)
    assert said("override", "correct", "--model", "m", "--reason", "B is right too") == ("correct", 4)
    assert said("override", "--undo", "--model", "m") == ("incorrect", 5)
