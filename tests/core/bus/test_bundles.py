import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from assay.bus import handling, topics
from assay.v1.work_pb2 import JudgeReported, ReplyCollected
from tests.core.bus.work import QUEUE, WORK, emptied, events, stored, until, working

QUICK = replace(QUEUE, is_quick=lambda event: event.run_id > 0)
NUMBERS = list(range(1, 65))


@pytest.mark.parametrize(("numbers", "messages"), [(NUMBERS, 16), (NUMBERS[:20], 20), ([0, *NUMBERS], 65)])
async def test_only_much_quick_work_is_bundled_and_a_consumer_keeps_to_its_capacity(broker, connect, numbers, messages):
    bus = await connect(broker.url)
    await bus.send(QUICK, events(*numbers))
    assert len(await stored(broker, WORK)) == messages
    async with working(bus, capacity=3) as worker:
        await emptied(broker)
    assert worker.seen == numbers
    assert max(map(len, worker.batches)) <= 3


async def test_work_too_large_to_share_a_message_arrives_whole(broker, connect):
    bus, sent = await connect(broker.url), [JudgeReported(run_id=99, problem="x" * 2**21), *events(*NUMBERS)]
    await bus.send(QUICK, sent)
    async with working(bus) as worker:
        await emptied(broker)
    assert worker.events == sent


async def test_a_bundle_outlives_a_replica_that_finished_only_part_of_it(broker, connect):
    doomed, survivor = await connect(broker.url, ack_wait=0.5), await connect(broker.url, ack_wait=0.5)
    await doomed.send(QUICK, events(*NUMBERS))
    async with working(doomed, asyncio.Event().wait) as first:
        await until(lambda: len(first.seen) == 64)
        await doomed.acknowledge(first.events[:7])
        await asyncio.sleep(0.1)
        await doomed.close()
        first.task.cancel()
        async with working(survivor) as second:
            await emptied(broker)
    assert sorted(second.seen) == NUMBERS[4:]


async def test_a_part_that_met_an_outage_comes_again_and_one_that_keeps_failing_is_set_aside_alone(
    broker, connect, monkeypatch
):
    monkeypatch.setattr(handling, "RETRY_DELAYS", (0.01,))
    bus, stop, tries = await connect(broker.url, ack_wait=600), asyncio.Event(), Counter()

    async def handle(batch):
        tries[number := batch[0].run_id] += 1
        if number == 10 or (number, tries[number]) == (2, 1):
            raise ValueError if number == 10 else OSError

    await bus.send(QUICK, events(*NUMBERS))
    consuming = asyncio.create_task(bus.consume(QUICK, handle, capacity=1, stop=stop))
    await emptied(broker)
    stop.set()
    await consuming
    assert tries == Counter([*NUMBERS, 1, 2, 3, 4, 10])
    assert (await bus.backlog())["set_aside"] == 1


@pytest.mark.parametrize(
    ("judge", "item_type", "quick"),
    [("rules", "choice", True), ("rules", "code", False), ("llm", "choice", False), ("plugin", "choice", False)],
)
def test_a_reply_that_may_be_slow_or_costly_to_judge_has_a_message_to_itself(judge, item_type, quick):
    assert topics.REPLIES.is_quick(ReplyCollected(judge={"kind": judge}, answer={"item_type": item_type})) == quick


@pytest.mark.parametrize("semantic", [{"endpoint": {"name": "embeddings"}}, {"local_model": "nli"}])
def test_a_reply_for_a_semantic_filter_travels_alone(semantic):
    event = ReplyCollected(judge={"kind": "lexical", "semantic": semantic}, answer={"item_type": "short_answer"})
    assert not topics.REPLIES.is_quick(event)
