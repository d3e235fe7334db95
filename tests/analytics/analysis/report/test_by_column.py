"""Scores by the user's own columns."""

import csv
import io

import pytest
from rich.console import Console

import assay
from assay.client.connection import calls_through
from assay.domain.text import natural_order
from assay.plain import to_plain
from assay.reporting.tables.columns import in_full
from assay.v1.answers_pb2 import AnswerFilter, ListAnswersRequest
from assay_analytics.analysis.columns import MAX_VALUES, Column
from assay_analytics.analysis.frame import Grouping
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.by_column import add_column
from assay_cli.tables.report import print_report
from tests.analytics.analysis.audit.exam import row
from tests.analytics.analysis.sampled.frames import sampled
from tests.analytics.analysis.sampled.test_sampled_report import RELE, uneven


def cells(n):
    return {
        "学科": "xy"[n % 2],
        "Twin": "xy"[n % 2],
        "Difficulty": ["hard", "Hard ", "easy", ""][n % 4],
        "难度": [10, 2, 1.5][n % 3],
        "领域": "optics" if n < 3 else "",
        "Chapter": f"ch{n}" if n in (2, 10) else "",
        "来源": "book",
        "年级 (Grade)": "难易中"[n % 3],
        "Accuracy": "=1+1",
        "Level": "one" if n else "",
        "level": "other",
        "points": 1 + n % 3,
    }


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    rows = [
        row(n, model, passed=n % 4 == 2 or (model, repeat, n % 4) == ("good", 0, 0), repeat=repeat, **cells(n))
        for model in ("good", "poor")
        for n in range(12)
        for repeat in range(2)
    ]
    with assay.Client("", home=tmp_path_factory.mktemp("home")) as opened:
        opened.judge(rows, name="exam", columns={"Chapter": "subtheme"})
        opened.judge([row(n, serial=n, note="长" * 201) for n in range(MAX_VALUES + 1)], name="wide")
        yield opened


def test_a_column_that_repeats_the_theme_has_its_scores_with_points_and_repeats(client):
    for model in to_plain(client.report("exam", by="Twin"))["models"]:
        assert model["by"]["Twin"].keys() == {"x", "y"}
        for value, score in model["by"]["Twin"].items():
            assert score == model["by_theme"][value]


def test_a_sampled_run_weighs_a_column_as_it_does_the_themes():
    frame = sampled(uneven(), RELE)
    report = build_report(frame)
    add_column(report, frame, Column("twin", "", Grouping(frame.items.themes, frame.items.theme)))
    (model,) = report.models
    assert model.total < len(frame.items.ids)
    for theme, wanted in model.by_theme.items():
        own = model.by["twin"].by_value[theme]
        figures = [(one.score, one.chance, one.total, *one.score_interval) for one in (own, wanted)]
        assert figures[0] == pytest.approx(figures[1])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ＤＩＦＦＩＣＵＬＴＹ", ["easy", "hard", ""]),
        ("难度", ["1.5", "2", "10"]),
        ("学科", ["x", "y"]),
        ("领域", ["optics", ""]),
        ("chapter", ["ch2", "ch10", ""]),
        ("Source", ["book"]),
        ("Type", ["choice"]),
        ("points", ["1", "2", "3"]),
        ("Level", ["one", ""]),
        ("level", ["other"]),
    ],
)
def test_each_value_is_a_group_that_leads_to_its_answers(client, name, values):
    report = client.report("exam", by=name, models="good")
    scores = to_plain(report)["models"][0]["by"][name]
    assert list(report.columns[0].values) == list(scores) == values
    assert sum(score["total"] for score in scores.values()) == 24
    for value, score in scores.items():
        wanted = AnswerFilter(models=["good"], columns={name: {"values": [value]}})
        listed = calls_through(client)("ListAnswers", ListAnswersRequest(run="exam", filter=wanted))
        assert listed.total == score["total"]
        assert sum(one.outcome == "correct" for one in listed.answers) == score["outcomes"]["correct"]


def test_an_export_has_intervals_and_names_the_blank_group(client):
    heads, good, *_ = csv.reader(io.StringIO(client.tables("exam", by="difficulty", format="csv")))
    assert heads[1::3] == ["easy", "hard", "(blank)"]
    assert good[1::3] == ["100.0", "25.0", "0.0"]
    assert all(good[2::3] + good[3::3])
    assert "（空白）" in client.tables("exam", by="difficulty", language="zh")


def test_a_column_may_have_the_name_of_a_heading(client):
    (table,) = in_full(client.report("exam", by="Accuracy", models="poor"))
    assert table.heads.count("Accuracy") == 2
    assert table.texts()[1][:2] == ["=1+1", "25.0%"]


@pytest.mark.parametrize(
    ("run", "by", "said"),
    [
        ("exam", "dificulty", 'Choose from "theme", "type", "Accuracy", "Chapter", "Difficulty"'),
        ("exam", "capability", "Choose from"),
        ("exam", "", "Choose from"),
        ("exam", list("abcdefghijk"), "At most 10 columns"),
        ("wide", "serial", "over 500 different values"),
        ("wide", "note", "over 200 characters"),
    ],
)
def test_a_column_that_gives_no_groups_is_refused(client, run, by, said):
    with pytest.raises(assay.AssayError, match=said):
        client.report(run, by=by)


@pytest.mark.parametrize("name", ["grade", "年级", "年级 (Grade)"])
def test_a_column_in_two_languages_goes_by_either_and_its_levels_rise(client, name):
    assert list(to_plain(client.report("exam", by=name))["models"][0]["by"][name]) == ["易", "中", "难"]


@pytest.mark.parametrize("sections", [[], ["calibration"]])
def test_scores_by_a_column_come_without_notes_on_other_figures(client, sections):
    print_report(client.report("exam", by="Twin"), Console(file=(shown := io.StringIO())), sections)
    assert ("Calibration" in shown.getvalue()) == bool(sections)


def test_the_start_of_a_runs_name_leads_to_the_run(client):
    client.judge([row(0)], name="quiz-limit-1")
    with pytest.raises(assay.AssayError, match='Did you mean "quiz-limit-1"'):
        client.report("quiz")


def test_numbers_sort_by_size_then_texts_then_blanks():
    values = ["-3", "0.25", "0.5", "2", "10", "1,000", "Easy", "medium", "hard", "a", "Level 2", "level 10", "nan", ""]
    assert sorted(sorted(values), key=natural_order) == values
