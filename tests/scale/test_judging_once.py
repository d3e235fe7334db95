"""A reply can reach two judges. A fault then costs the calls of a moment, and not all that they hold."""

import asyncio

import pytest

from assay.bus import topics
from assay.bus.jetstream import JetStreamBus
from tests.scale.test_replicas import PASSES, essays
from tests.support.backbone import given, number_in, until
from tests.support.judges import PROSE
from tests.support.live import Held

COUNT, CALLS = 60, 2


@pytest.fixture
def judge(site):
    site.lease(3)
    judge = site.model("j", "")
    judge.script = Held(PASSES)
    return judge


@pytest.fixture
def sent(monkeypatch):
    """The replies that the planner sends. While `stuck`, no verdict reaches the broker."""

    class Sent(list):
        stuck = False

    sent, send = Sent(), JetStreamBus.send

    async def noting(bus, queue, events):
        sent.extend(events if queue == topics.REPLIES else ())
        await until(lambda: not (sent.stuck and queue == topics.VERDICTS))
        await send(bus, queue, events)

    monkeypatch.setattr(JetStreamBus, "send", noting)
    return sent


async def start(site, judge):
    await site.start("generator", "scorer")
    await site.start("judge", most_calls=CALLS)
    site.submit(essays(COUNT), replies=given(essays(COUNT), PROSE), judge={"name": "j"})
    await until(lambda: len(judge.calls) == CALLS)


async def send_to_a_second_judge(site, replies):
    await site.start("judge", most_calls=CALLS)
    bus, holders = await site.connect(), set()
    await bus.listen(topics.JUDGING, lambda report: holders.add(report.worker))
    while len(holders) < 2:
        await bus.send(topics.REPLIES, replies * 3)
        await asyncio.sleep(0.5)
    await asyncio.sleep(1)


async def finish(site, judge):
    """How many calls were repeated."""
    judge.script.open()
    assert (await site.ended()).state == "complete"
    await asyncio.sleep(0.5)
    assert set(map(number_in, judge.calls)) == set(range(COUNT))
    assert [(answer.outcome, answer.revision) for answer in site.answers()] == [("correct", 1)] * COUNT
    return len(judge.calls) - COUNT


async def test_a_judge_drops_what_another_holds(site, judge, sent):
    await start(site, judge)
    await send_to_a_second_judge(site, list(sent))
    assert await finish(site, judge) <= CALLS


async def test_a_judge_drops_what_has_been_judged(site, judge, sent):
    first, last = judge.script, Held(PASSES)
    await start(site, judge)
    judge.script = lambda request: (last if number_in(request) == held else first)(request)
    held = next(n for n in range(COUNT) if n not in map(number_in, judge.calls))
    first.open()
    await until(lambda: site.progress().scored == COUNT - 1)
    judge.script = last
    await send_to_a_second_judge(site, list(sent))
    assert await finish(site, judge) <= CALLS


async def test_a_judge_that_cannot_deliver_its_verdicts_stops_calling(site, judge, sent):
    await start(site, judge)
    sent.stuck, judge.latency = True, 0.1
    judge.script.open()
    await asyncio.sleep(1.5)
    before = len(judge.calls)
    await asyncio.sleep(0.5)
    after, sent.stuck = len(judge.calls), False
    assert before == after < COUNT / 2
    assert await finish(site, judge) == 0
