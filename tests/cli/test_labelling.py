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
