"""Instructions from a file of replies to the report, through the embedded services."""

import pytest

from assay import Client
from assay.reporting.tables.instructions import failed
from assay_judge import process

COMMA, QUOTES = "punctuation:no_comma", "startend:quotation"
FIGURES = ("prompt_strict", "instruction_strict", "prompt_loose", "instruction_loose")
REPLIES = ['"a"', 'Sure:\n"a"', '"a, b"', ""]


def rows(replies=REPLIES, **more):
    item = {"question": "Say it.", "instruction_id_list": [COMMA, QUOTES], "model": "m"}
    return [item | {"id": n, "reply": reply} | more for n, reply in enumerate(replies)]


def figures(client, run):
    own = client.report(run).models[0].instructions
    return [getattr(own, name) if own.HasField(name) else None for name in FIGURES]


@pytest.fixture
def client(database_url, monkeypatch):
    monkeypatch.setenv("ASSAY_DATABASE_URL", database_url)
    with Client() as client:
        yield client


def test_the_figures_count_empty_replies_and_overrides_and_survive_an_export(client, tmp_path):
    other = {"id": "x", "question": "2+2?", "answer": "4", "model": "m", "reply": "4"}
    client.judge([*rows(), other], name="r", judge="lexical", skip_rules=True)
    assert figures(client, "r") == [1 / 4, 4 / 8, 2 / 4, 5 / 8]
    assert failed(client.report("r")).texts()[1:] == [[COMMA, "50% (2/4)"], [QUOTES, "50% (2/4)"]]
    for form in ("csv", "jsonl"):
        client.export("r", tmp_path / f"r.{form}")
        client.judge(tmp_path / f"r.{form}", name=form)
        assert figures(client, form) == figures(client, "r")
    client.override("r", "m", "1", "correct", reason="Fine.")
    client.override("r", "m", "2", "incorrect", reason="Agreed.")
    assert figures(client, "r") == [2 / 4, 5 / 8, 2 / 4, 5 / 8]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_pattern_that_runs_out_of_time_settles_nothing_and_spares_the_next_reply(client, monkeypatch):
    monkeypatch.setattr(process, "PROCESSOR_SECONDS", 0.3)
    given = rows(["a" * 60 + "!", "aa"], instruction_id_list=["detectable_format:regex"], kwargs={"pattern": "^(a+)+$"})
    client.judge(given, name="r")
    assert [answer.outcome for answer in client.answers("r")] == ["undecided", "correct"]
    assert figures(client, "r") == [None] * 4
