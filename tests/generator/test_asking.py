import asyncio
from collections import Counter

import pytest

from assay.store.database import sql
from assay_analytics.analysis.frame import PENDING
from assay_generator.asker import Asker
from tests.support.backbone import choices, number_in, until
from tests.support.endpoint import Raw


async def test_raising_the_repeats_extends_a_run(backbone, endpoint, monkeypatch):
    monkeypatch.setattr("assay_generator.pending_queries.PAGE", 4)
    settings = {"models": ["m"], "base_url": endpoint.url, "concurrency": 1}
    async with backbone.working():
        assert (await backbone.finish(choices(3), repeats=2, **settings)).total == 6
    backbone.submit(choices(3), repeats=5, **settings)
    assert list(backbone.frame().outcome == PENDING) == [False, False, True, True, True] * 3
    async with backbone.working():
        progress = await backbone.ended()
    assert (progress.state, progress.total, progress.scored) == ("complete", 15, 15)
    assert Counter(map(number_in, endpoint.calls)) == {0: 5, 1: 5, 2: 5}
    assert [(a.item_id, a.repeat) for a in backbone.answers()] == [(f"q{n}", r) for n in range(3) for r in range(5)]


async def test_examples_come_before_the_question(shop, endpoint):
    question, *examples = choices(3)
    async with shop.working():
        await shop.finish([question], models=["m"], examples=examples, shots=2)
    assert [turn["role"] for turn in endpoint.calls[0]["messages"]] == ["user", "assistant"] * 2 + ["user"]
    assert number_in(endpoint.calls[0]) == 0


@pytest.mark.parametrize(
    "refusal",
    [
        Raw(401, {"error": {"code": "invalid_api_key", "message": "Incorrect key"}}),
        Raw(402, {"error": {"message": "Insufficient Balance"}}),
    ],
)
async def test_a_bad_key_or_empty_balance_pauses_its_model_without_working_through_the_window(shop, endpoint, refusal):
    endpoint.script = lambda request: refusal if request["model"] == "locked" else "Answer: A"
    shop.offer("locked")
    async with shop.working():
        progress = await shop.finish(choices(60), models=["locked", "m"], concurrency=8)
    assert (progress.scored, progress.failed) == (60, 0)
    assert ["locked" in problem for problem in progress.problems] == [True]
    assert sum(call["model"] == "locked" for call in endpoint.calls) <= 8


async def test_hanging_models_hold_up_no_other_and_what_is_out_stays_bounded(shop, endpoint, monkeypatch):
    monkeypatch.setattr("assay_generator.planner.MAX_OUT", 42)
    monkeypatch.setattr("assay_generator.asker.CAPACITY", 8)
    hanging, released = [f"slow{n}" for n in range(20)], []

    async def script(request):
        await until(lambda: request["model"] == "m" or released)
        return "Answer: A"

    endpoint.script = script
    async with shop.working():
        shop.submit(choices(30), models=[*hanging, "m"], base_url=endpoint.url, concurrency=256)
        await until(lambda: shop.progress().scored == 30)
        with shop.database.reading() as connection:
            assert 20 <= connection.scalar(sql("SELECT count(*) FROM dispatches")) <= 42
        shop.cancel()
        released.append(True)
        await shop.ended()


async def test_calls_wait_while_replies_cannot_be_committed(shop, endpoint, monkeypatch):
    commit, released = Asker._commit, asyncio.Event()

    async def held(asker, batch):
        await released.wait()
        await commit(asker, batch)

    monkeypatch.setattr(Asker, "_commit", held)
    async with shop.working():
        shop.submit(choices(60), models=["m"], base_url=endpoint.url, concurrency=4)
        await until(lambda: len(endpoint.calls) > 8)
        await asyncio.sleep(0.2)
        unstored = len(endpoint.calls)
        released.set()
        assert (await shop.ended()).scored == 60
    assert unstored <= 3 * 4
