"""A kind whose items share their question, differ in a column of its own, and have a key but no reference."""

import csv
import json
import os

import pytest

from tests.support.cli import User
from tests.support.endpoint import ScriptedEndpoint
from tests.support.packages import register

PLUGIN = """
from assay.plugins import Kind, Ruling

class Slogan(Kind):
    name = "slogan"
    question_columns, key_columns, needs_reference = ("product",), ("word",), False
    prompts = {"en": {"slogan": "{question} {product}\\nAnswer: <slogan>"}}

    def grade(self, case):
        return Ruling("correct", "It has the word.") if case.item.data["word"] in case.reply else None
"""
RULING = json.dumps({"reason": "No.", "verdict": "incorrect"})


@pytest.fixture
def endpoint():
    with ScriptedEndpoint(lambda call: RULING if call["model"] == "j" else "Answer: So fresh") as served:
        yield served


@pytest.fixture
def user(tmp_path, monkeypatch, endpoint):
    register(tmp_path / "site", {"assay.kinds": {"slogan": "slogans:Slogan"}})
    (tmp_path / "site/slogans.py").write_text(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    with User(tmp_path) as user:
        yield user


def write(user, name, *rows, columns="product,word"):
    (user.folder / name).write_text(f"question,{columns}\n" + "".join(f"Write a slogan.,{row}\n" for row in rows))


def run(user, endpoint, *more, name="r", **expected):
    return user.assay("run", "q.csv", "--model", "m", "--base-url", endpoint.url, "--name", name, *more, **expected)


def test_an_override_lapses_when_a_key_column_changes(user, endpoint):
    write(user, "q.csv", "tea,warm,t", columns="product,word,id")
    run(user, endpoint)
    user.assay("override", "r", "incorrect", "--model", "m", "--item", "t", "--reason", "It lacks the word.")
    write(user, "q.csv", "tea,fresh,t", columns="product,word,id")
    run(user, endpoint)
    user.assay("export", "r", "--output", "out.jsonl")
    answer = json.loads((user.folder / "out.jsonl").read_text())
    assert (answer["outcome"], answer["decided_by"]) == ("correct", "rule")


def test_an_example_may_share_the_question_but_needs_an_answer(user, endpoint):
    write(user, "q.csv", "tea,fresh")
    write(user, "ex.csv", "milk,cool")
    assert "no answer to show" in run(user, endpoint, "--examples", "ex.csv", "--shots", "1", status=2).stderr
    write(user, "ex.csv", "tea,fresh,Fresh tea", "milk,cool,Stay cool", columns="product,word,answer")
    run(user, endpoint, "--examples", "ex.csv", "--shots", "1")
    [call] = endpoint.calls
    assert [turn["content"] for turn in call["messages"] if turn["role"] == "assistant"] == ["Answer: Stay cool"]


def test_a_subset_does_not_depend_on_the_order_of_rows(user, endpoint):
    rows = [f"product {number},fresh" for number in range(7)]
    for name, order in ("a", rows), ("b", rows[::-1]):
        write(user, "q.csv", *order)
        run(user, endpoint, "--limit", "2", name=name)
    asked = [call["messages"][-1]["content"] for call in endpoint.calls]
    assert len(asked) == 4 and set(asked[:2]) == set(asked[2:])


def test_a_judge_and_a_person_grade_it_by_its_columns(user, endpoint):
    write(user, "q.csv", "tea,warm")
    run(user, endpoint, "--judge", "j")
    prompt = endpoint.calls[-1]["messages"][-1]["content"]
    assert '"word": "warm"' in prompt and "whole of a reference" not in prompt
    user.assay("sample", "r", "--size", "1", "--output", "sheet.csv")
    with (user.folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["question"] == "Write a slogan.\nproduct: tea\nword: warm"


def test_runs_graded_by_different_versions_of_it_are_not_ranked_together(user, endpoint):
    write(user, "q.csv", "tea,fresh")
    run(user, endpoint, name="old")
    register(user.folder / "site", {"assay.kinds": {"slogan": "slogans:Slogan"}}, version="2")
    run(user, endpoint, name="new")
    assert "graders of slogan items differ" in user.assay("leaderboard", "old", "new", status=2).stderr
    user.assay("rejudge", "old", "--judge", "rules")
    user.assay("leaderboard", "old", "new")
