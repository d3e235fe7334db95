import asyncio
import random
from collections import Counter

import pytest

from assay.v1.domain_pb2 import Item
from tests.generator.shop import costing, without_usage
from tests.support.backbone import choices, given, number_in, until
from tests.support.judges import PROSE, says

WIDE = {"concurrency": 64}


def open_items(count, start=0):
    return [
        Item(id=f"q{n}", type="short_answer", theme="t", question=f"Question {n}?", references=["Jacob Marinsky"])
        for n in range(start, start + count)
    ]


def calls(endpoint):
    return Counter(call["model"] for call in endpoint.calls)


def assert_stopped(progress):
    assert progress.state == "incomplete"
    assert ["--budget" in problem for problem in progress.problems] == [True]


async def test_a_run_stops_at_its_budget_and_a_higher_one_finishes_it(shop, endpoint, database):
    endpoint.script = lambda request: costing(10)
    async with shop.working(replicas=2):
        for _ in range(2):
            progress = await shop.finish(choices(40), models=["m"], budget=125, **WIDE)
            assert_stopped(progress)
            assert (progress.spent, progress.budget, progress.scored, len(endpoint.calls)) == (120, 125, 12, 12)
    async with shop.working():
        progress = await shop.finish(choices(40), models=["m"], budget=400, **WIDE)
    assert (progress.state, progress.spent, list(progress.problems)) == ("complete", 400, [])
    assert sorted(map(number_in, endpoint.calls)) == list(range(40))


async def test_a_budget_of_nothing_makes_no_call_and_still_reuses(shop, endpoint):
    async with shop.working():
        await shop.finish(choices(2), name="first", models=["m"])
        progress = await shop.finish(choices(3), models=["m"], budget=0, reuse=True)
    assert_stopped(progress)
    assert (progress.scored, len(endpoint.calls)) == (2, 2)


async def test_uneven_costs_overshoot_by_less_than_one_call_though_cheap_replies_come_first(shop, endpoint):
    tokens = random.Random(1).choices([1, 5, 10, 60], k=600)

    async def script(request):
        await asyncio.sleep(tokens[number_in(request)] / 3000)
        return costing(tokens[number_in(request)])

    endpoint.script = script
    shop.offer("m", settings="max_tokens = 60")
    async with shop.working():
        progress = await shop.finish(choices(600), models=["m"], budget=3000, **WIDE)
    assert progress.spent == sum(tokens[number_in(call)] for call in endpoint.calls) == pytest.approx(3000, abs=60)
    assert endpoint.peak > 8


async def test_a_fast_model_takes_no_more_than_its_share(shop, endpoint):
    async def script(request):
        await asyncio.sleep(0.02 * (request["model"] == "slow"))
        return costing(10)

    endpoint.script = script
    shop.offer("slow", price=3)
    async with shop.working():
        assert_stopped(await shop.finish(choices(100), models=["m", "slow"], budget=800, **WIDE))
    assert calls(endpoint) == {"m": 20, "slow": 20}


async def test_an_ample_budget_keeps_no_model_waiting_for_a_slow_one(shop, endpoint):
    async def script(request):
        await until(lambda: request["model"] == "m" or calls(endpoint)["m"] == 30)
        return costing(10)

    endpoint.script = script
    shop.offer("slow")
    async with shop.working():
        assert (await shop.finish(choices(30), models=["slow", "m"], budget=1e8, **WIDE)).state == "complete"


async def test_enough_is_kept_to_judge_what_was_asked_and_every_grading_counts(shop, endpoint):
    endpoint.script = lambda r: costing(1, PROSE) if r["model"] == "m" else costing(9, says("correct"))
    shop.offer("j")
    shop.offer("k")
    async with shop.working():
        progress = await shop.finish(open_items(100), models=["m"], judge={"name": "j"}, budget=205, **WIDE)
        assert_stopped(progress)
        assert (progress.replied, progress.scored, progress.spent) == (20, 20, 200)
        progress = await shop.finish(open_items(100), models=["m"], judge={"name": "k"}, budget=240, **WIDE)
    assert_stopped(progress)
    assert (calls(endpoint), progress.spent) == ({"m": 20, "j": 20, "k": 5}, 245)


async def test_replies_without_usage_are_estimated(shop, endpoint):
    endpoint.script = lambda request: without_usage("Answer: A")
    async with shop.working():
        progress = await shop.finish(choices(50), models=["m"], budget=30, **WIDE)
    assert_stopped(progress)
    assert (len(endpoint.calls), progress.spent) == (10, 30)
    assert ['"m"' in notice and "estimate" in notice for notice in progress.notices] == [True]


async def test_verdicts_without_usage_are_estimated(shop, endpoint):
    endpoint.script = lambda request: without_usage(says("correct"))
    items, each = open_items(50), -(-len(says("correct")) // 3)
    async with shop.working():
        progress = await shop.finish(items, replies=given(items, PROSE), judge={"name": "m"}, budget=5 * each)
    assert_stopped(progress)
    assert (len(endpoint.calls), progress.spent) == (5, 5 * each)
    assert ['judge "m"' in notice for notice in progress.notices] == [True]


async def test_prices_given_later_hold_for_earlier_replies(shop, endpoint):
    endpoint.script = lambda request: costing(10)
    shop.offer("m", price=None)
    async with shop.working():
        assert not (await shop.finish(choices(3), models=["m"])).HasField("spent")
        shop.offer("m")
        progress = await shop.finish(choices(9), models=["m"], budget=50)
    assert (progress.spent, len(endpoint.calls)) == (50, 5)


async def test_repeated_messages_are_charged_once(shop, endpoint):
    endpoint.script = lambda r: costing(1, PROSE) if r["model"] == "m" else costing(9, says("correct"))
    shop.offer("j")
    shop.bus.copies = lambda queue, event: 1 if queue.subject.endswith("reply") else 3
    async with shop.working(replicas=2):
        assert (await shop.finish(open_items(5), models=["m"], judge={"name": "j"})).spent == 50
