import pytest

from tests.analytics.analysis.report.frames import Answer, answers, frame_of
from tests.cli.tables.test_report_tables import printed, section


@pytest.mark.parametrize(("second_cost", "shown"), [(0.5, "2.50"), (float("nan"), "2.00+")])
def test_a_report_shows_cost_and_latency_and_marks_a_partial_cost(second_cost, shown):
    first = Answer("m", "1", "correct", cost=2, latency=1, prompt_tokens=1200, completion_tokens=30)
    frame = frame_of([first, Answer("m", "2", "incorrect", cost=second_cost, latency=3)])
    table = section(printed(frame, sections=["usage"]), "Usage")
    assert ["m", shown, "1,200", "30", "2.00", "2.90"] in [line.split() for line in table.splitlines()]
    assert ("+ marks" in table) == shown.endswith("+")


def test_unknown_usage_is_not_shown_as_free():
    assert "no figures for usage" in printed(frame_of(answers(correct=2)), sections=["usage"])
