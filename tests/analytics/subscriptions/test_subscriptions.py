import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

import assay
from assay.errors import ConflictError, DeniedError, InputError, LimitError, NotFoundError
from assay.store import events
from assay.store.events import body_of
from assay.store.outbox import Cursor
from assay_analytics.api.feed import read_receipt
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_analytics.store import subscriptions
from tests.analytics.access.teams import serving
from tests.support import warehouse
from tests.support.backbone import quicken
from tests.support.servers import free_port
from tests.support.warehouse import exported, labelled, table

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def shared(database_url, monkeypatch):
    quicken(monkeypatch)
    monkeypatch.setattr(events, "PAGE_ROWS", 3)
    with serving(database_url) as shared, shared.working():
        yield shared


@pytest.fixture
def client(shared):
    return shared.member("alpha", "admin")


def drained(client, name="s", **options):
    return [event for batch in client.subscribe(name, until_caught_up=True, **options) for event in batch]


def scored(found, *fields):
    answers = [event.answer_scored for event in found if event.HasField("answer_scored")]
    return [tuple(getattr(answer, field) for field in fields) for answer in answers]


def held(found):
    with closing(warehouse.connect(":memory:")) as database:
        for event in found:
            warehouse.apply(database, event)
        return table(database)


def test_the_rule_gives_the_export_whatever_the_order_and_the_repeats(client):
    shuffler, seen = random.Random(6), {"primary": [], "all": []}
    for change, outcomes in [
        (lambda: client.judge(labelled(), name="r"), "cccc"),
        (lambda: client.rejudge("r", "labels", shadow=True), "cccc"),
        (lambda: client.override("r", "m", "q0", "correct", reason="r", grading="labels"), "cccc"),
        (lambda: client.promote("r", "labels"), "ciii"),
        # Only `labels` is judged again, so two scores of `rules` are left resting on the old key.
        (lambda: client.judge(labelled(2, key="B"), name="r"), "iiii"),
        (lambda: client.promote("r", "rules", force=True), "cc"),
        (lambda: client.rejudge("r", "rules"), "ccii"),
        (lambda: client.delete("r"), ""),
        (lambda: client.judge(labelled(1), name="r"), "c"),
    ]:
        change()
        expected = exported(client)
        assert "".join(sorted(row["outcome"][0] for row in expected)) == outcomes
        assert held(drained(client, "", from_start=True)) == expected
        for name, found in seen.items():
            found += drained(client, name, all_gradings=name == "all")
            assert held(found) == held(shuffler.sample(found * 2, 2 * len(found))) == expected


@on_sqlite
def test_a_promotion_is_followed_by_the_new_primarys_answers_once(client):
    client.judge(labelled(), name="r")
    client.rejudge("r", "labels", shadow=True)
    assert scored(drained(client), "grading") == [("rules",)] * 4
    client.promote("r", "labels")
    batches = client.subscribe("s", until_caught_up=True)
    (change,), first, _ = next(batches), next(batches), next(batches)
    assert (change.primary_changed.grading, change.primary_changed.previous_grading) == ("labels", "rules")
    assert scored(first + drained(client), "item_id", "grading", "primary") == [
        (f"q{n}", "labels", True) for n in range(4)
    ]
    assert scored(drained(client, "late"), "grading") == [("labels",)] * 4


def test_filters_choose_answers_and_one_that_moves_to_another_theme_is_withdrawn(client):
    client.judge(labelled(2) + labelled(2, "other"), name="r")
    client.judge(labelled(1, theme="磁 *"), name="second")
    for chosen, count in [
        ({"runs": "second"}, 1),
        ({"models": ["other", "absent"]}, 2),
        ({"models": "absent"}, 0),
        ({"themes": "磁 *", "types": "choice"}, 1),
        ({"types": "reasoning"}, 0),
    ]:
        assert len(scored(drained(client, "", from_start=True, **chosen))) == count
    found = drained(client, themes="t", models="m")
    client.judge(labelled(1, theme="moved"), name="r")
    assert [(row["model"], row["item_id"]) for row in held(found + drained(client))] == [("m", "q1")]
    assert client.subscriptions()[0].lag == 0


def test_only_a_handled_batch_is_acknowledged_and_two_readers_never_set_it_back(client):
    client.judge(labelled(7), name="r")
    slow, fast = client.subscribe("s"), client.subscribe("s")
    assert next(slow) == next(fast)
    assert client.subscriptions()[0].lag == 9
    next(fast), next(fast), next(slow)
    assert client.subscriptions()[0].lag == 3
    assert [body_of(event).sequence for event in drained(client)] == [7, 8, 9]
    assert drained(client) == []


@on_sqlite
def test_a_replay_holds_against_an_open_readers_acknowledgements(client):
    client.judge(labelled(1), name="r")
    reader = client.subscribe("s")
    batch = next(reader)
    client.subscribe("s", from_start=True)
    assert next(reader) == batch
    assert client.subscriptions()[0].lag == 3
    client.delete_subscription("s")
    with pytest.raises(NotFoundError, match="no subscription"):
        next(reader)


def test_it_replays_from_a_time(client):
    client.judge(labelled(1), name="old")
    client.judge(labelled(1), name="gone")
    client.delete("gone")
    client.judge(labelled(2), name="r")
    moment = datetime.now(UTC)
    client.judge(labelled(3), name="r")
    for _ in range(2):
        found = drained(client, since=moment)
        assert (scored(found, "run", "item_id"), len(found)) == ([("r", "q2")], 3)
    assert len(scored(drained(client, from_start=True))) == 4
    assert drained(client, since=datetime.now(UTC)) == drained(client, "") == []


@on_sqlite
def test_a_team_gets_its_own_runs_and_those_shared_with_it(shared, client, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.feed.RECENT_SECONDS", 0.05)
    beta = shared.member("beta", "read")
    for name in ("private", "public"):
        client.judge(labelled(1), name=name)
    assert drained(beta) == []
    assert len(scored(drained(client))) == 2
    following = beta.subscribe("named", runs="alpha/public")
    client.share("public", "beta")
    assert scored(next(following), "team", "run") == scored(drained(beta), "team", "run") == [("alpha", "public")]
    client.delete(["private", "public"])
    assert [event.run_deleted.run for event in next(following) + drained(beta)] == ["public"] * 2
    assert [one.name for one in client.subscriptions()] == ["s"]


@on_sqlite
def test_a_poll_finds_only_the_runs_that_have_just_changed(shared, client):
    client.judge(labelled(1), name="old")
    moment = datetime.now(UTC).timestamp()
    client.judge(labelled(2), name="new")
    with shared.database.reading() as connection:
        assert [head.stored for head in subscriptions.heads(connection, "alpha", (), moment)] == [4]


@on_sqlite
def test_bad_requests_are_refused_and_store_nothing(client, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.subscriptions.MAX_SUBSCRIPTIONS", 1)
    drained(client, models=["a", "b"])
    drained(client, models=["b", "a", "a"])
    for error, text, call in [
        (ConflictError, "another filter", lambda: drained(client, models="c")),
        (LimitError, "can have 1", lambda: drained(client, "t")),
        (InputError, "cannot name", lambda: drained(client, "a\0")),
        (InputError, "Choose from choice", lambda: drained(client, "t", types="essay")),
        (InputError, "NUL", lambda: drained(client, "t", themes="\0")),
        (InputError, "1,000 names", lambda: drained(client, "t", runs=range(1001))),
        (InputError, "future", lambda: drained(client, since=datetime.now(UTC) + timedelta(hours=1))),
        (NotFoundError, "no subscription", lambda: client.delete_subscription("\0")),
        (NotFoundError, "no run", lambda: client.republish("absent")),
        (DeniedError, "operator", lambda: client.republish(all_teams=True)),
    ]:
        with pytest.raises(error, match=text):
            call()
    assert [(one.name, one.filter.models) for one in client.subscriptions()] == [("s", ["a", "b"])]


def test_a_receipt_is_checked():
    assert read_receipt("9.8.7.6.5.4") == (9, 8, Cursor(7, 6, 5, 4))
    for receipt in ("", "1.2.3", "1.1.1.1.1.1.1", "1.1.1.1.2.0", "1.1.1.-1.0.0", f"1.1.1.{'9' * 19}.0.0"):
        with pytest.raises(InputError, match="receipt"):
            read_receipt(receipt)


@on_sqlite
def test_a_reader_waits_for_a_server_that_restarts_and_does_not_replay_again(shared, monkeypatch):
    def start(*_):
        servers.append(Server(address, routes(shared.database, None)))

    monkeypatch.setattr("assay.client.streams.RESUBSCRIBE_SECONDS", 0.05)
    address, servers = f"127.0.0.1:{free_port()}", []
    start()
    with assay.Client(address, on_notice=start) as reader:
        reader.judge(labelled(7), name="r")
        batches = reader.subscribe("s", from_start=True)
        _, second = next(batches), next(batches)
        servers[0].stop(0)
        assert next(batches) == second
    servers[1].stop(0)
