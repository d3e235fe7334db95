"""`assay report` as a file and as tables."""

import pytest
from typer.testing import CliRunner

import assay
from tests.support.cli import app
from tests.support.reports import replies, view_model_in


def report(*arguments):
    return CliRunner().invoke(app, ["report", "exam", *map(str, arguments)], catch_exceptions=False)


def test_the_file_and_the_tables_are_of_the_chosen_grading_and_models(tmp_path):
    with assay.Client() as client:
        client.judge([row | {"label": "correct"} for row in (*replies("a", 2), *replies("b", 4))], name="exam")
        client.rejudge("exam", "labels", shadow=True)
    chosen = ("--grading", "labels", "--model", "a", "--language", "zh")
    report("--html", tmp_path / "r.html", *chosen)
    view_model = view_model_in(tmp_path / "r.html")
    assert [(model["model"], model["accuracy"]) for model in view_model["report"]["models"]] == [("a", 1.0)]
    assert view_model["record"]["judge"]["name"] == "labels"
    printed = report("--format", "markdown", "--table", "themes", *chosen).stdout
    assert printed == view_model["tables"]["themes"]["zh"]["markdown"]
    assert "| a | 100.0 |" in printed
    with pytest.raises(assay.NotFoundError, match="No model's cost is known"):
        report("--format", "markdown", "--table", "cost")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--html r.html --json", "--html and --json do not go together"),
        ("--format latex --full", "not for --format"),
        ("--table themes", "Add --format"),
        ("--language zh", "is for --html and --format"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(arguments, cause):
    with pytest.raises(assay.InputError, match=cause):
        report(*arguments.split())
