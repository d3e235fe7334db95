import asyncio

import pytest
from structlog.testing import capture_logs

from assay.bus import broker as broker_module
from assay.bus import topics
from assay.bus.base import Announcement, Topic
from assay.bus.jetstream import JetStreamBus
from assay.bus.streams import work_stream
from assay.bus.topics import public_subject
from assay.errors import InputError, UnavailableError
from assay.settings import Settings
from tests.core.bus.work import EVENTS, QUEUE, SIGNAL, WORK, emptied, events, outsider, scored, stored, until, working
from tests.support.servers import nats_server

LONG_SUBJECT = public_subject("scored", *["稀" * 200] * 3)


async def test_a_failed_batch_is_logged_and_comes_again(broker, connect):
    async def fail_once():
        if len(worker.batches) == 1:
            raise OSError("database away")

    bus = await connect(broker.url, ack_wait=600)
    with capture_logs() as logs:
        async with working(bus, fail_once) as worker:
            await bus.send(QUEUE, events(1))
            await emptied(broker)
    assert worker.seen == [1, 1]
    assert [line["event"] for line in logs] == ["batch failed and will come again"]


async def test_a_batch_may_take_longer_than_the_ack_wait(broker, connect):
    bus = await connect(broker.url, ack_wait=1)
    async with working(bus, lambda: asyncio.sleep(2)) as worker:
        await bus.send(QUEUE, events(1))
        await emptied(broker)
    assert worker.seen == [1]


async def test_the_work_of_a_vanished_replica_goes_to_another(broker, connect):
    doomed, survivor = await connect(broker.url, ack_wait=0.5), await connect(broker.url, ack_wait=0.5)
    await doomed.send(QUEUE, events(1))
    async with working(doomed, asyncio.Event().wait, capacity=1) as first:
        await until(lambda: first.seen)
        await doomed.close()
        first.task.cancel()
        async with working(survivor) as second:
            await until(lambda: second.seen)
    assert second.seen == [1]


@pytest.mark.parametrize("wipe", [False, True])
async def test_everything_goes_on_after_the_broker_restarts(broker, connect, wipe):
    bus, signals = await connect(broker.url), []
    await bus.listen(SIGNAL, signals.append)
    async with working(bus) as worker:
        await bus.send(QUEUE, events(1))
        await emptied(broker)
        await bus.announce(scored(1))
        history = await bus.history()
        broker.stop()
        if wipe:
            broker.wipe()
        await bus.signal(SIGNAL, *events(0))
        waiting = asyncio.gather(bus.send(QUEUE, events(2)), bus.announce(scored(2, 3)))
        await asyncio.sleep(0.1)
        assert not waiting.done()
        broker.start()
        await waiting
        await until(lambda: 2 in worker.seen)
    await bus.signal(SIGNAL, *events(9))
    await until(lambda: events(9)[0] in signals)
    ids = [message.headers["Nats-Msg-Id"] for message in await stored(broker, EVENTS)]
    assert ids == (["id2", "id3"] if wipe else ["id1", "id2", "id3"])
    assert (await bus.history() != history) == wipe


async def test_work_finished_during_an_outage_is_acknowledged_afterwards(broker, connect):
    bus, gate = await connect(broker.url, ack_wait=4), asyncio.Event()
    await bus.send(QUEUE, events(1))
    async with working(bus, gate.wait, capacity=1) as worker:
        await until(lambda: worker.seen)
        broker.stop()
        await asyncio.sleep(0.1)
        gate.set()
        await asyncio.sleep(0.01)
        broker.start()
        await emptied(broker)
    assert worker.seen == [1]


async def test_finishing_work_from_before_a_wipe_deletes_no_new_work(broker, connect):
    bus, gate = await connect(broker.url), asyncio.Event()
    await bus.send(QUEUE, events(1))
    async with working(bus, gate.wait, capacity=1) as old:
        await until(lambda: old.seen)
        broker.stop()
        broker.wipe()
        broker.start()
        await bus.send(QUEUE, events(2))
        async with working(bus, asyncio.Event().wait) as new:
            await until(lambda: new.seen)
            old.stop.set()
            gate.set()
            await old.task
            await asyncio.sleep(0.1)
            assert [message.data for message in await stored(broker, WORK)] == [b"\x08\x02"]
            new.task.cancel()
            await asyncio.wait([new.task])


async def test_a_deleted_stream_is_made_again(broker, connect):
    bus = await connect(broker.url)
    async with working(bus) as worker:
        await bus.send(QUEUE, events(1))
        await emptied(broker)
        async with outsider(broker) as jetstream:
            await jetstream.delete_stream(WORK)
        await bus.send(QUEUE, events(2))
        await emptied(broker)
    assert worker.seen == [1, 2]


async def test_sending_waits_while_the_queue_is_full(broker, connect):
    async with outsider(broker) as jetstream:
        await jetstream.add_stream(work_stream(QUEUE.subject), max_msgs=2)
    bus = await connect(broker.url)
    sending = asyncio.create_task(bus.send(QUEUE, events(1, 2, 3)))
    await asyncio.sleep(0.1)
    assert not sending.done()
    async with working(bus) as worker:
        await sending
        await emptied(broker)
    assert worker.seen == [1, 2, 3]


async def test_a_backlog_of_large_messages_all_arrives(broker, connect):
    bus = await connect(broker.url)
    await bus.send(QUEUE, [QUEUE.type(run_id=number, problem="x" * 1_000_000) for number in range(40)])
    async with working(bus) as worker:
        await emptied(broker)
    assert worker.seen == list(range(40))


async def test_announcements_are_stored_in_order_and_once(broker, connect):
    bus = await connect(broker.url)
    await bus.announce(scored(*range(1, 601)))
    await bus.announce(scored(599, 600, 601))
    numbers = [QUEUE.type.FromString(message.data).run_id for message in await stored(broker, EVENTS)]
    assert numbers == list(range(1, 602))


async def test_an_oversized_announcement_is_refused_before_any_of_its_batch_is_sent(broker, connect):
    bus = await connect(broker.url)
    fits_without_headers = QUEUE.type(problem="x" * (2**20 - 4))
    with pytest.raises(InputError, match=r"1,048,606 bytes.*1,048,576 bytes"):
        await bus.announce([*scored(*range(1, 601)), Announcement("assay.v1.scored.a", "big", fits_without_headers)])
    await bus.signal(SIGNAL, QUEUE.type(problem="x" * 2**20))
    await bus.send(QUEUE, [fits_without_headers])
    assert await stored(broker, EVENTS) == []
    assert [len(message.data) for message in await stored(broker, WORK)] == [2**20]


async def test_a_subject_too_long_for_the_server_is_refused_and_the_connection_lives(broker, connect):
    bus = await connect(broker.url)
    with pytest.raises(InputError, match=r"5,418 bytes.*max_control_line"):
        await bus.announce([*scored(1), Announcement(LONG_SUBJECT, "long", *events(2))])
    await bus.signal(Topic(LONG_SUBJECT, QUEUE.type), *events(1))
    await bus.announce(scored(3))
    assert [message.headers["Nats-Msg-Id"] for message in await stored(broker, EVENTS)] == ["id3"]


async def test_a_long_subject_is_stored_where_the_server_allows_it(tmp_path, connect):
    with nats_server(tmp_path, f"max_control_line: {broker_module.MAX_CONTROL_LINE}") as server:
        bus = await connect(server.url)
        await bus.announce([Announcement(LONG_SUBJECT, "long", *events(1))])
        with pytest.raises(InputError, match="limit of 32,640 bytes"):
            await bus.announce([Announcement(LONG_SUBJECT * 7, "longer", *events(2))])
        assert [message.subject for message in await stored(server, EVENTS)] == [LONG_SUBJECT]


async def test_the_backlog_counts_unfinished_work_and_is_refused_in_an_outage(broker, connect):
    bus = await connect(broker.url)
    await bus.send(topics.ENDINGS, [topics.ENDINGS.type(run_id=number) for number in (1, 2)])
    empty = dict.fromkeys([*(queue.subject for queue in topics.QUEUES), "set_aside"], 0)
    assert bus.connected and await bus.backlog() == empty | {topics.ENDINGS.subject: 2}
    broker.stop()
    await until(lambda: not bus.connected)
    with pytest.raises(UnavailableError, match="not connected"):
        await bus.backlog()


async def test_an_older_stream_gains_subjects_and_keeps_its_limits(broker, connect):
    async with outsider(broker) as jetstream:
        await jetstream.add_stream(name=EVENTS, subjects=["assay.v1.totals.>"], max_age=600)
        await (await connect(broker.url)).announce(scored(1))
        info = await jetstream.stream_info(EVENTS)
    assert (info.config.max_age, info.state.messages) == (600, 1)


@pytest.mark.parametrize(
    ("config", "replicas", "way_out"),
    [
        ("", 3, "ASSAY_NATS_REPLICAS"),
        ("accounts { A { users: [{user: a, password: b}] } }, no_auth_user: a", None, "-js"),
        ("accounts { A { jetstream { max_file: 1MB }, users: [{user: a, password: b}] } }, no_auth_user: a", 1, "GiB"),
    ],
    ids=["no cluster", "no JetStream", "little storage"],
)
async def test_a_broker_that_cannot_keep_the_streams_is_refused(tmp_path, config, replicas, way_out):
    with nats_server(tmp_path, config) as server, pytest.raises(UnavailableError, match=way_out):
        async with asyncio.timeout(20):
            await JetStreamBus.open(Settings(nats_url=server.url, nats_replicas=replicas), "test")


@pytest.mark.parametrize("running", [True, False])
async def test_a_failed_connection_names_the_broker_but_not_the_password(tmp_path, monkeypatch, running):
    monkeypatch.setattr(broker_module, "CONNECT_SECONDS", 0.5)
    with nats_server(tmp_path, "authorization { user: assay, password: right }") as server:
        if not running:
            server.stop()
        with capture_logs() as logs, pytest.raises(UnavailableError, match=f":{server.port}") as caught:
            await JetStreamBus.open(Settings(nats_url=f"nats://assay:hunter2@127.0.0.1:{server.port}"), "test")
    assert "hunter2" not in f"{caught.value}{logs}"


@pytest.mark.parametrize("url", ["nats://me:hunter2/x@127.0.0.1:1", "nats://me:hunter2", "nats://", "nats://["])
def test_a_malformed_address_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="ASSAY_NATS_URL") as caught:
        broker_module.Broker(url, "test")
    assert "hunter2" not in str(caught.value)
