import pytest

from assay.domain.conversations import text_of
from assay.domain.ids import model_key, request_id
from assay.models.client import ModelClient
from assay.v1.domain_pb2 import ChatMessage, Endpoint
from tests.support.endpoint import ScriptedEndpoint

CALL = {"tool_call": {"id": "c1", "name": "mass", "arguments": '{"of": "Nd"}'}}
RESULT = {"tool_result": {"call_id": "c1", "text": "144.24"}}
PICTURE = {"picture": {"digest": "ab" * 16, "media_type": "image/png"}}


def test_a_text_request_has_the_digest_that_release_0_1_0_gave_it():
    endpoint = Endpoint(base_url="http://h/v1", model="m", body_json='{"seed":1}', system_prompt="Be brief")
    digest = request_id("lab", endpoint, [ChatMessage(role="user", content="钕?")], 2)
    assert digest.hex() == "524c19f15912063048164a262d0d1f38"


def test_parts_and_targets_make_other_requests():
    parts = [[], [{"text": "144.24"}], [RESULT], [CALL], [PICTURE], [{"picture": {"digest": "cd"}}], [CALL, RESULT]]
    targets = [
        {},
        {"api": "a"},
        {"api": "b"},
        {"api": "a", "api_version": "2"},
        {"api": "a", "options_json": '{"k":1}'},
    ]
    digests = {
        request_id("", Endpoint(model="m", **target), [ChatMessage(role="user", parts=some)], 0)
        for some in parts
        for target in targets
    }
    assert len(digests) == len(parts) * len(targets)


def test_targets_without_an_address_do_not_share_limits():
    assert model_key(Endpoint(model="m", api="a")) != model_key(Endpoint(model="m", api="b"))


def test_the_text_of_a_message_has_all_its_parts():
    message = ChatMessage(content="Look:", parts=[PICTURE, {"text": "So"}, CALL, RESULT])
    assert text_of(message) == 'Look:\n[picture]\nSo\n{"name": "mass", "arguments": {"of": "Nd"}}\n144.24'


@pytest.fixture
async def chat():
    client = ModelClient()
    with ScriptedEndpoint(lambda _: "OK") as server:
        yield server, lambda *messages: client.ask(Endpoint(model="m", base_url=server.url), messages)
        await client.close()


async def test_the_chat_api_gets_tool_calls_and_results_in_its_own_form(chat):
    server, ask = chat
    await ask(
        ChatMessage(role="user", parts=[{"text": "How heavy"}, {"text": "is Nd?"}]),
        ChatMessage(role="assistant", parts=[CALL]),
        ChatMessage(role="tool", parts=[RESULT]),
        ChatMessage(role="user", content=""),
    )
    call = {"id": "c1", "type": "function", "function": {"name": "mass", "arguments": '{"of": "Nd"}'}}
    assert server.calls[0]["messages"] == [
        {"role": "user", "content": "How heavy\nis Nd?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "144.24"},
        {"role": "user", "content": ""},
    ]
