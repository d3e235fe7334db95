"""The tables of CREA-Eval, SuperCLUE-Science and ReLE."""

import csv

import pytest
from typer.testing import CliRunner

import assay
from assay.reporting.tables import papers
from assay.reporting.tables.latex import as_latex
from assay.reporting.tables.markdown import as_markdown
from assay.reporting.tables.spreadsheet import as_csv
from assay.v1.analytics_pb2 import MeanMarks, ModelReport, Report, SampleReport, Score, SubthemeMarks
from tests.support.cli import app
from tests.support.reports import replies


def score(right, unsettled=0, total=100):
    settled = total - unsettled
    span = [right / total, (right + unsettled) / total]
    return {
        "accuracy": right / settled,
        "accuracy_range": span,
        "total": total,
        "settled": settled,
        "provisional": unsettled > 5,
    }


def report_of(*scores, **fields):
    return Report(models=[ModelReport(model=f"m{n}", **one) for n, one in enumerate(scores)], **fields)


def places(report, column=1):
    return [row[column].place for row in papers.themes_and_types(report).rows]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([(90,), (80,), (70,), (70,), (60,)], [1, 2, 3, 3, 0]),
        ([(90,), (90,), (90,), (80,)], [1, 1, 1, 0]),
        ([(90, 2), (80,), (79, 2), (70,)], [1, 0, 0, 0]),
        ([(90,), (80,), (70,), (10, 65)], [1, 2, 0, 0]),
        ([(90, 10), (80,)], [0, 2]),
        ([(90,)], [0]),
    ],
)
def test_a_place_is_marked_only_if_no_unsettled_answer_can_change_it(scores, expected):
    assert places(report_of(*(score(*one) for one in scores))) == expected


def test_answers_that_are_yet_to_be_asked_leave_a_place_open():
    assert places(report_of(score(90), score(80) | {"unreached": 50})) == [0, 0]
    models = score(90) | {"by_theme": {"a": Score(**score(50))}}, score(80)
    assert places(report_of(*models, themes=["a", "b"]), 2) == [1, 0]
    assert places(report_of(*models, themes=["a", "b"], sampling=SampleReport()), 2) == [0, 0]


def test_each_form_marks_places_and_csv_keeps_numbers_plain():
    table = papers.themes_and_types(report_of(score(90, 2), score(80), score(10, 50))).for_paper()
    assert "| m0 | **91.8¹** (90.0–92.0) |\n| m1 | **80.0²** |\n| m2 | 10.0–60.0 |" in as_markdown(table)
    assert r"m1 & \textbf{80.0}\textsuperscript{2} \\" in as_latex(table)
    assert list(csv.reader(as_csv(table).splitlines()))[:4] == [
        ["Model", "Overall", "Overall (if rest wrong)", "Overall (if rest right)", "Overall (place)"],
        ["m0", "91.8", "90.0", "92.0", "1"],
        ["m1", "80.0", "", "", "2"],
        ["m2", "", "10.0", "60.0", ""],
    ]


def test_marks_roll_up_from_subfield_to_discipline_and_a_withheld_one_stays_out():
    subfields = SubthemeMarks(by_subtheme={"optics": MeanMarks(combined=4.5), "quanta": MeanMarks(final=5)})
    marks = {"marks": MeanMarks(combined=2), "marks_by_theme": {"physics": MeanMarks(combined=3)}}
    report = report_of(marks | {"marks_by_subtheme": {"physics": subfields}}, {}, themes=["metals", "physics"])
    assert papers.marks_by_subfield(report, "combined").texts()[1:] == [
        ["Overall", "2.00", "–"],
        ["physics", "3.00", "–"],
        ["physics: optics", "4.50", "–"],
        ["physics: quanta", "–", "–"],
    ]


def printed(command):
    text = CliRunner().invoke(app, [*command.split(), "--format", "csv"], catch_exceptions=False).stdout
    return list(csv.reader(text.partition("\n\n")[0].splitlines()))


def test_f_and_diff_by_theme_are_the_reports():
    rows = [
        {"id": f"{theme}{kind}{n}", "type": kind, "theme": theme, "question": f"{theme} {kind} {n}?"}
        | {"reference": "tin", "model": "m", "reply": "tin", "label": "correct" if n < right else "incorrect"}
        for theme, rights in {"=a": (4, 4), "b": (4, 1), "c": (3, 2)}.items()
        for kind, right in zip(("fill_blank", "short_answer"), rights, strict=True)
        for n in range(4)
    ]
    with assay.Client() as client:
        client.judge(rows, name="exam", judge="labels")
        diffs = client.report("exam").models[0].decoupling
    assert printed("report exam --table f-by-theme") == [
        ["Model", "Overall", "'=a", "b", "c"],
        ["m", "0.583", "1.000", "0.250", "0.500"],
    ]
    written = printed("report exam --table diff-by-theme")[1][1:4]
    assert written == [f"{diffs[theme].number_value:+.3f}" for theme in ("=a", "b", "c")]
    with pytest.raises(assay.NotFoundError, match="It has no reasoning items"):
        printed("report exam --table marks-by-subfield")


def test_groups_and_price_bands_of_a_run_and_of_a_board():
    with assay.Client() as client:
        client.judge([*replies("a", 8), *replies("b", 6), *replies("c", 2)], name="exam", suite="metal")
    for source, domain in (("exam", "metals"), ("board:metal", "metal")):
        groups = printed(f"portfolio {source} --table groups --group paid=a,b --group open=c --group all=a,b,c")
        assert groups[0][1:4] == ["paid (%)", "open (%)", "paid against open"]
        assert [row[:4] for row in groups[1:]] == [[name, "87.5", "25.0", "+62.5"] for name in ("Overall", domain)]
        bands = printed(f"portfolio {source} --table price-bands --price a=9 --price b=2 --price c=1 --band 5")
        assert [row[:5] for row in bands[1:]] == [
            ["0 to under 5", "2", "50.0", "b", "75.0"],
            ["5 or more", "1", "100.0", "a", "100.0"],
        ]
    for name, way_out in (("groups", "--group commercial="), ("price-bands", "--price MODEL=P")):
        with pytest.raises(assay.NotFoundError, match=way_out):
            printed(f"portfolio exam --table {name}")
    with pytest.raises(assay.InputError, match="assay portfolio RUN"):
        printed("report exam --table groups")
