import json

from typer.testing import CliRunner

from tests.support.cli import app, questions


def test_a_run_is_estimated_stopped_by_its_budget_and_finished_without_one(embedded_user, monkeypatch):
    def run(*flags, status=0):
        result = CliRunner().invoke(app, ["run", str(items), "--model", "knows-3", "--limit", "20", *flags])
        assert result.exit_code == status, result.output
        return result

    user = embedded_user
    monkeypatch.chdir(user.folder)
    endpoint = user.serve("knows-3", input_price=1000, output_price=2000)
    items = user.write(questions(40))
    estimate = json.loads(run("--dry-run", "--json").stdout)
    assert (estimate["models"][0]["calls"], endpoint.calls) == (20, [])

    stopped = run("--budget", "0.1", status=1)
    assert "of a budget of 0.10" in stopped.stdout
    assert "higher --budget, or --budget none" in stopped.stderr
    report = json.loads(run("--budget", "none", "--json").stdout)
    assert (report["models"][0]["total"], len(endpoint.calls)) == (20, 20)
