import pytest

from assay_analytics.analysis.report.build import build_report
from tests.analytics.analysis.report.frames import answers, frame_of


@pytest.mark.parametrize(("truncated", "noted"), [(5, False), (6, True)])
def test_a_score_that_the_length_limit_holds_down_is_pointed_out(truncated, noted):
    report = build_report(frame_of(answers(correct=100 - truncated, truncated=truncated)))
    assert any("--max-tokens" in note for note in report.notes) == noted


@pytest.mark.parametrize(
    ("items", "repeats", "unstated", "note"),
    [(29, 1, 0, "too few"), (5, 10, 0, "too few"), (30, 1, 31, "most answers state no"), (30, 1, 30, None)],
)
def test_calibration_that_rests_on_little_says_so(items, repeats, unstated, note):
    stated = [row._replace(confidence=0.8) for row in answers(correct=items - 1, incorrect=1)] * repeats
    report = build_report(frame_of(stated + answers(theme="u", correct=unstated)))
    assert report.models[0].calibration.few_stated == (note == "too few")
    assert [note in said for said in report.notes if said.startswith("Calibration")] == [True] * bool(note)
