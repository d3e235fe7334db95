import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

from assay.bus import handling, puller, topics
from assay.bus.topics import REPLIES
from assay.errors import InputError, UnavailableError
from assay.v1.work_pb2 import ReplyCollected
from tests.core.bus.work import emptied, outsider, stored, until
from tests.support.cli import app

STREAM, SECRET = "ASSAY_WORK_REPLY", "the reply's own words"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(handling, "RETRY_DELAYS", (0.001,) * 4)
    monkeypatch.setattr(puller, "_LAST_DELAY_SECONDS", 0.01)


@pytest.fixture(autouse=True)
def no_tracebacks():
    """Left unconfigured, structlog spends seconds drawing each one."""
    with capture_logs():
        yield


def reply(slot, text=SECRET, epoch=1):
    answer = {"run_id": 1, "slot": slot, "epoch": epoch, "team": "lab", "run": "exam\x1b[2J", "model": "m"}
    return ReplyCollected(answer=answer, basis={"grading": 2}, item={"id": f"q{slot}"}, reply={"text": text})


@asynccontextmanager
async def judging(bus, poison=(), error=ValueError):
    """Gives the replies that were handled."""
    done, stop = [], asyncio.Event()

    async def handle(batch):
        if any(event.answer.slot in poison for event in batch):
            raise error(SECRET)
        done.extend(batch)

    task = asyncio.create_task(bus.consume(REPLIES, handle, capacity=100, stop=stop))
    try:
        yield done
    finally:
        stop.set()
        await task


async def handled(broker, bus, replies, poison=()):
    await bus.send(REPLIES, replies)
    async with judging(bus, poison) as done:
        await emptied(broker, STREAM)
    return sorted(event.answer.slot for event in done)


async def test_a_message_that_keeps_failing_is_set_aside_without_its_batch(broker, connect):
    bus, signals = await connect(broker.url), []
    await bus.listen(topics.SET_ASIDE, signals.append)
    assert await handled(broker, bus, [reply(slot) for slot in range(6)], poison={3}) == [0, 1, 2, 4, 5]
    await until(lambda: signals)
    broker.stop(kill=True)
    broker.start()
    (entry,) = await bus.set_aside.entries()
    assert signals == [entry]
    assert (entry.queue, entry.answer, entry.grading, entry.item_id) == (REPLIES.subject, reply(3).answer, 2, "q3")
    assert ReplyCollected.FromString(entry.payload) == reply(3)
    assert "5 times, last with ValueError at test_set_aside.py" in entry.cause and SECRET not in entry.cause
    assert (await bus.backlog())["set_aside"] == 1


async def test_an_undecodable_message_is_set_aside_once(broker, connect):
    bus = await connect(broker.url)
    async with outsider(broker) as jetstream:
        for payload in (b"\xff\xff", b"\xff\xff", b"\xff"):
            await jetstream.publish(REPLIES.subject, payload)
    assert await handled(broker, bus, [reply(1)]) == [1]
    found = [(entry.payload, entry.cause, entry.HasField("answer")) for entry in await bus.set_aside.entries()]
    assert found == [(payload, "It is not a valid ReplyCollected.", False) for payload in (b"\xff\xff", b"\xff")]


async def test_repeats_of_a_large_message_keep_one_copy_which_a_retry_delivers_whole(broker, connect):
    bus, signals, large = await connect(broker.url), [], reply(1, "x" * 1_200_000, epoch=2)
    await bus.listen(topics.SET_ASIDE, signals.append)
    await handled(broker, bus, [reply(1, "y" * 1_200_000)] * 2, poison={1})
    await handled(broker, bus, [large], poison={1})
    await until(lambda: len(signals) == 3)
    (entry,) = await bus.set_aside.entries()
    assert (signals[-1].answer, signals[-1].payload) == (large.answer, b"")
    async with outsider(broker) as jetstream:
        assert (await jetstream.stream_info("ASSAY_SET_ASIDE_BODIES")).state.messages == 3
    await bus.set_aside.retry(entry.id)
    async with judging(bus) as done:
        await emptied(broker, STREAM)
    assert done == [large]
    for stream in ("ASSAY_SET_ASIDE", "ASSAY_SET_ASIDE_BODIES", "ASSAY_BODIES"):
        assert await stored(broker, stream) == []


@pytest.mark.parametrize("outage", [UnavailableError, ConnectionError])
async def test_an_outage_does_not_count_against_a_message(broker, connect, outage):
    bus, poison, tries = await connect(broker.url), {1}, []

    def error(text):
        tries.append(text)
        if len(tries) == 12:
            poison.clear()
        return outage(text)

    await bus.send(REPLIES, [reply(1)])
    async with judging(bus, poison, error) as done:
        await until(lambda: done)
    assert await bus.set_aside.entries() == []


async def test_handing_back_at_a_stop_does_not_count_against_a_message(broker, connect):
    bus = await connect(broker.url)
    await bus.send(REPLIES, [reply(1)])
    for _ in range(8):
        begun, stop = asyncio.Event(), asyncio.Event()

        async def never_finish(batch, begun=begun):
            begun.set()
            await asyncio.Event().wait()

        task = asyncio.create_task(bus.consume(REPLIES, never_finish, capacity=1, stop=stop))
        await until(begun.is_set)
        stop.set()
        task.cancel()
        await asyncio.wait([task])
    assert await handled(broker, bus, []) == [1]


async def test_a_message_that_kills_its_consumer_is_set_aside_and_its_batch_is_not(broker, connect):
    operator, done, deaths = await connect(broker.url), set(), 0
    await operator.send(REPLIES, [reply(slot) for slot in range(5)])

    async def live():
        """As a process that dies, it says nothing more to the broker."""
        nonlocal deaths
        bus, dead = await connect(broker.url, ack_wait=0.2), asyncio.Event()

        async def handle(batch):
            if any(event.answer.slot == 2 for event in batch):
                await bus.close()
                dead.set()
            await asyncio.sleep(0.02)
            if bus.connected:
                done.update(event.answer.slot for event in batch)

        task = asyncio.create_task(bus.consume(REPLIES, handle, capacity=100, stop=asyncio.Event()))
        waits = [asyncio.create_task(each) for each in (dead.wait(), emptied(broker, STREAM))]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for each in (task, *waits):
            each.cancel()
        await asyncio.gather(task, *waits, return_exceptions=True)
        deaths += dead.is_set()
        return dead.is_set()

    while await live():
        assert deaths <= 5
    (entry,) = await operator.set_aside.entries()
    assert (entry.item_id, done, deaths) == ("q2", {0, 1, 3, 4}, 5)
    assert "died" in entry.cause


async def test_an_operator_lists_retries_and_drops(broker, connect, monkeypatch):
    async def assay(*arguments):
        result = await asyncio.to_thread(CliRunner().invoke, app, ["set-aside", *arguments], catch_exceptions=False)
        return result.stdout

    monkeypatch.setenv("ASSAY_NATS_URL", broker.url)
    monkeypatch.setattr("assay.logs.configure_logs", lambda level: None)
    bus = await connect(broker.url)
    await handled(broker, bus, [reply(1), reply(2), reply(3)], poison={1, 2, 3})
    text, rows = await assay("list"), json.loads(await assay("list", "--json"))
    assert r"team lab  run exam\x1b[2J  model m  item q2  grading 2" in text and "ValueError" in text
    assert SECRET not in f"{text}{rows}"
    ids = {row["item"]: row["id"] for row in rows}
    for wrong in (["drop"], ["drop", ids["q1"], "--all"], ["drop", ids["q1"], "no.such.>"]):
        with pytest.raises(InputError, match="assay set-aside list"):
            await assay(*wrong)
    assert await assay("retry", ids["q1"]) == f"Put back {ids['q1']}.\n"
    assert (await assay("drop", "--all")).count("Dropped") == 2
    assert json.loads(await assay("list", "--json")) == []
    assert await handled(broker, bus, []) == [1]


@pytest.mark.parametrize("error", [OSError, ValueError])
async def test_what_was_acknowledged_early_does_not_come_again_with_its_batch(broker, connect, error):
    bus, stop, seen = await connect(broker.url), asyncio.Event(), []
    await bus.send(REPLIES, [reply(slot) for slot in range(3)])

    async def handle(batch):
        for event in batch:
            seen.append(event.answer.slot)
            if seen == [0, 1, 2]:
                raise error
            await bus.acknowledge([event])

    task = asyncio.create_task(bus.consume(REPLIES, handle, capacity=100, stop=stop))
    await emptied(broker, STREAM)
    stop.set()
    await task
    assert seen == [0, 1, 2, 2]
