import io

import pytest
from rich.console import Console

from assay.domain.money import money
from assay.v1.domain_pb2 import Progress
from assay.v1.runs_pb2 import Estimate, Run
from assay_cli.tables.estimate import print_estimate
from assay_cli.tables.runs import closing_lines, print_runs, print_status
from assay_cli.terminal import show_progress


def printed(show, value):
    show(value, Console(width=120, file=(file := io.StringIO())))
    return file.getvalue()


def test_failures_count_as_scored_nowhere():
    run = Run(name="r", progress=Progress(state="incomplete", total=200, replied=200, scored=200, failed=171))
    assert "29 scored, 171 failed" in printed(print_status, run)
    assert "29/200" in printed(print_runs, [run])
    assert "29 of 200 answers scored" in next(closing_lines(run.progress))


def test_spend_reuse_and_notices_are_shown_and_each_notice_once(capsys):
    progress = Progress(state="running", total=10, scored=5, spent=0.5, budget=2, reused=3, notices=["Mind this."])
    show_progress([progress, progress])
    for text in (capsys.readouterr().err, printed(print_status, Run(progress=progress))):
        assert "0.50 of a budget of 2.00" in text
        assert "3 reused" in text or "3 of the replies" in text
        assert text.count("Mind this.") == 1


@pytest.mark.parametrize(
    ("amount", "text"), [(0, "0.00"), (0.00004, "0.00004"), (0.1234, "0.123"), (12.345678, "12.35")]
)
def test_a_small_amount_does_not_read_as_nothing(amount, text):
    assert money(amount) == text


def test_an_estimate_shows_prompts_as_text_and_no_price_as_unknown():
    prompt = {"messages": [{"role": "user", "content": "[red]\x1b[2J"}]}
    models = [{"name": "a", "calls": 1, "cost": 2}, {"name": "b", "calls": 1}]
    text = printed(print_estimate, Estimate(prompts=[prompt], models=models))
    assert r"[red]\x1b[2J" in text
    assert "unknown" in text
    assert "more than 2.00" in text
