import os
import sys
import termios

import pytest

from assay_cli.wrapping import wrapped


@pytest.fixture
def terminal():
    """Thirty columns wide."""
    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 30))
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(device, "w") as stream:
        yield shown, stream


@pytest.mark.parametrize(
    "lines",
    [
        ["The server does not answer.", "`assay up --help` says more."],
        ["It goes on. To stop it:", "assay cancel 'my long exam'"],
        ["Error: cannot read", "my exams/the first-year paper.csv,", "row 2."],
        ["There is no run named", '"the spring exam".'],
        ["The column is unknown. Give", "--column Frage=question."],
        ["稀土永磁材料的主题 is not a", "theme."],
    ],
)
def test_a_message_wraps_between_paths_and_commands(terminal, monkeypatch, lines):
    monkeypatch.setattr(sys, "argv", ["assay", "run", "./my exams/the first-year paper.csv"])
    assert wrapped(" ".join(lines)) == " ".join(lines)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal[1])
        assert wrapped(" ".join(lines)).splitlines() == lines


@pytest.mark.parametrize("words", [["run", "absent.csv", "--model", "m"], ["export", "exam", "--format", "pdf"]])
def test_errors_fit_the_terminal(embedded_user, terminal, words):
    shown, stream = terminal
    embedded_user.environment["TERM"] = "dumb"
    assert embedded_user.start(*words, stderr=stream).wait(60) == 2
    lines = shown.read(4096).decode().splitlines()
    assert any(line.startswith("Error:") for line in lines)
    assert max(map(len, lines)) <= 30
