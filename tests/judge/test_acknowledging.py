import asyncio

from assay.bus import topics
from assay.bus.jetstream import JetStreamBus
from assay.judges import RULES_VERSION
from assay.models.client import ModelClient
from assay.models.config import Config, resolve
from assay.readers import read_items
from assay.settings import Settings
from assay.v1.domain_pb2 import Judge, Reply
from assay.v1.work_pb2 import AnswerRef, ReplyCollected
from assay_judge.service import JudgeService
from tests.judge.test_service import CORRECT, SHORT
from tests.support.endpoint import ScriptedEndpoint
from tests.support.servers import nats_server


async def test_a_slow_call_keeps_only_its_own_reply_on_the_broker_for_a_kill_to_repeat(tmp_path):
    async def script(request):
        await asyncio.sleep(60 if "Slowcoach" in request["messages"][-1]["content"] else 0)
        return CORRECT

    with nats_server(tmp_path) as server, ScriptedEndpoint(script) as model:
        bus, client = await JetStreamBus.open(Settings(nats_url=server.url), "test"), ModelClient()
        endpoint = resolve("j", Config(), base_url=model.url)
        judge = Judge(name="j", kind="llm", policy="default", rules_version=RULES_VERSION, endpoints=[endpoint])
        item = next(read_items([SHORT]))
        replies = [Reply(text=f"Somebody at Oak Ridge, with {name}.") for name in ("Ann", "Bo", "Cy", "Slowcoach")]
        events = [
            ReplyCollected(answer=AnswerRef(epoch=1, slot=slot), item=item, reply=reply, judge=judge)
            for slot, reply in enumerate(replies)
        ]
        await bus.send(topics.REPLIES, events)
        serving = asyncio.create_task(JudgeService(bus, client, asyncio.Event()).serve())
        try:
            async with asyncio.timeout(20):
                while (backlog := await bus.backlog())[topics.REPLIES.subject] > 1:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
            assert (backlog[topics.REPLIES.subject], (await bus.backlog())[topics.VERDICTS.subject]) == (1, 3)
        finally:
            serving.cancel()
            await asyncio.wait([serving])
            await client.close()
            await bus.close()
