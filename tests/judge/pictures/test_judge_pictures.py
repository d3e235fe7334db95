import asyncio
import base64
import re
from contextlib import AsyncExitStack, suppress

import pytest

from assay.bus import topics
from assay.bus.jetstream import JetStreamBus
from assay.domain.pictures import checked_picture
from assay.domain.vocabulary import SETTLED
from assay.errors import InputError
from assay.kinds import kind_named
from assay.models.faults import Withdrawn
from assay.models.picture_memory import PictureMemory
from assay.settings import Settings
from assay.store.database import Database
from assay.v1.work_pb2 import ReplyCollected
from assay_analytics.store import picture_writes
from assay_generator.pictures import PictureSender
from assay_judge.llm.pictures import JudgePictures
from assay_judge.llm.prompting import UNSEEN
from tests.support.endpoint import Raw
from tests.support.judges import says
from tests.support.picture_runs import finish, png, shown
from tests.support.servers import nats_server

A, B = png(1), png(2, 300)


def sent_in(request):
    return [base64.b64decode(text) for text in re.findall(r"data:image/png;base64,([^']+)", str(request))]


def judging(live, script=lambda request: says("correct" if sent_in(request) == [B] else "incorrect")):
    endpoint = live.model("blind", script)
    live.config.write_text(f'{live.config.read_text()}\n[judges.seeing]\nmodel = "blind"\npictures = true\n')
    return endpoint


def outcomes(live):
    return [answer.outcome for answer in live.client.answers("r")]


def test_items_that_differ_only_in_their_pictures_get_verdicts_of_their_own(live):
    endpoint = judging(live)
    finish(live.client, "r", [A, B, B], judge={"name": "seeing"})
    assert outcomes(live) == ["incorrect", "correct", "correct"]
    assert len(endpoint.calls) == 2


def test_a_judge_is_told_of_a_picture_that_it_is_not_sent_and_never_guesses(live, monkeypatch):
    monkeypatch.setattr(kind_named("short_answer"), "needs_reference", False)
    endpoint, keyless = judging(live), shown("b", B)
    keyless.ClearField("references")
    finish(live.client, "r", [A, B], [shown("a", A), keyless], judge={"name": "blind"})
    (request,) = endpoint.calls
    assert request["messages"][0]["content"].startswith(UNSEEN)
    assert outcomes(live) == ["incorrect", "undecided"]

    assert live.client.rejudge("r", "seeing", dry_run=True).estimate.judges[0].prompt_tokens > (
        live.client.rejudge("r", "blind", skip_rules=True, dry_run=True).estimate.judges[0].prompt_tokens
    )
    live.client.rejudge("r", "seeing")
    assert outcomes(live) == ["incorrect", "correct"]


def test_probes_keep_their_items_pictures(live, tmp_path):
    endpoint = judging(live)
    (tmp_path / "b.png").write_bytes(B)
    (tmp_path / "items.csv").write_text("question,answer,image\nWho is <image 1>?,Jacob Marinsky,b.png")
    live.client.probe(tmp_path / "items.csv", judge="seeing")
    finish(live.client, "r", [A])
    live.client.probe(run="r", judge="seeing")
    assert {tuple(sent_in(request)) for request in endpoint.calls} == {(A,), (B,)}


def test_a_model_that_rejects_pictures_settles_nothing(live):
    endpoint = judging(
        live, lambda request: Raw(400, {"error": "image_url is not supported"}) if sent_in(request) else "OK"
    )
    finish(live.client, "r", [A], judge={"name": "seeing"})
    assert sent_in(endpoint.calls[0]) == [A]
    assert set(outcomes(live)).isdisjoint(SETTLED)


def test_only_models_can_see(live):
    live.config.write_text("[judges.lexical]\npictures = true")
    with pytest.raises(InputError, match="only a model or a panel can see"):
        finish(live.client, "r", [A], judge={"name": "lexical"})


def test_a_reply_whose_picture_was_lost_is_judged_later(live, monkeypatch):
    monkeypatch.setattr("assay_judge.llm.pictures.SILENCE_SECONDS", 0.05)
    monkeypatch.setattr("assay_generator.pending_verdicts.LEASE_SECONDS", 0.5)
    send, lost = PictureSender._send, []

    async def lossy(self):
        if len(lost) < 4:
            lost.append(self._wanted.popitem())
        await send(self)

    monkeypatch.setattr(PictureSender, "_send", lossy)
    endpoint = judging(live)
    assert finish(live.client, "r", [B], judge={"name": "seeing"}).state == "complete"
    assert (outcomes(live), len(endpoint.calls), len(lost)) == (["correct"], 1, 4)


async def test_pictures_cross_a_real_broker_even_after_it_is_wiped(tmp_path, monkeypatch):
    monkeypatch.setattr("assay_judge.llm.pictures.SILENCE_SECONDS", 0.3)
    large, database = png(0, 1000), Database(f"sqlite:///{tmp_path}/assay.db")
    name = checked_picture(large).digest
    with database.writing() as connection:
        picture_writes.hold(connection, 1, [name], lambda _: large)

    async def fetch(run_id, tries):
        event = ReplyCollected(answer={"run_id": run_id}, item=shown("q", large), judge={"sees_pictures": True})
        for _ in range(tries):
            with suppress(Withdrawn):
                async with judge.of(event, lambda: True) as pictures:
                    return pictures[name]
        return None

    async with AsyncExitStack() as stack:
        stack.callback(database.close)
        server, stop = stack.enter_context(nats_server(tmp_path)), asyncio.Event()
        buses = [await JetStreamBus.open(Settings(nats_url=server.url), name) for name in ("generator", "judge")]
        for bus in buses:
            stack.push_async_callback(bus.close)
        sender, judge = PictureSender(buses[0], database, {1, 2}), JudgePictures(buses[1])
        await buses[0].listen(topics.PICTURE_WANTED, sender.hear)
        await judge.listen()
        (await stack.enter_async_context(asyncio.TaskGroup())).create_task(sender.serve(stop))
        stack.callback(stop.set)

        assert await fetch(1, tries=30) == large
        assert await fetch(2, tries=1) is None
        server.stop(kill=True)
        server.wipe()
        server.start()
        assert await fetch(1, tries=30) == large


async def test_a_model_holds_only_so_many_bytes_and_delays_no_other():
    part, loaded = checked_picture(A), []
    memory, done = PictureMemory(2 * part.size), asyncio.Event()

    async def call(model, parts):
        async def load(_):
            loaded.append(model)
            return A

        async with memory.holding(model, parts, load):
            await done.wait()

    async with asyncio.TaskGroup() as group:
        for model, parts in [*[("slow", [part])] * 4, ("other", [checked_picture(B)])]:
            group.create_task(call(model, parts))
        await asyncio.sleep(0)
        assert loaded == ["slow", "slow", "other"]
        done.set()
    assert len(loaded) == 5
