import asyncio
import json

import pytest

import assay
from assay.models.client import ModelClient
from assay.store import dispatches
from assay.v1.domain_pb2 import Item
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_scorer.relay import Relay
from assay_scorer.service import Scorer
from tests.scale.conftest import ended
from tests.support.backbone import choices, given, number_in, until
from tests.support.judges import PROSE, says
from tests.support.live import Held

PASSES = says("correct")


def essays(count, first=0):
    """Items that only a model can judge."""
    return [
        Item(id=f"q{n}", type="short_answer", theme="t", question=f"Question {n}?", references=["Jacob Marinsky"])
        for n in range(first, first + count)
    ]


def assert_each_once(site, count, *endpoints):
    for endpoint in endpoints:
        assert sorted(map(number_in, endpoint.calls)) == list(range(count))
    assert [(answer.outcome, answer.revision) for answer in site.answers()] == [("correct", 1)] * count


async def test_calls_that_outlast_the_brokers_wait_and_the_lease_are_made_once(site):
    site.lease(0.9)
    model, judge = site.model("m", PROSE), site.model("j", PASSES)
    model.latency = judge.latency = 1.5
    await site.start_two_of_each()
    assert (await site.finish(essays(4), models=["m"], judge={"name": "j"})).state == "complete"
    assert_each_once(site, 4, model, judge)


async def test_a_reply_past_the_brokers_limit_is_judged_and_exported_whole(site, tmp_path):
    reply = "稀土 " * 230_000 + "\nAnswer: A"
    assert len(reply.encode()) > 1.5 * 2**20
    site.model("m", reply)
    await site.start_two_of_each()
    assert (await site.finish(choices(1), models=["m"])).state == "complete"
    server = Server("127.0.0.1:0", routes(site.database, None))
    try:
        with assay.Client(f"127.0.0.1:{server.port}") as client:
            client.export("run", tmp_path / "answers.jsonl")
    finally:
        server.stop(0)
    row = json.loads((tmp_path / "answers.jsonl").read_text())
    assert (row["outcome"], row["reply"] == reply) == ("correct", True)


@pytest.mark.parametrize(
    ("role", "limit", "most_calls"),
    [
        ("model", "concurrency = 200", 1),
        ("model", "requests_per_minute = 600", None),
        ("judge", "concurrency = 1", None),
    ],
)
async def test_a_small_run_overtakes_another_teams_large_one(site, role, limit, most_calls):
    shared = site.model("shared", "Answer: A" if role == "model" else PASSES)
    site.configure(limit)
    shared.latency = 0.1
    await site.start_two_of_each(most_calls=most_calls)

    def submit(team, count):
        if role == "model":
            return site.submit_for(team, choices(count), models=["shared"])
        return site.submit_for(team, essays(count), replies=given(essays(count), PROSE), judge={"name": "shared"})

    large = submit("large", 200)
    await until(lambda: shared.calls)
    assert (await ended(submit("small", 2))).state == "complete"
    assert large().scored < 100


async def test_a_stopping_generator_keeps_its_calls_and_gives_back_the_rest(site):
    model = site.model("m", "")
    model.script = held = Held("Answer: A")
    await site.start("judge", "scorer")
    leaving = await site.start("generator", most_calls=2)
    site.submit(choices(12), models=["m"])
    await until(lambda: len(model.calls) == 2)
    model.script = lambda request: "Answer: A"
    await site.start("generator")
    leaving.stop.set()
    await until(lambda: site.progress().scored == 10, seconds=10)  # Within the lease, so nothing has lapsed.
    assert not leaving.task.done()
    held.open()
    assert (await site.ended()).state == "complete"
    assert_each_once(site, 12, model)


async def test_a_stopping_judge_keeps_its_calls_and_gives_back_the_rest(site):
    judge = site.model("j", "")
    judge.script = held = Held(PASSES)
    await site.start("generator", "scorer")
    leaving = await site.start("judge", most_calls=2)
    site.submit(essays(12), replies=given(essays(12), PROSE), judge={"name": "j"})
    await until(lambda: len(judge.calls) == 2)
    judge.script = lambda request: PASSES
    await site.start("judge")
    leaving.stop.set()
    await until(lambda: site.progress().scored == 10)
    held.open()
    assert (await site.ended()).state == "complete"
    assert_each_once(site, 12, judge)


async def test_a_new_planner_does_not_send_again_what_a_judge_holds(site):
    site.lease(2.5)
    judge = site.model("j", "")
    judge.script = held = Held(PASSES)
    await site.start("judge", "scorer")
    leaving = await site.start("generator")
    site.submit(essays(8), replies=given(essays(8), PROSE), judge={"name": "j"})
    await until(lambda: len(judge.calls) == 8)
    await site.start("judge", "generator")
    leaving.stop.set()
    await leaving.task
    await asyncio.sleep(1)
    held.open()
    assert (await site.ended()).state == "complete"
    assert_each_once(site, 8, judge)


async def test_the_relay_publishes_a_page_of_each_run_in_turn(site, monkeypatch):
    monkeypatch.setattr("assay.store.events.PAGE_ROWS", 5)
    stop, announced = asyncio.Event(), site.bus.announced
    await site.start("generator", "judge")
    scoring = asyncio.create_task(Scorer(await site.connect(), site.database, publish=False).serve(stop))
    for team, items in (("large", choices(50)), ("small", choices(2))):
        await ended(site.submit_for(team, items, replies=given(items)))
    relaying = asyncio.create_task(Relay(site.bus, site.database).serve(stop))
    await until(lambda: len(announced) > 52)
    stop.set()
    await asyncio.gather(scoring, relaying)
    assert [each.event.team for each in announced[:10]].count("small") == 4  # With its totals and completion.


async def test_a_lone_generator_takes_queries_ahead_and_the_concurrency_holds_when_another_joins(site, monkeypatch):
    flying, most, peers = set(), [], []

    async def counted(self, endpoint, *arguments, **options):
        flying.add(call := object())
        most.append(len(flying))
        try:
            return await ask(self, endpoint, *arguments, **options)
        finally:
            flying.remove(call)

    ask, model = ModelClient.ask, site.model("m", "Answer: A")
    site.configure("concurrency = 2")
    monkeypatch.setattr(ModelClient, "ask", counted)
    model.latency = 0.03
    await site.start("generator", is_alone=lambda: not peers)
    await site.start("judge", "scorer")
    progress = site.submit_for("default", choices(60), models=["m"])
    await until(lambda: model.calls)
    assert len(await site.database.read(dispatches.in_hand, site.run().id)) > 2
    peers.append("joining")
    await site.start("generator")
    assert (await ended(progress)).state == "complete"
    assert max(most) == 2
    assert_each_once(site, 60, model)
