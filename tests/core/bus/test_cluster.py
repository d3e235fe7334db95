import asyncio
from contextlib import suppress

import pytest
from nats.errors import Error

from assay.bus import streams
from assay.bus.base import Topic
from tests.core.bus.work import EVENTS, QUEUE, WORK, events, outsider, scored, stored, until, working
from tests.support.servers import nats_cluster


@pytest.fixture
def own_cluster(tmp_path):
    with nats_cluster(tmp_path) as nodes:
        yield nodes


def copies(info):
    return 1 + sum(bool(replica.current) for replica in (info.cluster and info.cluster.replicas) or ())


async def answered(request, *arguments, **options):
    """A cluster drops requests during an election, and a busy machine can cause one at any time."""
    async with asyncio.timeout(60):
        while True:
            with suppress(TimeoutError, Error):
                return await request(*arguments, **options)
            await asyncio.sleep(0.1)


async def replicated(look, *names):
    async with asyncio.timeout(60):
        while copies(await answered(look, *names)) < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def test_a_stream_with_too_few_replicas_gets_more_and_keeps_its_work(cluster, connect):
    queue, name = Topic("assay.work.thin", QUEUE.type), "ASSAY_WORK_THIN"
    bus = await connect(cluster.url)
    async with outsider(cluster) as jetstream:
        await answered(jetstream.add_stream, streams.work_stream(queue.subject), num_replicas=1, max_msgs=77)
        await answered(jetstream.add_consumer, name, durable_name="workers")
        await answered(jetstream.publish, queue.subject, events(1)[0].SerializeToString(), headers={"Nats-Msg-Id": "1"})
        await bus.send(queue, events(2))
        await replicated(jetstream.stream_info, name)
        await replicated(jetstream.consumer_info, name, "workers")
        assert (await answered(jetstream.stream_info, name)).config.max_msgs == 77
    async with working(bus, queue=queue) as worker:
        await until(lambda: set(worker.seen) == {1, 2})


async def test_services_start_together_lose_nothing_with_a_node_and_go_on_after_a_wipe(own_cluster, connect):
    """One test, since each cluster and each election takes seconds."""
    own_cluster.stop(kill=True)
    own_cluster.nodes[0].start()
    starting = asyncio.gather(*(connect(own_cluster.url, ack_wait=2) for _ in range(4)))
    await asyncio.sleep(0.3)
    assert not starting.done()
    await asyncio.to_thread(own_cluster.start)
    sender, *others = await starting
    (history,) = {await bus.history() for bus in (sender, *others)}
    large = QUEUE.type(run_id=100, problem="x" * 1_500_000)
    await asyncio.gather(sender.send(QUEUE, [*events(*range(100)), large]), sender.announce(scored(*range(1, 51))))

    gate = asyncio.Event()
    async with working(others[0], gate.wait, capacity=10) as one, working(others[1], gate.wait, capacity=10) as two:
        await until(lambda: len(one.seen + two.seen) == 20)
        async with outsider(own_cluster) as jetstream:
            for stream in streams.ALL:
                await replicated(jetstream.stream_info, stream.name)
            await replicated(jetstream.consumer_info, WORK, "workers")
        leader = own_cluster.leader(WORK)
        leader.stop(kill=True)
        gate.set()
        await asyncio.gather(sender.send(QUEUE, events(101)), sender.announce(scored(*range(41, 101))))
        await until(lambda: set(one.seen + two.seen) == set(range(102)))
        assert large in one.events + two.events

        await asyncio.to_thread(leader.start)
        async with outsider(own_cluster) as jetstream:
            await replicated(jetstream.stream_info, EVENTS)
        assert await sender.history() == history
        ids = [message.headers["Nats-Msg-Id"] for message in await stored(own_cluster, EVENTS)]
        assert ids == [f"id{number}" for number in range(1, 101)]

        own_cluster.stop(kill=True)
        own_cluster.wipe()
        await asyncio.to_thread(own_cluster.start)
        await sender.send(QUEUE, events(102))
        await until(lambda: 102 in one.seen + two.seen)
        assert await sender.history() != history
