import os

import pytest

from tests.support.cli import User, known_outcomes, questions


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    with User(tmp_path_factory.mktemp("pipes")) as user:
        user.client().judge([row | {"model": "m", "reply": "A"} for row in questions(3)], name="exam")
        yield user


@pytest.mark.parametrize("line", ["--help", "--version", "answers exam", "runs --json", "watch --from-start"])
def test_a_closed_pipe_ends_a_command_quietly(owner, closed_pipe, line):
    process = owner.start(*line.split(), stdout=closed_pipe)
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, [one for one in said.splitlines() if "Watching" not in one]) == (141, [])


def test_a_run_that_nobody_reads_still_finishes(embedded_user, closed_pipe):
    user = embedded_user
    endpoint = user.serve("knows-3")
    process = user.start("run", user.write(questions(20)), "--model", "knows-3", stdout=closed_pipe, stderr=closed_pipe)
    assert process.wait(60) == 141
    assert user.outcomes() == known_outcomes(["knows-3"], 20)
    assert len(endpoint.calls) == 20
