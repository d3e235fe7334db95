"""A disk that fills, a database that refuses, and a server that freezes or dies, as a user meets them."""

import os
import resource
import signal
from contextlib import contextmanager, suppress
from itertools import islice

import psycopg
import pytest

from assay.errors import UnavailableError
from tests.support.cli import Gate, User, assay_up, finished, known_outcomes, outcomes, questions, until

limits_files = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process")


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    """Not the session's, since these tests harm it."""
    with assay_up(tmp_path_factory.mktemp("backbone")) as running:
        yield running


@contextmanager
def no_room_for(*processes):
    _, hard = before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for process in processes:
        resource.prlimit(process, resource.RLIMIT_FSIZE, (1, hard))
    try:
        yield
    finally:
        for process in processes:
            with suppress(ProcessLookupError):
                resource.prlimit(process, resource.RLIMIT_FSIZE, before)


def under_way(user):
    endpoint = user.serve("knows-7", script=(gate := Gate(20)), concurrency=4)
    command = ("run", user.write(questions(60)), "--model", "knows-7")
    process = user.start(*command)
    gate.wait_until_holding(4)
    return endpoint, gate, process, command


def wait_for_line(process, text):
    for line in process.stderr:
        assert "Traceback" not in line
        if text in line:
            return
    raise AssertionError(f"The command ended without saying {text!r}.")


@limits_files
def test_a_full_disk_stops_the_asking_and_costs_no_reply(user):
    endpoint, gate, process, _ = under_way(user)
    writers = map(user.backbone.pid_of, ("generator", "scorer", "analytics")) if user.backbone else [process.pid]
    with no_room_for(*writers):
        wait_for_line(process, "disk is full, so nothing more is asked. Free some space")
        gate.open()
        until(lambda: gate.passed >= 24)
        assert "disk is full" in user.assay("status", user.run).stdout or not user.backbone
        assert len(endpoint.calls) == 24
    finished(process)
    assert (user.outcomes(), len(endpoint.calls)) == (known_outcomes(["knows-7"], 60), 60)


@limits_files
def test_a_user_can_give_up_on_a_full_disk_and_finish_later(embedded_user):
    _, gate, process, command = under_way(embedded_user)
    with no_room_for(process.pid):
        wait_for_line(process, "disk is full")
        gate.open()
        process.send_signal(signal.SIGINT)
        assert "find no room are lost" in finished(process, 130).stderr
    embedded_user.assay(*command)
    assert embedded_user.outcomes() == known_outcomes(["knows-7"], 60)


@pytest.mark.parametrize("table", ["replies", "dispatches"])
def test_a_run_that_postgresql_will_never_store_ends_with_the_cause(tmp_path, postgres, table):
    url = postgres.new_database()
    with assay_up(tmp_path, ASSAY_DATABASE_URL=url) as backbone, User(tmp_path, backbone) as user:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"""
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN RAISE program_limit_exceeded USING MESSAGE = 'the row is too big'; END $$;
                CREATE TRIGGER refuse BEFORE INSERT ON {table} EXECUTE FUNCTION refuse()""")
        endpoint = user.serve("knows-7", concurrency=2)
        ended = user.assay("run", user.write(questions(200)), "--model", "knows-7", status=1)
    assert "the row is too big" in ended.stderr and len(endpoint.calls) < 20


def test_a_client_gives_up_on_a_server_that_has_frozen(shared_user, monkeypatch):
    monkeypatch.setattr("assay.client.backends.KEEPALIVE_MS", 1000)
    monkeypatch.setattr("assay.client.streams.RECONNECT_SECONDS", 0)
    _, gate, process, _ = under_way(shared_user)
    following = shared_user.client().follow(shared_user.run)
    next(following)
    os.kill(server := shared_user.backbone.pid_of("analytics"), signal.SIGSTOP)
    try:
        with pytest.raises(UnavailableError, match="Lost sight"):
            list(following)
    finally:
        os.kill(server, signal.SIGCONT)
    gate.open()
    finished(process)


def test_a_watch_goes_on_where_it_was_when_its_server_died(shared_user):
    watching = shared_user.client().watch()
    _, gate, process, _ = under_way(shared_user)
    seen = list(islice(watching, 20))
    shared_user.backbone.kill("analytics")
    gate.open()
    seen += islice(watching, 40)
    assert outcomes(seen) == known_outcomes(["knows-7"], 60)
    finished(process)
