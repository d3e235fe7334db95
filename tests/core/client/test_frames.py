"""Runs from DataFrames, results as DataFrames, and how results show in a notebook."""

import math
import subprocess
import sys

import datasets
import pandas as pd
import pytest
from IPython.lib.pretty import pretty

import assay
from assay.reporting.tables.report import TABLES
from assay.v1.analytics_pb2 import Report

ITEMS = pd.DataFrame(
    {"question": f"Is {n} even?", "A": "yes", "B": "no", "answer": "AB"[n % 2], "theme": "xy"[n < 3], "year": n % 3}
    for n in range(21)
)
MARKUP = "<img src=x onerror=alert(1)>"


def replies():
    said = {"right": "Answer: " + ITEMS.answer + "\nConfidence: 90", MARKUP: "Answer: A\nConfidence: 60"}
    rows = pd.concat(ITEMS.assign(model=model, reply=reply) for model, reply in said.items())
    essay = {
        "question": "Why?",
        "answer": "It is so.",
        "type": "short_answer",
        "theme": "open",
        "reply": "Perhaps not.",
    }
    return pd.concat([rows, pd.DataFrame(essay | {"model": model} for model in said)])


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    with assay.Client(server="", home=tmp_path_factory.mktemp("home")) as client:
        yield client, client.judge(replies(), suite="parity").name


def test_rows_without_a_name_are_asked_once_in_any_form_and_after_a_corrected_key():
    asked = []

    def model(messages):
        asked.append(messages)
        return "Answer: A"

    examples = pd.DataFrame([{"question": "Is 100 even?", "A": "yes", "B": "no", "answer": "A"}])
    with assay.Client() as client:
        forms = ITEMS, ITEMS.to_dict("records"), datasets.Dataset.from_pandas(ITEMS), ITEMS.assign(answer="A")
        [name] = {client.run(form, model, examples=examples, shots=1).name for form in forms}
        assert len(asked) == len(ITEMS)
        assert "Is 100 even?" in str(asked[0])
        assert client.report(name).models[0].accuracy == 1
        other = client.run(ITEMS.head(3), model, dry_run=True)
        assert other.name != name
        assert "dry run" in pretty(other)


def test_other_replies_are_another_run(judged):
    client, name = judged
    assert client.judge(replies(), suite="parity").name == name
    assert client.judge(replies().assign(reply="Answer: B"), dry_run=True).name != name


def test_answers_have_typed_columns_and_are_left_as_they_were(judged):
    client, name = judged
    answers = [one for page in client.answer_pages(name, with_messages=True) for one in page.answers]
    before = list(map(str, answers))
    frame = assay.to_frame(answers)
    assert list(map(str, answers)) == before
    assert frame.groupby("model").score.sum().to_dict() == {"right": 21, MARKUP: 11}
    assert frame.score.isna().sum() == 2
    assert set(frame.tag_year.dropna()) == {"0", "1", "2"}
    assert (frame.cost.dtype, frame.repeat.dtype, frame.time.dt.tz is None) == ("float64", "Int64", False)
    assert list(assay.to_frame([]).columns) == list(frame.columns.drop("tag_year"))


def test_tables_hold_unrounded_numbers_and_no_score_that_is_provisional(judged):
    client, name = judged
    report = client.report(name)
    ranking = assay.to_frame(report).loc[MARKUP]
    assert list(ranking[["Accuracy", "Accuracy min", "Accuracy max"]]) == pytest.approx([11 / 21, 11 / 22, 12 / 22])
    assert list(ranking[["95% interval low", "95% interval high"]]) == report.models[1].interval
    themes = client.frame(name, "themes").loc[MARKUP]
    assert (themes["x"], themes["open min"], themes["open max"]) == (0.5, 0, 1)
    assert math.isnan(themes["open"])
    assert client.frame(name, by="year").loc[MARKUP, "0"] == pytest.approx(4 / 7)
    assert assay.to_frame(client.board("parity")).loc[MARKUP, "parity"] == pytest.approx(11 / 21)
    [pair] = assay.to_frame(client.compare(name)).itertuples()
    assert pair.difference_low < pair.difference == pytest.approx(10 / 21)


def test_no_table_has_a_number_as_text(judged):
    client, name = judged
    frames = []
    for table in TABLES:
        try:
            frames.append(client.frame(name, table))
        except assay.NotFoundError as error:
            assert table in str(error)
    assert len(frames) >= 5
    texts = [str(cell) for frame in frames for cell in frame.select_dtypes(exclude=["number", "bool"]).to_numpy().flat]
    assert [text for text in texts if text[:1].isdigit()] == []


def test_results_stay_messages_and_show_names_as_text(judged):
    client, name = judged
    assert type(client.report(name)) is Report
    for result in (client.report(name), client.status(name), client.board("parity"), client.compare(name)):
        assert "<img" not in result._repr_html_()
        assert "&lt;img src=x" in result._repr_html_()
        assert MARKUP in pretty(result)
        assert len(pretty(result).splitlines()) < 15


def test_pandas_is_needed_only_for_a_frame():
    script = """
import sys, assay
with assay.Client() as client:
    report = client.report(client.judge([{"question": "Q?", "answer": "x", "model": "m", "reply": "x"}]).name)
report._repr_html_()
assert not {"pandas", "datasets", "IPython"} & set(sys.modules)
sys.modules["pandas"] = None
assay.to_frame(report)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.strip().endswith("Install it with `pip install pandas`.")
