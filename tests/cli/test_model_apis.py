"""Choosing an API from the command line."""

import json

import pytest
from typer.testing import CliRunner

from tests.support.cli import app
from tests.support.endpoint import ScriptedEndpoint
from tests.support.model_apis import PATHS, answer

VERDICT = '{"verdict": "correct"}'
ITEMS = [
    {"type": "choice", "question": "Which is a lanthanide?", "options": {"A": "iron", "B": "cerium"}, "reference": "B"},
    {"type": "short_answer", "question": "Why is the sky blue?", "reference": "Air scatters short waves the most."},
]


def assay(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize(("api", "judges_api"), [("anthropic", "responses"), ("responses", "anthropic")])
def test_a_model_and_its_judge_each_speak_their_own_api(tmp_path, monkeypatch, api, judges_api):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exam.jsonl").write_text("\n".join(map(json.dumps, ITEMS)))
    with (
        ScriptedEndpoint(lambda request: answer(request, "Answer: B"), path=PATHS[api]) as model,
        ScriptedEndpoint(lambda request: answer(request, VERDICT), path=PATHS[judges_api]) as judge,
    ):
        where = "--model", "m", "--base-url", model.url, "--api", api
        report = assay(
            "run", "exam.jsonl", *where, "--judge", "j", "--judge-base-url", judge.url, "--judge-api", judges_api
        )
        assert (report["models"][0]["accuracy"], len(model.calls), len(judge.calls)) == (1, 2, 1)
        assert assay("doctor", *where)["ok"]
        assert model.calls[2]["max_tokens" if api == "anthropic" else "max_output_tokens"] == 16
