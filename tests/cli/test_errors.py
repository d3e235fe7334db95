import socket

import pytest

from tests.support.cli import KEY, KEY_VARIABLE, known_outcomes, question, questions


@pytest.fixture
def closed_port():
    """Bound, so that nobody else can listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def refusal(user, *arguments, status=2):
    done = user.assay(*arguments, status=status)
    assert done.stdout == ""
    [message] = done.stderr.splitlines()
    return message


def test_a_missing_file_is_named(embedded_user):
    assert "absent.csv: there is no such file" in refusal(embedded_user, "run", "absent.csv", "--model", "m")


def test_a_missing_argument_is_one_line_that_points_to_the_help(embedded_user):
    assert refusal(embedded_user, "report") == "Error: Missing argument 'RUN'. See `assay report --help`."


def test_a_bad_row_is_placed_and_nothing_is_asked_or_stored(user):
    endpoint = user.serve("knows-3")
    path = user.write([*questions(2500), question(2500) | {"reference": "E"}])
    assert 'line 2501: the answer is "E"' in refusal(user, "run", path, "--model", "knows-3")
    assert endpoint.calls == []
    assert user.run not in [run.name for run in user.client().runs()]


def test_an_unknown_run_is_named_as_plain_text(user):
    assert 'no run named "[red]钕"' in refusal(user, "report", "[red]钕")


def test_a_wrong_key_is_said_once_and_the_same_command_finishes_once_it_is_accepted(user):
    endpoint = user.serve("knows-3", api_key_env=KEY_VARIABLE, concurrency=4)
    endpoint.key = "another"
    command = ("run", user.write(questions(100)), "--model", "knows-3")
    done = user.assay(*command, status=1)
    assert done.stdout == ""
    assert len([line for line in done.stderr.splitlines() if KEY_VARIABLE in line]) == 1
    assert KEY not in done.stderr + (user.backbone.log if user.backbone else "")
    assert len(endpoint.calls) <= 12

    endpoint.key = KEY
    user.assay(*command)
    assert user.outcomes() == known_outcomes(["knows-3"], 100)


def test_an_unreachable_endpoint_is_said_once_and_may_be_corrected(embedded_user, closed_port):
    user = embedded_user
    command = ("run", user.write(questions(40)), "--model", "knows-3", "--base-url")
    done = user.assay(*command, f"http://{closed_port}/v1", status=1)
    assert done.stdout == ""
    assert len([line for line in done.stderr.splitlines() if closed_port in line]) == 1

    user.assay(*command, user.serve().url)
    assert user.outcomes() == known_outcomes(["knows-3"], 40)


def test_an_unreachable_server_is_named_with_the_way_out(embedded_user, closed_port):
    embedded_user.environment["ASSAY_SERVER"] = closed_port
    message = refusal(embedded_user, "runs", status=1)
    assert closed_port in message
    assert "`assay up`" in message


def test_a_shared_server_takes_no_address_from_a_client(shared_user):
    endpoint = shared_user.serve("knows-3")
    message = refusal(shared_user, "run", shared_user.write(questions(1)), "--model", "m", "--base-url", endpoint.url)
    assert "aliases (knows-3)" in message
    assert endpoint.calls == []
