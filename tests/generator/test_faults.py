import asyncio
from collections import Counter

import pytest

from assay.bus import topics
from assay.store.database import sql
from assay_generator.pending_verdicts import GradingLane
from assay_generator.planner import Planner
from assay_generator.store import dispatching, planning
from assay_generator.store.dispatching import Finished, Result
from tests.support.backbone import choices, given, number_in, quicken, until
from tests.support.endpoint import Raw


class Gate:
    """A script that keeps its first `held` calls waiting until it is opened."""

    def __init__(self, held, early="Answer: A", late="Answer: A"):
        self.held, self.early, self.late, self.open = held, early, late, False

    async def __call__(self, request):
        self.held -= 1
        if self.held < 0:
            return self.late
        await until(lambda: self.open)
        return self.early


def assert_each_once(backbone, endpoint, count):
    assert sorted(map(number_in, endpoint.calls)) == list(range(count))
    assert [(answer.outcome, answer.revision) for answer in backbone.answers()] == [("correct", 1)] * count


def planned_epoch(backbone):
    with backbone.database.reading() as connection:
        return connection.scalar(sql("SELECT submission FROM plans"))


def lapse(backbone, table):
    with backbone.database.writing() as connection:
        connection.execute(sql(f"UPDATE {table} SET due = 0"))


async def test_repeated_messages_are_paid_for_and_counted_once(backbone, endpoint):
    backbone.bus.copies = lambda queue, event: 3
    async with backbone.working(replicas=2):
        await backbone.finish(choices(30), models=["m"], base_url=endpoint.url, concurrency=4)
    assert_each_once(backbone, endpoint, 30)


async def test_a_run_finishes_with_no_signals_and_a_message_lost_on_every_queue(backbone, endpoint, monkeypatch):
    quicken(monkeypatch, lease=0.4)
    sent = Counter()

    def all_but_the_first(queue, event):
        sent[queue] += 1
        return sent[queue] > 1

    backbone.bus.copies, backbone.bus.deaf = all_but_the_first, True
    async with backbone.working():
        assert (await backbone.finish(choices(5), models=["m"], base_url=endpoint.url)).state == "complete"
    assert set(sent) == set(topics.QUEUES)
    assert_each_once(backbone, endpoint, 5)


async def test_a_call_that_outlasts_the_lease_is_not_repeated(backbone, endpoint, monkeypatch):
    quicken(monkeypatch, lease=0.8)
    endpoint.latency = 1.1
    async with backbone.working(replicas=2):
        await backbone.finish(choices(2), models=["m"], base_url=endpoint.url)
    assert_each_once(backbone, endpoint, 2)


async def test_cancelling_keeps_the_calls_in_flight_and_resuming_asks_the_rest(backbone, endpoint):
    endpoint.script = gate = Gate(2)
    settings = {"models": ["m"], "base_url": endpoint.url, "concurrency": 2}
    async with backbone.working():
        backbone.submit(choices(10), **settings)
        await until(lambda: len(endpoint.calls) == 2)
        halts = []
        await backbone.bus.listen(topics.HALTED, halts.append)
        backbone.cancel()
        await until(lambda: halts)
        gate.open = True
        progress = await backbone.ended()
        assert (progress.state, progress.replied, len(endpoint.calls)) == ("cancelled", 2, 2)
        assert (await backbone.finish(choices(10), **settings)).state == "complete"
    assert_each_once(backbone, endpoint, 10)


async def test_resubmitting_in_mid_run_repeats_no_call_and_uses_the_new_key(backbone, endpoint):
    endpoint.script = gate = Gate(2)
    settings = {"models": ["m"], "base_url": endpoint.url, "concurrency": 2}
    async with backbone.working(replicas=2):
        backbone.submit(choices(6, "B"), **settings)
        await until(lambda: len(endpoint.calls) == 2)
        backbone.submit(choices(6, "A"), **settings)
        await until(lambda: planned_epoch(backbone) == 2)
        gate.open = True
        assert (await backbone.ended()).state == "complete"
    assert_each_once(backbone, endpoint, 6)


async def test_an_earlier_submissions_wrong_key_does_not_pause_the_next(backbone, endpoint, monkeypatch):
    monkeypatch.setenv("RIGHT_KEY", "right")
    endpoint.script = gate = Gate(1, early=Raw(401, {"error": {"code": "invalid_api_key", "message": "No"}}))
    settings = {"models": ["m"], "base_url": endpoint.url, "concurrency": 1}
    async with backbone.working():
        backbone.submit(choices(3), **settings)
        await until(lambda: endpoint.calls)
        backbone.submit(choices(3), api_key_env="RIGHT_KEY", **settings)
        await until(lambda: planned_epoch(backbone) == 2)
        gate.open = True
        assert (await backbone.ended()).state == "complete"


@pytest.mark.parametrize("change", ["question", "settings"])
async def test_a_late_reply_is_not_taken_for_one_to_what_replaced_its_query(backbone, endpoint, monkeypatch, change):
    quicken(monkeypatch, lease=0.4)
    monkeypatch.setattr("assay_generator.asker.RENEW_SECONDS", 60)
    endpoint.script = gate = Gate(1, early="Answer: D")
    items, settings = choices(1), {"models": ["m"], "base_url": endpoint.url}
    async with backbone.working():
        backbone.submit(items, **settings)
        await until(lambda: endpoint.calls)
        lapse(backbone, "dispatches")
        if change == "question":
            items[0].question = "Question 7?"
        backbone.submit(items, **settings, temperature=0.9 if change == "settings" else None)
        gate.open = True
        await backbone.ended()
    assert [answer.reply for answer in backbone.answers()] == ["Answer: A"]


async def test_a_planner_that_lost_its_lease_leaves_its_successors_results_alone(backbone, endpoint):
    backbone.submit(choices(1), models=["m"], base_url=endpoint.url)
    run, database = backbone.run(), backbone.database
    await database.write(planning.acquire, run.id, "here/1/old")
    stalled = Planner(run, backbone.bus, database, "here/1/old")
    await stalled._take_over()
    await stalled._step()
    lapse(backbone, "plans")
    assert await database.write(planning.acquire, run.id, "here/1/new")
    results = [Finished(0, Result.FAILED)]
    await database.write(dispatching.finish, run.id, results, "here/1/asker")

    await stalled._step()
    await asyncio.wait_for(stalled.work(asyncio.Event()), 5)
    assert await database.read(dispatching.finished, run.id) == results


async def test_replies_of_a_model_added_since_are_left_to_the_next_planner(backbone):
    items = choices(2)
    backbone.submit(items, replies=given(items, model="first"))
    run = backbone.run()
    backbone.submit(items, replies=given(items, model="second"))
    lane = GradingLane(run, run.gradings[0])
    await lane.read_ahead(backbone.database)
    released = lane.release()
    assert [event.answer.model for event in released] == ["first", "first"]
