import re

import pytest
from typer.testing import CliRunner

from assay_cli.main import build_app
from tests.support.cli import known_outcomes, questions

OPTIONAL = {"nats", "openpyxl", "pint", "prometheus_client", "psycopg", "pyarrow", "sympy", "torch"}


def test_an_embedded_run_of_choice_items_loads_no_heavy_library_that_it_does_not_use(embedded_user):
    user = embedded_user
    user.serve("knows-3", "knows-9")
    user.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    done = user.assay("run", user.write(questions(10)), "--model", "knows-3", "--model", "knows-9")

    loaded = set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))
    assert {"assay_generator", "assay_judge", "assay_scorer"} <= loaded
    assert not loaded & OPTIONAL
    assert user.outcomes() == known_outcomes(["knows-3", "knows-9"], 10)


def test_help_lists_every_command_with_its_summary():
    def lines(words):
        return sorted(CliRunner().invoke(build_app(words), ["--help"]).stdout.splitlines())

    assert lines(["--help"]) == lines(None)


@pytest.mark.parametrize("words", [["runs", "--json"], ["--", "runs", "--json"]])
def test_a_command_runs_wherever_its_name_stands(embedded_user, words):
    assert embedded_user.assay(*words).stdout == "[]\n"
