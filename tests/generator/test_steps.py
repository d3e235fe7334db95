"""Answers that take several calls: turns and episodes."""

import asyncio
import json
import os
import threading
import time

import pytest

from assay.environments import Environment, load_environment
from assay.errors import ConflictError, InputError
from assay.models.faults import Withdrawn
from assay.readers import read_items
from assay.store import replies, spending, tables
from assay.store.spending import Account, Charge
from assay.v1.work_pb2 import AnswerRef
from assay_generator.store import steps
from tests.support.backbone import choices, until
from tests.support.endpoint import Raw, completion, in_turn
from tests.support.stockroom import agent, calling, calls_needed, install_here, scores, tasks

CALL = 5
"""What a scripted reply costs in the shop."""


class Odd(Environment):
    tools = ({"name": "move"},)

    def call(self, name, arguments):
        assert threading.current_thread() is not threading.main_thread()
        if self.task.get("fault") == "exit":
            raise SystemExit(3)
        if self.task.get("fault") == "key":
            raise OSError(os.environ["SHOP_KEY"])
        while self.task.get("fault") == "hang":
            Odd.hung = threading.current_thread()
            time.sleep(0.01)
        self.done = self.task.get("fault") == "done"
        return "moved"

    def score(self, said):
        return {"nan": float("nan"), "high": 2, "none": None}.get(self.task.get("fault"), sum([0.1] * 10))


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch, endpoint):
    install_here(tmp_path / "site", monkeypatch, odd=f"{__name__}:Odd")
    endpoint.script = agent
    yield tmp_path / "site"
    load_environment.cache_clear()


def episodes(count, **fields):
    return list(read_items(tasks(count, **fields)))


def with_turns():
    [item] = choices(1)
    item.turns.extend(["One.", "Two."])
    return [item]


def read(shop, work, *args, **named):
    with shop.database.reading() as connection:
        return work(connection, *args, **named)


def stored_steps(shop):
    return read(shop, lambda connection: len(tables.select(connection, "steps", run_id=shop.run().id).all()))


def first_reply(shop):
    return read(shop, replies.load, shop.run().id, [0])[0]


def scored(shop, **named):
    return {answer.item_id: answer.score for answer in shop.answers(**named)}


async def test_turns_follow_the_models_replies_and_a_failed_call_is_asked_alone(shop, endpoint, database):
    endpoint.script = in_turn("<think>Hm.</think> First.", "Second.", Raw(400, {}), "Answer: A")
    async with shop.working():
        assert shop.submit(with_turns(), models=["m"], dry_run=True).run.estimate.models[0].calls == 3
        assert (await shop.finish(with_turns(), models=["m"])).failed == 1
        assert stored_steps(shop) == 2
        progress = await shop.finish(with_turns(), models=["m"])
    assert [len(call["messages"]) for call in endpoint.calls] == [1, 3, 5, 5]
    reply = first_reply(shop)
    assert [message.content for message in reply.conversation][:3] == ["First.", "Two.", "Second."]
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens, reply.cost) == ("Answer: A", 30, 15, 3 * CALL)
    assert (progress.spent, scored(shop), stored_steps(shop)) == (3 * CALL, {"q0": 1}, 0)


@pytest.mark.parametrize(("reason", "outcome"), [("length", "truncated"), ("content_filter", "refused")])
async def test_an_earlier_turn_that_is_cut_short_is_not_graded_as_the_answer(shop, endpoint, reason, outcome):
    endpoint.script = lambda _: Raw(body=completion("Answer: A", reason))
    async with shop.working():
        await shop.finish(with_turns(), models=["m"])
    assert ([answer.outcome for answer in shop.answers()], len(endpoint.calls)) == ([outcome], 1)


async def test_summed_tokens_do_not_blame_the_model_for_a_providers_cut(shop, endpoint):
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 40}}
    endpoint.script = in_turn(*(Raw(body=completion("Well", why) | usage) for why in ("stop", "stop", "length")))
    async with shop.working():
        await shop.finish(with_turns(), models=["m"], max_tokens=100)
        assert [answer.outcome for answer in shop.answers()] == ["generation_failed"]
        endpoint.script = lambda _: "Answer: A"
        await shop.finish(with_turns(), models=["m"], max_tokens=100)
    assert ([answer.outcome for answer in shop.answers()], len(endpoint.calls)) == (["correct"], 4)


async def test_a_spent_budget_keeps_the_steps_and_pays_for_each_once(shop, endpoint, database):
    async with shop.working(replicas=2):
        progress = await shop.finish(episodes(5), models=["m"], budget=7.5 * CALL)
        assert (progress.state, progress.spent) == ("incomplete", CALL * len(endpoint.calls))
        assert 6 <= len(endpoint.calls) <= 8
        progress = await shop.finish(episodes(5), models=["m"], budget=1e9)
    assert (len(endpoint.calls), progress.spent) == (calls_needed(5), CALL * calls_needed(5))
    assert (scored(shop), stored_steps(shop)) == (scores(5), 0)


async def test_a_cancelled_episode_resumes_unless_its_task_changed(shop, endpoint):
    async def stalling(request):
        await asyncio.sleep(60 * (len(request["messages"]) > 1))
        return agent(request)

    async with shop.working():
        for name, capacity, asked in (("same", 99, 1), ("changed", 50, 2)):
            endpoint.script, endpoint.calls[:] = stalling, []
            shop.submit(episodes(1), models=["m"], name=name)
            await until(lambda: len(endpoint.calls) == 2)
            shop.cancel(name, force=True)
            await shop.ended(name)
            endpoint.script = agent
            await shop.finish(episodes(1, capacity=capacity), models=["m"], name=name)
            assert (len(endpoint.calls) - 2, scored(shop, name=name)) == (asked, scores(1))


def test_a_worker_that_lost_its_query_neither_extends_it_nor_charges(shop, database):
    shop.submit(episodes(1), models=["m"])
    answer, step = AnswerRef(run_id=shop.run().id), steps.Step(b"request", replies.Reply(text="Hello."))
    with database.writing() as connection:
        tables.insert(connection, "dispatches", run_id=answer.run_id, slot=0, holder="new", due=0)
    with pytest.raises(Withdrawn), database.writing() as connection:
        steps.save(connection, answer, 0, step, (Account("model", 0, "episode"), Charge()), None, "old")
    assert (stored_steps(shop), read(shop, spending.load, answer.run_id)) == (0, {})


async def test_bad_calls_go_back_to_the_model(shop, endpoint):
    move = {"source": "A", "destination": "B", "count": 1}
    bad = [("fly", "{}"), ("move", "{oops"), ("move", json.dumps(move | {"count": "1"}))]
    bad.append(("move", json.dumps(move | {"count": 7})))
    endpoint.script = in_turn(*(calling(*call) for call in [*bad, ("move", json.dumps(move))]), "Done.")
    async with shop.working():
        await shop.finish(episodes(1), models=["m"])
    assert [one["content"] for one in endpoint.calls[-1]["messages"] if one["role"] == "tool"][:4] == [
        "Error: there is no tool 'fly'. Use one of look, move.",
        "Error: the arguments are not a JSON object: {oops",
        "Error: $.count: '1' is not of type 'integer'",
        "Error: A has only 1 crates.",
    ]
    assert endpoint.calls[-1]["messages"][3]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert "goal" not in str(endpoint.calls) and scored(shop) == scores(1)


async def test_an_environments_fault_is_a_failure_and_never_a_wrong_answer(shop, endpoint):
    faults = ["exit", "nan", "high", "none", "done", "sound"]
    rows = [{"id": fault, "environment": "odd", "question": "Move 2", "fault": fault} for fault in faults]
    async with shop.working():
        await shop.finish(list(read_items(rows)), models=["m"])
    assert [answer.outcome for answer in shop.answers()] == ["generation_failed"] * 4 + ["correct"] * 2
    assert "SystemExit" in first_reply(shop).traceback and len(endpoint.calls) == 2 * 1 + 4 * 3


async def test_an_environment_that_hangs_fails_its_answer_and_is_stopped(shop, monkeypatch):
    monkeypatch.setattr("assay_generator.conversations.workspace.TIMEOUT_SECONDS", 2)
    async with shop.working():
        await shop.finish(
            list(read_items([{"environment": "odd", "question": "Move 2", "fault": "hang"}])), models=["m"]
        )
    assert "did not answer" in first_reply(shop).error
    await until(lambda: not Odd.hung.is_alive())


@pytest.mark.parametrize("limit", [{"episode_steps": 2}, {"episode_tokens": 30}, {"episode_budget": 2 * CALL}])
async def test_an_episode_ends_at_its_limit_and_is_scored_as_it_stands(shop, endpoint, limit):
    async with shop.working():
        await shop.finish(episodes(4)[1::2], models=["m"], **limit)
    assert (len(endpoint.calls), scored(shop)) == (4, {"t1": 1, "t3": 0})
    assert next(iter(limit)).removeprefix("episode_") in shop.answers()[1].reason
    with pytest.raises(ConflictError, match=r"--episode-\w+ changed"):
        shop.submit(episodes(4)[1::2], models=["m"])


async def test_a_second_model_plays_the_user_and_is_paid_for(shop, endpoint):
    shop.offer("u", price=10)
    user, items = in_turn(Raw(400, {}), "Yes, Move 1 crates. [END]"), episodes(1, user_instructions="Be shy.")
    items[0].question = "Help."

    def script(request):
        return user(request) if request["model"] == "u" else agent(request) if "Move 1" in str(request) else "How?"

    endpoint.script = script
    with pytest.raises(InputError, match="--user-model"):
        shop.submit(items, models=["m"])
    estimate = shop.submit(items, models=["m"], user_model="u", dry_run=True).run.estimate
    assert [(row.name, row.calls) for row in estimate.models] == [("m", 10), ("u (as the user)", 5)]
    async with shop.working():
        assert (await shop.finish(items, models=["m"], user_model="u", budget=1e9)).failed == 1
        progress = await shop.finish(items, models=["m"], user_model="u")
    assert "".join(call["model"] for call in endpoint.calls) == "muumm"
    assert all(("Be shy." in str(call)) == (call["model"] == "u") != ("tools" in call) for call in endpoint.calls)
    assert (scored(shop), progress.spent, first_reply(shop).cost) == (scores(1), 13 * CALL, 3 * CALL)


async def test_no_judge_is_asked_and_the_version_is_frozen(shop, endpoint, site):
    async with shop.working():
        await shop.finish(episodes(3), models=["m"])
        shop.rejudge(name="m", skip_rules=True)
        await shop.ended()
    assert (scored(shop, grading="m+skip-rules"), len(endpoint.calls)) == (scores(3), calls_needed(3))
    (site / "plugin-1.dist-info/METADATA").write_text("Name: plugin\nVersion: 2\n")
    load_environment.cache_clear()
    with pytest.raises(ConflictError, match="from version 1 to 2"):
        shop.submit(episodes(4), models=["m"])
    with pytest.raises(InputError, match='No installed package has the environment "mars"'):
        shop.submit(episodes(1, environment="mars"), models=["m"], name="other")


async def test_an_environments_traceback_has_no_keys_or_folders(shop, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "open-sesame")
    async with shop.working():
        await shop.finish(episodes(1, environment="odd", fault="key"), models=["m"])
    [reason] = [answer.reason for answer in shop.answers()]
    assert "Traceback" in reason and "open-sesame" not in reason and __file__ not in reason
