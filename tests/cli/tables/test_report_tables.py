import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console

from assay_analytics.analysis.report.build import build_report
from assay_cli.commands.results import Section
from assay_cli.tables.report import print_report
from assay_cli.tables.text import safe
from tests.analytics.analysis.report.frames import Answer, answers, frame_of, seeded_frame


def printed(frame, width=80, sections=tuple(Section)):
    console = Console(file=io.StringIO(), width=width, force_terminal=False)
    print_report(build_report(frame), console, sections)
    return console.file.getvalue()


def section(output, title):
    return "\n".join(part for part in output.split("\n\n") if re.match(f"{title}(, continued)?\n", part))


def rows(output, title):
    return [line.split() for line in section(output, title).splitlines()]


@pytest.mark.parametrize(("models", "themes", "width"), [(1, 60, 80), (30, 3, 80), (8, 12, 120)])
def test_every_name_and_figure_is_whole_and_within_the_width(models, themes, width):
    names = [f"HuggingFaceTB/SmolLM2-{n}M-Instruct" for n in range(models)]
    topics = [f"稀土磁性材料{n}号" for n in range(themes)]
    output = printed(seeded_frame(names, topics, per_cell=2, undecided=0.02), width)
    assert max(map(cell_len, output.splitlines())) <= width
    assert "…" not in output
    table = section(output, "Accuracy by theme")
    assert set(names * (models > 1) + topics) <= set(table.split())
    assert len(re.findall(r"\d+\.\d-\d+\.\d%", table, re.MULTILINE)) >= models * themes


def test_names_wider_than_the_console_fold_and_lose_nothing():
    output = printed(frame_of(answers("Ω" * 150, "稀" * 70, correct=1) + answers("Ω" * 150, "u", refused=1)))
    assert max(map(cell_len, output.splitlines())) <= 80
    assert section(output, "Accuracy by theme").count("稀") % 70 == 0 < output.count("稀")
    assert section(output, "Outcomes").count("Ω") in (150, 300)
    assert "100.0%" in section(output, "Accuracy by theme")


def test_a_range_joins_the_figure_below_full_coverage_and_replaces_it_below_95_percent():
    output = printed(
        frame_of(
            answers("full", correct=90, incorrect=10)
            + answers("most", correct=48, incorrect=48, judge_failed=4)
            + answers("some", correct=10, truncated=20, refused=10, undecided=60)
        ),
        width=120,
    )
    assert "Provisional" in section(output, "Accuracy")
    assert [row for row in rows(output, "Accuracy") if row[0] in ("full", "most", "some")] == [
        ["full", "1", "1", "90.0%", "82.4-94.7%", "100.0%", "25.0%", "100"],
        ["most", "2", "2", "to", "3", "50.0%", "38.5-61.5%", "96.0%", "48.0%", "52.0%", "25.0%", "100"],
        ["some", "3", "2", "to", "3", "10.0-70.0%", "5.3-78.1%", "40.0%", "10.0%", "70.0%", "25.0%", "100"],
    ]
    assert rows(output, "Outcomes")[1][1:] == [
        "Correct",
        "Incorrect",
        "Truncated",
        "Refused",
        "Undecided",
        "Judge",
        "failed",
    ]
    assert ["some", "10", "0", "20", "10", "60", "0"] in rows(output, "Outcomes")


def test_coverage_never_rounds_up_to_complete():
    assert "99.9%" in section(printed(frame_of(answers(correct=2999, pending=1))), "Accuracy")


def test_a_simulated_model_is_marked_wherever_it_is_named():
    output = printed(seeded_frame(["real", "sim/a"], list("vwxyz")))
    assert output.count("sim/a") == output.count("(simulated)") > 9


def test_what_is_missing_is_said_once_and_gets_no_table():
    output = printed(frame_of(answers("a", correct=1) + answers("b", incorrect=1)), sections=())
    assert [output.count(word) for word in ("Short", "Calibration", "Decoupling", "n/a")] == [1, 1, 1, 0]


def test_a_section_prints_only_its_own_tables_or_says_that_it_has_none():
    rows = [Answer("m", "q", "correct", "physics", "reasoning", subtheme="optics", process=4)]
    output = printed(frame_of(rows), sections=["marks"])
    assert "Accuracy" not in output
    assert re.search(r"physics: optics\s+m +4.00 .* 5.00 .* 4.50 ", section(output, "Marks by subfield"))
    assert "no figures for calibration" in printed(frame_of(rows), sections=["calibration"])


def test_a_pipe_gets_no_folded_lines(capsys, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    print_report(build_report(frame_of(answers("m" * 150, correct=1))), Console(force_terminal=False), ["accuracy"])
    assert f"{'m' * 150}    100.0%" in capsys.readouterr().out


def test_an_empty_run_says_so():
    assert "The run has no answers" in printed(frame_of([]))


def test_markup_and_escape_codes_in_names_stay_text():
    name = "[red]:smile:\x1b[2J"
    output = printed(frame_of(answers(name, name, undecided=1, correct=1) + answers("m", "u", correct=1)))
    assert "\x1b" not in output
    assert r"[red]:smile:\x1b[2J" in section(output, "Accuracy by theme")
    assert r"[red]:smile:\x1b[2J" in section(output, "Notes")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\r\n\tb", r"a\r\n\tb"),
        ("\x9b0m\x07", r"\x9b0m\x07"),
        ("\u202eabc\ud800", r"\u202eabc\ud800"),
        ("磁性　[/b] \\frac", "磁性　[/b] \\frac"),
    ],
)
def test_control_characters_are_spelt_out(text, shown):
    assert (safe(text).plain, safe(text).spans) == (shown, [])


def test_a_very_long_name_folds_and_keeps_the_table_whole():
    frame = frame_of(answers("z" * 90, correct=3) + answers("b", incorrect=3))
    assert "continued" not in printed(frame, width=120, sections=["accuracy"])
