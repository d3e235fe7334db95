"""The example package, found by its entry points, embedded and against `assay up`."""

import json
import os
import sys

import pytest

from assay.errors import ConflictError
from tests.support.cli import User, assay_up, known_outcomes, questions
from tests.support.packages import install_extension

KNOWS_7 = """
import re, sys
number = int(re.search(r"crucible (\\d+)", sys.stdin.read())[1])
print("Answer:", "ABCD"[(number + (number % 10 >= 7)) % 4])
"""


def python(code):
    return [sys.executable, "-SI", "-c", code]


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    install_extension(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


@pytest.fixture
def laptop(tmp_path):
    with User(tmp_path) as user:
        yield user


def test_the_target_answers_on_the_backbone(tmp_path):
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as user:
        user.configure("knows-7", api="command", command=python(KNOWS_7))
        user.client().run(questions(10), ["knows-7"], name=user.run)
        assert user.outcomes() == known_outcomes(["knows-7"], 10)


def test_the_target_answers_embedded_and_is_in_the_record(laptop):
    laptop.configure("knows-7", api="command", command=python(KNOWS_7))
    client = laptop.client()
    client.run(questions(10), ["knows-7"], name=laptop.run)
    assert laptop.outcomes() == known_outcomes(["knows-7"], 10)
    target = client.record(laptop.run).models[0].target
    assert (target.name, target.version) == ("command", "1.0.0")
    assert json.loads(target.options_json)["command"][-1] == KNOWS_7


def test_doctor_calls_the_target_and_a_dry_run_does_not(laptop):
    calls = laptop.folder / "calls"
    laptop.configure("agent", api="command", command=python(f"open({str(calls)!r}, 'a').write('x'); print('OK')"))
    assert "agent" in laptop.assay("run", laptop.write(questions(3)), "--model", "agent", "--dry-run").stdout
    assert not calls.exists()
    laptop.configure("typo", api="command", command=["no-such-program"])
    findings = json.loads(laptop.assay("doctor", "--json", status=1).stdout)["findings"]
    found = {one["subject"]: one for one in findings if one["check"] == "model"}
    assert found["agent"]["message"].startswith('api "command" answered')
    assert found["typo"]["status"] == "problem" and "starts with a program" in found["typo"]["message"]
    assert calls.read_text() == "x"


def test_a_program_need_not_read_its_prompt(laptop):
    laptop.configure("m", api="command", command=["echo", "Answer: A"])
    assert laptop.client().run(questions(20), ["m"], name="r").progress.scored == 20


def test_a_program_that_fails_is_not_scored(laptop):
    laptop.configure("m", api="command", command=python("print('Answer: A'); raise SystemExit('out of memory')"))
    client = laptop.client()
    client.run(questions(1), ["m"], name="r")
    [answer] = client.answers("r")
    assert answer.outcome == "generation_failed" and "out of memory" in answer.reason


def test_other_settings_are_another_model_and_an_archive_carries_on(laptop, tmp_path):
    for alias, letter in (("a", "A"), ("b", "B")):
        laptop.configure(alias, api="command", model="same", command=python(f"print('Answer: {letter}')"))
    client = laptop.client()
    client.run(questions(1), ["a"], name="first")
    client.run(questions(1), ["a", "b"], name="second", reuse=True)
    assert {(one.model, one.outcome, one.reused_from) for one in client.answers("second")} == {
        ("a", "correct", "first"),
        ("b", "incorrect", ""),
    }
    client.archive("first", tmp_path / "first.assay")
    client.restore(tmp_path / "first.assay", name="restored")
    assert client.run(questions(2), ["a"], name="restored").progress.scored == 2
    config = tmp_path / "assay.toml"
    config.write_text(config.read_text().replace("Answer: A", "Answer: C"))
    with pytest.raises(ConflictError, match='the target settings of "a" changed'):
        client.run(questions(2), ["a"], name="restored")
