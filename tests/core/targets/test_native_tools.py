import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.domain.completions import ToolCall, words_of
from assay.models.client import ModelClient
from assay.targets.native_tools import ToolNames
from assay.v1.domain_pb2 import ChatMessage, Endpoint, RequestContext, ToolSpec
from tests.core.models.test_responses import call, completion, read, seeded, streamed
from tests.support.endpoint import Raw, ScriptedEndpoint

SCHEMA = {"type": "object", "properties": {"x": {"type": "number"}}}


@seeded
@given(st.lists(st.text("a._1质", min_size=1, max_size=3) | st.text("a.", min_size=63, max_size=66), unique=True))
def test_any_names_are_sent_as_providers_accept_them_and_come_back(own):
    names = ToolNames([ToolSpec(name=name) for name in own])
    sent = list(map(names.sent, own))
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in sent)
    assert [part.name for part in names.read("", [(None, ToolCall(name, "")) for name in sent])[1]] == own


async def test_the_chat_api_is_offered_the_tools_and_its_calls_are_read():
    body = completion("One moment.", "tool_calls", tool_calls=[call("math_sqrt", '{"x": 4}', id="c2")])
    tools = [ToolSpec(name="math.sqrt", description="Root", parameters_json=json.dumps(SCHEMA))]
    earlier = ChatMessage(role="assistant", parts=[{"tool_call": {"id": "c1", "name": "math.sqrt", "arguments": "{}"}}])
    client = ModelClient()
    with ScriptedEndpoint(lambda _: Raw(body=body)) as server:
        reply = await client.ask(
            Endpoint(model="m", base_url=server.url), [earlier], context=RequestContext(tools=tools)
        )
        await client.close()
    function = {"name": "math_sqrt", "description": "Root", "parameters": SCHEMA}
    assert server.calls[0]["tools"] == [{"type": "function", "function": function}]
    assert server.calls[0]["messages"][0]["tool_calls"][0]["function"]["name"] == "math_sqrt"
    assert [(one.id, one.name, one.arguments) for one in reply.tool_calls] == [("c2", "math.sqrt", '{"x": 4}')]
    assert reply.text == 'One moment.\n\n{"name": "math.sqrt", "arguments": {"x": 4}}'
    assert words_of(reply) == "One moment."


def test_streamed_calls_keep_their_ids():
    pieces = call("f", '{"a"', index=0), call("g", "", index=1, id="y"), call(None, ": 1}", index=0, id="x")
    calls = read(streamed(*pieces)).tool_calls
    assert [(one.id, one.name, one.arguments) for one in calls] == [("x", "f", '{"a": 1}'), ("y", "g", "{}")]


@pytest.mark.parametrize("given_id", [None, "", "same", 7])
def test_calls_without_ids_of_their_own_get_them(given_id):
    reply = read(completion(None, tool_calls=[call("f", "{}", id=given_id)] * 2))
    assert len({one.id for one in reply.tool_calls} - {""}) == 2
