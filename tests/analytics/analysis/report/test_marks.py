import pytest

from assay.plain import to_plain
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.responses import (
    analytic_response,
)
from tests.analytics.analysis.report.frames import Answer, answers, frame_of


def reasoned(*rows):
    return [
        Answer("m", f"q{n}", outcome, theme, "reasoning", subtheme=subtheme, process=process)
        for n, (theme, subtheme, process, outcome) in enumerate(rows)
    ]


def figures(marks):
    return marks["process"], marks["final"], marks["combined"]


def test_marks_roll_up_from_subfield_to_discipline():
    rows = reasoned(
        ("physics", "general", 1, "incorrect"),
        ("physics", "optics", 3, "incorrect"),
        ("chemistry", "general", 4, "correct"),
        ("biology", "", 0, "refused"),
    )
    (model,) = to_plain(analytic_response(build_report(frame_of(rows + answers(correct=9))), pb.GetMarksResponse))[
        "models"
    ]
    assert figures(model["marks"]) == pytest.approx((2, 1.25, 1.625))
    assert figures(model["marks_by_theme"]["physics"]) == pytest.approx((2, 0, 1))
    assert {
        (theme, subtheme): marks["combined"]
        for theme, own in model["marks_by_subtheme"].items()
        for subtheme, marks in own["by_subtheme"].items()
    } == pytest.approx({("physics", "general"): 0.5, ("physics", "optics"): 1.5, ("chemistry", "general"): 4.5})


@pytest.mark.parametrize(
    ("other", "expected", "reason"),
    [
        ("correct", (None, 2.5, None), "takes a model as judge"),
        ("undecided", (None, None, None), "under 95% is settled"),
    ],
)
def test_a_mark_that_few_answers_have_is_withheld(other, expected, reason):
    report = to_plain(build_report(frame_of(reasoned(("t", "", 0, "refused"), ("t", "", -1, other)))))
    assert figures(report["models"][0]["marks"]) == expected
    assert any(note.startswith("Marks: ") and reason in note for note in report["notes"])
