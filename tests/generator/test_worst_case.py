import asyncio
import random

import pytest

from assay.store.costs import Tally
from assay.v1.domain_pb2 import Endpoint
from assay_generator.costs import worst_case
from tests.generator.test_budget import WIDE, assert_stopped, open_items
from tests.support.backbone import choices, until
from tests.support.bills import CASES, PRICES, Bill, aborted, jump, thinking
from tests.support.endpoint import Raw
from tests.support.judges import PROSE, says


@pytest.mark.parametrize(
    ("provider", "body", "replies", "longest", "tokens"),
    [
        ("", "", 3, 50, 131_072),
        ("", '{"max_tokens":100}', 3, 50, 131_072),
        ("", "", 4, 50, 65_536),
        ("", "", 4, 90_000, 180_000),
        ("", '{"max_tokens":100}', 4, 100, 100),
        ("", '{"max_completion_tokens":100,"n":3}', 4, 300, 300),
        ("", '{"max_tokens":100}', 4, 101, 65_636),
        ("ark", '{"max_tokens":100}', 4, 50, 65_636),
    ],
)
def test_max_tokens_is_the_worst_case_only_where_it_has_been_kept(provider, body, replies, longest, tokens):
    endpoint = Endpoint(provider=provider, body_json=body, prices={"input": 2e6, "output": 1e6})
    assert worst_case(endpoint, 7, Tally(paid=replies, longest=longest)) == 14 + tokens


def assert_kept(bill, progress, budget):
    assert "--budget" in progress.problems[-1]
    assert bill.keeps_to(budget), bill.total
    assert progress.spent == pytest.approx(bill.total)


@pytest.mark.parametrize(
    ("case", "settings"),
    [*((case, "") for case in CASES), (thinking, "max_tokens = 50"), (aborted, "max_tokens = 3000")],
)
async def test_the_bill_stays_within_a_call_of_the_budget(shop, endpoint, case, settings):
    endpoint.script = bill = Bill(case)
    shop.offer("m", settings=settings, **PRICES)
    async with shop.working(replicas=2):
        assert_kept(bill, await shop.finish(choices(600), models=["m"], budget=1.2, concurrency=256), 1.2)


@pytest.mark.parametrize("case", [jump, aborted])
async def test_so_does_that_of_a_panel_that_is_asked_again(shop, endpoint, case):
    def text(request):
        return PROSE if request["model"] == "m" else says("correct") if len(request["messages"]) > 1 else "Hm."

    # A judge whose every attempt fails is paused, and would use no more of the budget.
    endpoint.script = bill = Bill(case, text, recovers=True)
    for name in "mjk":
        shop.offer(name, **PRICES)
    shop.add('[judges.both]\npanel = ["j", "k"]\n')
    async with shop.working(replicas=2):
        progress = await shop.finish(open_items(100), models=["m"], judge={"name": "both"}, budget=1.5, **WIDE)
    assert_kept(bill, progress, 1.5)
    assert progress.scored >= 5


async def test_no_retry_starts_once_the_money_is_gone(shop, endpoint):
    endpoint.script = bill = Bill(lambda number: {"tokens": 1000, "reason": "aborted"})
    shop.offer("m", **PRICES)
    async with shop.working():
        progress = await shop.finish(choices(9), models=["m"], budget=0.001, **WIDE)
    assert_stopped(progress)
    assert (len(bill.costs), progress.spent) == (1, pytest.approx(0.0082))


@pytest.mark.parametrize(("settings", "budget", "first"), [("", 100, 0), ("max_tokens = 100", 0.1, 4)])
async def test_a_generous_budget_leaves_the_concurrency_whole(shop, endpoint, settings, budget, first):
    async def script(request):
        await until(lambda: len(endpoint.calls) <= first or endpoint.peak == 32)
        return "Answer: A"

    endpoint.script = script
    shop.offer("m", settings=settings, **PRICES)
    async with shop.working():
        assert (await shop.finish(choices(50), models=["m"], budget=budget, concurrency=32)).state == "complete"


async def test_calls_that_time_out_use_the_budget_up(shop, endpoint):
    endpoint.script = lambda request: asyncio.sleep(5)
    shop.offer("m", settings="timeout = 0.05\nmax_tokens = 10")
    async with shop.working():
        progress = await shop.finish(choices(9), models=["m"], budget=40, **WIDE)
    assert (progress.spent, ["estimate" in notice for notice in progress.notices]) == (40, [True])


async def test_a_judge_that_is_paused_is_charged_for_what_it_used(shop, endpoint):
    bill = Bill(thinking, lambda request: "Hm.")

    async def script(request):
        return Raw(401, {"error": "Invalid key"}) if len(bill.costs) > 1 else await bill(request)

    endpoint.script = script
    for name in "mj":
        shop.offer(name, **PRICES)
    async with shop.working():
        progress = await shop.finish(open_items(1), models=["m"], judge={"name": "j", "skip_rules": True}, budget=9)
    assert (progress.state, progress.spent) == ("incomplete", pytest.approx(bill.total))


async def test_cached_input_has_its_own_price(shop, endpoint):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 900}}
    endpoint.script = lambda request: Raw(body={"choices": [{"message": {"content": "A"}}], "usage": usage})
    shop.offer("m", settings="cached_input_price = 0.5", **PRICES)
    async with shop.working():
        progress = await shop.finish(choices(2), models=["m"])
    assert progress.spent == pytest.approx(2 * 730e-6) == sum(answer.cost for answer in shop.answers())


async def test_lost_signals_only_delay_the_funds(shop, endpoint, monkeypatch):
    monkeypatch.setattr("assay.bus.metering.REPEAT_SECONDS", 0.02)
    signal, lots = shop.bus.signal, random.Random(0)

    async def lossy(topic, event):
        if lots.random() > 0.3:
            await signal(topic, event)

    shop.bus.signal = lossy
    endpoint.script = bill = Bill(aborted)
    shop.offer("m", **PRICES)
    async with shop.working():
        assert_kept(bill, await shop.finish(choices(99), models=["m"], budget=0.3, **WIDE), 0.3)
