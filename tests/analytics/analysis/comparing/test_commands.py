import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from assay.errors import ConflictError, InputError
from tests.analytics.analysis.audit.exam import row
from tests.support.cli import app, questions
from tests.support.endpoint import ScriptedEndpoint

ODD = '<模型 & "x">]]>\uffff'


def replies(wrong, model="m", count=20):
    return [row(n, model, passed=n >= wrong, question=f"{n}\x1b[31m?") for n in range(count)]


def assay(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_file_imported_twice_is_refused_and_another_sample_is_not(client):
    client.judge(replies(0), name="old")
    client.judge(replies(0)[::-1], name="again")
    client.judge(replies(1), name="new")
    assert client.gate("new", baseline="old").passed
    for run, message in (("again", "imported twice"), ("old", "with itself")):
        with pytest.raises(ConflictError, match=message):
            client.gate(run, baseline="old")
    assert "not independent" in client.compare("again", "old").notes[0]
    assert "not independent" in client.leaderboard(["again", "old"]).notes[-1]

    client.rejudge("old", "lexical")
    with pytest.raises(ConflictError, match="add --baseline-grading rules"):
        client.gate("new", baseline="old")
    assert client.gate("new", baseline="old", baseline_grading="rules").passed


def test_two_runs_that_each_asked_and_got_the_same_text_are_not_refused(client):
    with ScriptedEndpoint(lambda request: "Answer: A") as endpoint:
        for name in ("old", "new"):
            client.run(questions(5), "m", name=name, base_url=endpoint.url, fresh=True)
    assert client.gate("new", baseline="old").passed


def test_pairs_and_flips_come_whole_through_pages(client, monkeypatch):
    client.judge([one for wrong in (0, 3, 9, 12) for one in replies(wrong, f"m{wrong}")], name="run")
    whole = client.compare("run")
    monkeypatch.setattr("assay_analytics.api.comparisons._PAGE_PAIRS", 2)
    monkeypatch.setattr("assay_analytics.api.comparisons.PAGE_ROWS", 2)
    assert client.compare("run") == whole
    assert list(client.compare("run", limit=3).pairs) == whole.pairs[:3]
    assert [flip.item_id for flip in client.flips(whole, whole.pairs[1])] == [f"q{n}" for n in range(3, 9)]


def test_the_commands_show_a_regression_and_keep_odd_names_as_text(client, tmp_path):
    client.judge(replies(1, ODD), name="old")
    client.judge(replies(10, ODD), name="new")
    junit = tmp_path / "reports" / "gate.xml"

    gated = assay("gate", "new", "--baseline", "old", "--min-theme", 0.4, "--junit", junit)
    assert gated.exit_code == 1
    assert "A significant drop: -45.0 points" in gated.stdout
    (suite,) = ElementTree.parse(junit).getroot()
    assert (suite.get("tests"), suite.get("failures")) == (str(len(suite)), "1")
    assert suite.find("testcase[failure]").attrib == {"classname": ODD[:-1] + r"\uffff", "name": "regression"}
    assert assay("gate", "old", "--baseline", "new").exit_code == 0

    for wrong in (["--baseline", ""], ["--min-theme", "t=high"], ["--min-model", "0.5"], ["--pair", "m"]):
        junit.unlink()
        assert isinstance(assay("gate", "new", "--min-accuracy", 0.1, "--junit", junit, *wrong).exception, InputError)
        assert ElementTree.parse(junit).find("testsuite/testcase/error") is not None

    compared = assay("compare", "new", "old").stdout
    assert "B better" in compared
    assert r"1\x1b[31m?" in compared
    (pair,) = json.loads(assay("compare", "new", "old", "--json", "--flips", 2).stdout)["pairs"]
    assert (pair["losses"], [flip["item_id"] for flip in pair["flips"]]) == (9, ["q1", "q2"])
    assert "95.0%" in assay("leaderboard", "new", "old").stdout
