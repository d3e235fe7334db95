"""The example package's kind of item, found by its entry point, in processes of their own."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.cli import User, assay_up
from tests.support.endpoint import ScriptedEndpoint
from tests.support.packages import install_extension

ITEMS = Path(__file__).parents[2] / "examples/extension/orderings.csv"
REPLIES = {
    "iron, aluminium, gold": "Answer: Aluminium, iron, gold",
    "Mars, Venus, Saturn, Earth": "Answer: Earth, Venus, Mars, Saturn",
    "铈、镧、钕": "答案：La，Ce，Nd",
}
SCORED = [("correct", 1), ("incorrect", pytest.approx(5 / 6)), ("undecided", None)]


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    install_extension(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    return tmp_path / "site"


@pytest.fixture
def endpoint():
    def reply(call):
        return next(text for shown, text in REPLIES.items() if shown in call["messages"][-1]["content"])

    with ScriptedEndpoint(reply) as served:
        yield served


def run(user, endpoint):
    user.configure("m", base_url=endpoint.url)
    user.assay("run", ITEMS, "--model", "m", "--name", user.run)


def scored(user):
    user.assay("export", user.run, "--output", "answers.jsonl")
    rows = map(json.loads, (user.folder / "answers.jsonl").read_text().splitlines())
    return [(row["outcome"], row["score"]) for row in sorted(rows, key=lambda row: row["item_id"])]


def test_it_is_asked_and_graded_on_the_backbone(tmp_path, endpoint):
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as user:
        run(user, endpoint)
        assert scored(user) == SCORED


def test_its_results_open_without_the_package_and_nothing_is_graded_without_it(tmp_path, endpoint, site):
    with User(tmp_path) as user:
        run(user, endpoint)
        shutil.rmtree(site)
        assert scored(user) == SCORED
        [model] = json.loads(user.assay("report", user.run, "--json").stdout)["models"]
        assert model["by_type"]["ordering"]["settled"] == 2
        refusal = user.assay("rejudge", user.run, "--judge", "lexical", status=2).stderr
        assert 'No installed package has the kind "ordering"' in refusal


def test_a_new_version_of_the_package_grades_again(tmp_path, endpoint, site):
    with User(tmp_path) as user:
        run(user, endpoint)
        [metadata] = site.glob("*.dist-info/METADATA")
        metadata.write_text(metadata.read_text().replace("1.0.0", "1.0.1"))
        (site / "assay_ordering.py").write_text(
            (ITEMS.parent / "assay_ordering.py").read_text().replace("sum(pairs) / len(pairs)", "float(all(pairs))")
        )
        user.assay("rejudge", user.run, "--judge", "rules")
        assert scored(user)[1] == ("incorrect", 0)
        assert len(endpoint.calls) == 3


def test_its_check_names_the_row(tmp_path, endpoint):
    (tmp_path / "items.csv").write_text('question,entries,answer\nOrder them.,"a, b","a, c"\n')
    with User(tmp_path) as user:
        said = user.assay("run", "items.csv", "--model", "m", "--base-url", endpoint.url, status=2).stderr
    assert "items.csv, row 2: the answer must list each of the entries once" in said
    assert not endpoint.calls


def test_a_broken_package_is_named_before_its_items_are_misread(tmp_path, endpoint, site):
    (site / "assay_ordering.py").write_text("import gone")
    with User(tmp_path) as user:
        said = user.assay("run", ITEMS, "--model", "m", "--base-url", endpoint.url, status=2).stderr
    assert 'The kind "ordering"' in said and "gone" in said
    assert not endpoint.calls
