import json

import openpyxl
import pytest
from typer.testing import CliRunner

import assay
from tests.analytics.analysis.audit.exam import row
from tests.support.cli import app


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_answers_are_read_exported_and_reviewed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hostile = {"question": "[red]哪个\x1b[2J?", "year": "a=b"}
    with assay.Client() as client:
        client.judge([one for m in "abc" for one in (row(0, m), row(1, m, passed=False, **hostile))], name="r")

    shown = command("answers r --outcome incorrect --tag year=a=b --limit 1")
    assert ("Answers that match: 3." in shown, r"[red]哪个\x1b[2J?" in shown, "1 shown" in shown) == (True,) * 3
    assert "Option B: yttrium" in shown
    listed = json.loads(command("answers r --item q0 --model b --model c --json"))
    assert (listed["total"], [answer["model"] for answer in listed["answers"]]) == (2, ["b", "c"])

    assert command("export r --model a --output out.xlsx") == ""
    headings, *rows = openpyxl.load_workbook("out.xlsx").active.values
    assert [(row[0], row[headings.index("tag_year")]) for row in rows] == [("q0", None), ("q1", "a=b")]

    assert "Favoured: B. yttrium (3 of 3 models, 100% of the weight)" in command("item-health r")
    assert [item["difficulty"] for item in json.loads(command("item-health r --by difficulty --json"))["items"]] == [
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("line", "cause"), [("export r --format xlsx", "--output"), ("answers r --tag x", "NAME=VALUE")]
)
def test_bad_options_are_refused(line, cause):
    with pytest.raises(assay.InputError, match=cause):
        command(line)
