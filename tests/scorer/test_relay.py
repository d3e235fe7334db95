"""The relay on a real broker."""

import asyncio
import sys
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime

import nats
import pytest

import assay
from assay.bus.jetstream import JetStreamBus
from assay.settings import Settings
from assay.store import outbox
from assay.v1.events_pb2 import AnswerScored, RanksChanged
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.control.rank_changes import RankWatcher
from assay_scorer import sending
from assay_scorer.relay import Relay
from tests.support import warehouse
from tests.support.backbone import quicken, until
from tests.support.servers import nats_server
from tests.support.warehouse import EXAMPLES, exported, labelled, table


@pytest.fixture
def client(tmp_path, database_url, monkeypatch):
    quicken(monkeypatch)
    monkeypatch.setattr("assay_scorer.relay.HISTORY_SECONDS", 0.3)
    monkeypatch.setenv("ASSAY_DATABASE_URL", database_url)
    with assay.Client() as client:
        yield client


@pytest.fixture
def broker(tmp_path):
    with nats_server(tmp_path, "max_payload: 8KB") as server:
        yield server


@asynccontextmanager
async def relaying(broker, database):
    bus, stop = await JetStreamBus.open(Settings(nats_url=broker.url), "relay"), asyncio.Event()
    task = asyncio.create_task(Relay(bus, database).serve(stop))
    try:
        yield
    finally:
        stop.set()
        await task
        await bus.close()


async def published(broker, database, subjects="assay.v1.>"):
    """What a durable consumer has not had yet, once the relay has sent everything."""

    def sent():
        with database.reading() as connection:
            return not any(
                left(connection) for left in (sending.unsent, sending.unsent_deletions, sending.unsent_ranks)
            )

    await until(sent)
    async with await nats.connect(broker.url) as connection:
        pull = await connection.jetstream().pull_subscribe(subjects, str(len(subjects)), stream="ASSAY_EVENTS")
        waiting = (await pull.consumer_info()).num_pending
        messages = await pull.fetch(waiting) if waiting else []
        for message in messages:
            await message.ack_sync()
    return messages


def ids(messages):
    return [AnswerScored.FromString(message.data).id for message in messages if ".scored." in message.subject]


async def test_promotions_and_replays_get_past_the_brokers_duplicate_window(client, broker, database):
    async with relaying(broker, database):
        client.judge(labelled(2), name="r")
        client.rejudge("r", "labels", shadow=True)
        first = await published(broker, database)
        assert [m.headers["Nats-Msg-Id"] for m in first if ".scored." in m.subject] == ids(first)
        client.promote("r", "labels")
        change, *again = await published(broker, database)
        assert change.subject == "assay.v1.primary.default.r.labels"
        assert ids(again) == ids(first)[2:]
        assert all(AnswerScored.FromString(message.data).primary for message in again)
        for _ in range(2):
            assert client.republish("r") == 9
            assert ids(await published(broker, database)) == ids(first)
        assert len(await published(broker, database, "assay.v1.scored.default.r.m.t.*")) == 4 + 2 + 4 + 4
        client.delete("r")
        for _ in range(2):
            assert [m.subject.split(".")[2] for m in await published(broker, database)] == ["deleted"]
            assert client.republish() == 1


async def test_changed_ranks_are_published_once_and_again_on_request(client, broker, database, tmp_path):
    (config := tmp_path / "boards.toml").write_text('[boards."v1.0"]\nsuites = ["law"]\n')
    client.judge(labelled(2), name="r", suite="law")
    RankWatcher(database, config, Frames()).close()
    async with relaying(broker, database):
        for _ in range(2):
            (message,) = await published(broker, database, "assay.v1.ranks.>")
            assert message.subject == "assay.v1.ranks.default.v1%2E0"
            assert [(one.model, one.new_rank) for one in RanksChanged.FromString(message.data).changes] == [("m", 1)]
            client.republish()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_an_event_is_abridged_on_nats_and_whole_in_a_subscription(client, broker, database):
    long, (first, second) = "x" * 10_000, labelled(2)
    client.judge([{**first, "reply": long}, {**second, "note": long}], name="r")
    async with relaying(broker, database):
        sent = [AnswerScored.FromString(message.data) for message in (await published(broker, database))[:2]]
    whole = [event.answer_scored for event in next(client.subscribe("s"))[:2]]
    assert [(one.id, one.outcome, one.abridged) for one in sent] == [(one.id, one.outcome, True) for one in whole]
    assert (whole[0].reply, whole[1].tags["note"], whole[0].abridged) == (long, long, False)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_subscriber_that_was_away_when_the_broker_was_wiped_ends_equal_to_the_export(
    client, broker, database, tmp_path
):
    path = tmp_path / "warehouse.db"

    async def catch_up():
        command = sys.executable, EXAMPLES / "nats_warehouse.py", path
        process = await asyncio.create_subprocess_exec(*command, env={"ASSAY_NATS_URL": broker.url})
        try:
            expected = exported(client)
            await until(lambda: table(kept) == expected)
        finally:
            process.kill()
            await process.wait()

    with closing(warehouse.connect(path)) as kept:
        async with relaying(broker, database):
            client.judge(labelled(), name="gone")
            await catch_up()
            client.delete("gone")
            client.judge(labelled(), name="missed")
            await published(broker, database)
            broker.stop(kill=True)
            broker.wipe()
            client.judge(labelled(), name="during")
            broker.start()
            await catch_up()
        assert sorted(row["run"] for row in table(kept)) == ["during"] * 4 + ["missed"] * 4


async def test_a_narrow_replay_does_not_replace_a_wider_one_that_is_waiting(client, database):
    client.judge(labelled(), name="r")
    between = datetime.now(UTC)
    client.rejudge("r", "labels", shadow=True)
    (run_id,) = await database.read(sending.unsent)

    async def sends_from():
        lease = await database.write(sending.begin, run_id, "a/1/b")
        await database.write(sending.end, run_id, "a/1/b", outbox.Cursor(sequence=12))
        return lease.cursor.sequence

    await sends_from()
    assert (client.republish("r"), client.republish("r", since=between)) == (12, 6)
    assert [await sends_from(), await sends_from()] == [0, 12]
    client.republish("r", since=between)
    assert await sends_from() == 6


async def test_what_a_wiped_broker_is_sent_again_is_bounded(client, database, monkeypatch):
    async def rewound(history):
        for run_id in await database.read(sending.unsent):
            await database.write(sending.begin, run_id, "a/1/b")
            await database.write(sending.end, run_id, "a/1/b", outbox.Cursor(sequence=6))
        await database.write(sending.restore, history)
        behind = sorted(await database.read(sending.unsent))
        return [(await database.write(sending.begin, one, "a/1/b")).cursor.sequence for one in behind]

    for name in ("oldest", "older", "newest"):
        client.judge(labelled(), name=name)
    monkeypatch.setattr(sending, "RESTORED_EVENTS", 8)
    assert await rewound("first") == await rewound("first") == []
    assert await rewound("second") == [4, 0]
    monkeypatch.setattr(sending, "RESTORED_SECONDS", 0)
    assert await rewound("third") == []
