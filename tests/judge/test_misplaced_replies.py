"""Replies that a server puts elsewhere than in the content."""

import pytest

import assay
from assay.v1.domain_pb2 import Reply
from assay.v1.runs_pb2 import GivenReply
from tests.support.backbone import choices
from tests.support.endpoint import Raw, ScriptedEndpoint, completion, in_turn

WEATHER = {
    "type": "tool_call",
    "question": "Is it wet in Oslo?",
    "reference": '{"name": "weather", "arguments": {"city": "Oslo"}}',
}


@pytest.mark.parametrize(
    ("content", "city", "outcome", "format_ok"),
    [
        (None, "Oslo", "correct", True),
        (None, "Bergen", "incorrect", True),
        ("Let me look.", "Oslo", "correct", False),
        (f"<tool_call>{WEATHER['reference']}</tool_call>", "Oslo", "correct", False),
    ],
    ids=range(4),
)
def test_a_call_in_tool_calls_is_graded(content, city, outcome, format_ok):
    calls = [{"id": "1", "type": "function", "function": {"name": "weather", "arguments": f'{{"city": "{city}"}}'}}]
    body = completion(content, "tool_calls", tool_calls=calls)
    with ScriptedEndpoint(in_turn(Raw(body=body))) as server, assay.Client() as client:
        client.run([WEATHER], ["m"], base_url=server.url, name="r")
        [answer] = client.answers("r")
    assert (answer.outcome, answer.format_ok) == (outcome, format_ok)


async def test_only_reasoning_is_paid_for_once_and_asked_again_by_the_next_command(bench):
    model = bench.model("m", Raw(body=completion(None, reasoning_content="Answer: A")))
    bench.configure("input_price = 1e6\noutput_price = 1e6")
    async with bench.working():
        progress = await bench.finish(choices(3), models=["m"])
        assert (progress.state, progress.failed, progress.spent, len(model.calls)) == ("incomplete", 3, 45, 3)
        assert "reasoning parser" in progress.problems[0]
        kept = {(answer.outcome, answer.reasoning, answer.cost) for answer in bench.answers()}
        assert kept == {("generation_failed", "Answer: A", 15)}
        model.script = in_turn("Answer: A")
        assert (await bench.finish(choices(3), models=["m"])).state == "complete"


async def test_only_reasoning_is_unsettled_however_it_was_stored(bench):
    [item] = choices(1)
    given = GivenReply(item_key=item.key or item.id, model="m", reply=Reply(reasoning="Answer: A"))
    async with bench.working():
        await bench.finish([item], replies=[given])
    [answer] = bench.answers()
    assert (answer.outcome, "reasoning parser" in answer.reason) == ("generation_failed", True)
