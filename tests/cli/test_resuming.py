import signal
import time

import pytest

from tests.support.cli import Gate, User, assay_up, finished, known_outcomes, questions, until

ITEMS, CONCURRENCY = 120, 4
KNOWN = known_outcomes(["knows-7"], ITEMS)


def in_mid_run(user):
    """Start a run, and hold it with 40 replies sent and every further call in flight."""
    gate = Gate(40)
    endpoint = user.serve("knows-7", script=gate, concurrency=CONCURRENCY)
    command = ("run", user.write(questions(ITEMS)), "--model", "knows-7")
    process = user.start(*command)
    gate.wait_until_holding(CONCURRENCY)
    assert user.run in process.stderr.readline()
    return gate, endpoint, command, process


def test_ctrl_c_keeps_the_calls_in_flight_and_the_same_command_finishes(embedded_user):
    user = embedded_user
    gate, endpoint, command, process = in_mid_run(user)
    process.send_signal(signal.SIGINT)
    assert any("the same command finishes" in line for line in process.stderr)
    gate.limit += CONCURRENCY
    finished(process, 130)
    assert user.client().status(user.run).progress.state == "interrupted"

    asked = len(endpoint.calls)
    gate.open()
    user.assay(*command)
    assert user.outcomes() == KNOWN
    assert len(endpoint.calls) - asked == ITEMS - 40 - CONCURRENCY


def test_a_second_ctrl_c_abandons_the_calls_in_flight_without_a_traceback(embedded_user):
    _, _, _, process = in_mid_run(embedded_user)
    process.send_signal(signal.SIGINT)
    assert any("Ctrl-C again" in line for line in process.stderr)
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in finished(process, 130).stderr
    assert embedded_user.client().status(embedded_user.run).progress.replied == 40


def test_a_cancel_that_waits_is_shown_and_can_be_forced(user):
    gate, _, _, process = in_mid_run(user)
    assert "--force" in user.assay("cancel", user.run).stderr
    assert "cancelling" in user.assay("status", user.run).stdout
    user.assay("cancel", user.run, "--force")
    ended = finished(process, 1)
    assert "The run is cancelling" in ended.stderr
    assert "The run is cancelled" in ended.stderr
    assert "estimates from a fair sample, 40 of" in ended.stdout
    gate.open()


def test_after_kill_9_the_same_command_asks_only_what_was_not_committed(embedded_user):
    user = embedded_user
    gate, endpoint, command, process = in_mid_run(user)
    process.kill()
    process.wait()
    gate.open()

    user.assay(*command)
    assert user.outcomes() == KNOWN
    assert len(endpoint.calls) <= ITEMS + 3 * CONCURRENCY


def test_ctrl_c_leaves_a_shared_run_going(shared_user):
    user = shared_user
    gate, endpoint, command, process = in_mid_run(user)
    process.send_signal(signal.SIGINT)
    assert f"assay cancel {user.run}" in finished(process, 130).stderr
    gate.open()

    client = user.client()
    until(lambda: client.status(user.run).progress.state == "complete")
    user.assay(*command)
    assert user.outcomes() == KNOWN
    assert len(endpoint.calls) == ITEMS


def test_a_cancelled_run_stops_and_its_command_resumes_it(user):
    gate, endpoint, command, process = in_mid_run(user)
    user.assay("cancel", user.run)
    endpoint.latency = 0.5  # So that the run cannot end before its planner has heard.
    gate.open()
    assert "The run is cancelled" in finished(process, 1).stderr
    assert len(endpoint.calls) < ITEMS

    endpoint.latency = 0
    user.assay(*command)
    assert user.outcomes() == KNOWN
    assert len(endpoint.calls) == ITEMS


@pytest.fixture
def operator(tmp_path):
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as somebody:
        yield somebody


def test_a_run_and_its_command_outlive_kill_9_of_every_service(operator):
    gate, endpoint, _, process = in_mid_run(operator)
    # All in one run, since each death may cost a wait for the broker to deliver again.
    for service in ("analytics", "scorer", "judge", "generator"):
        operator.backbone.kill(service)
        if service != "generator":
            gate.limit += 2 * CONCURRENCY
            gate.wait_until_holding(CONCURRENCY)
    gate.open()

    assert "70.0%" in finished(process).stdout
    assert operator.outcomes() == KNOWN
    assert len(endpoint.calls) <= ITEMS + 3 * CONCURRENCY
