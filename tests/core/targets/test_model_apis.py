"""The Responses and Messages APIs against a scripted endpoint. The bodies follow the makers' SDK types."""

import json
import random
from contextlib import ExitStack

import pytest

from assay.domain.cutoffs import cut_by_provider, reply_limits
from assay.domain.ids import behaviour_of
from assay.errors import InputError
from assay.models.client import ModelClient
from assay.models.config import Config, resolve
from assay.models.faults import EndpointDown, RetryPolicy
from assay.models.meter import Meter
from assay.targets.anthropic import _Reader as MessagesReader
from assay.targets.faults import Fault
from assay.targets.native_tools import ToolNames
from assay.targets.responses import ResponseReader
from assay.v1.domain_pb2 import ChatMessage, Reply, RequestContext, ToolSpec
from tests.support.endpoint import Raw, ScriptedEndpoint, in_turn, sse
from tests.support.model_apis import PATHS, answer, message, message_events, response, response_events, said

both = pytest.mark.parametrize("api", PATHS)
streamed_or_not = pytest.mark.parametrize("stream", [False, True])
QUESTION = [ChatMessage(role="user", content="Which?")]
SCHEMA = {"type": "object", "properties": {"x": {"type": "integer"}}}
TOOLS = RequestContext(tools=[ToolSpec(name="math.root", description="A root.", parameters_json=json.dumps(SCHEMA))])
THINKING_CALL = {
    "anthropic": [
        {"type": "thinking", "thinking": "Use the tool.", "signature": "c2lnbmVk"},
        {"type": "redacted_thinking", "data": "aGlkZGVu"},
        {"type": "text", "text": "One moment."},
        {"type": "tool_use", "id": "c1", "name": "math_root", "input": {"x": 9}},
        {"type": "tool_use", "id": "c2", "name": "math_root", "input": {}},
    ],
    "responses": [
        {"type": "reasoning", "id": "rs", "summary": [{"text": "Use the tool."}], "encrypted_content": "aGlkZGVu"},
        said("One moment.") | {"phase": "commentary"},
        {"type": "function_call", "id": "fc1", "call_id": "c1", "name": "math_root", "arguments": '{"x": 9}'},
        {"type": "function_call", "id": "fc2", "call_id": "c2", "name": "math_root", "arguments": "{}"},
    ],
}
WHOLE = {"anthropic": message, "responses": response}
EVENTS = {"anthropic": message_events, "responses": response_events}


def sent(api, body, stream):
    return Raw(body=sse(*EVENTS[api](body)) if stream else body)


def error(status, kind, text, **more):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": text, **more}})


def table(name="m", **settings):
    return resolve(name, Config.model_validate({"models": {name: settings}}))


@pytest.fixture
async def serve(monkeypatch):
    """Gives a server with these responses, whose `ask` uses a model with these settings."""
    monkeypatch.setenv("LAB_KEY", "sk-0123456789")
    client = ModelClient(RetryPolicy(attempts=2, first_delay=0.001))
    with ExitStack() as servers:

        def serve(api, *responses, **settings):
            script = in_turn(*responses) if responses else lambda request: answer(request, "B")
            server = servers.enter_context(ScriptedEndpoint(script, path=PATHS[api]))
            server.endpoint = table(api=api, base_url=server.url, api_key_env="LAB_KEY", **settings)
            server.ask = lambda messages=QUESTION, **more: client.ask(server.endpoint, messages, **more)
            return server

        yield serve
        await client.close()


CONVERSATION = [
    ChatMessage(role="system", content="Be brief."),
    ChatMessage(role="user", parts=[{"picture": {"digest": "d", "media_type": "image/png"}}, {"text": "Roots?"}]),
    ChatMessage(
        role="assistant",
        parts=[{"tool_call": {"id": id, "name": "math.root", "arguments": '{"x": 9}'}} for id in ("a", "f:1")],
    ),
    *(ChatMessage(role="tool", parts=[{"tool_result": {"call_id": id, "text": "3"}}]) for id in ("a", "f:1")),
    ChatMessage(role="user", content="And?"),
]


async def test_a_messages_request_carries_the_whole_conversation(serve):
    server = serve("anthropic", temperature=0, max_tokens=50, stop="END")
    await server.ask(CONVERSATION, context=TOOLS, pictures={"d": b"png"})
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}}
    calls = [{"type": "tool_use", "id": id, "name": "math_root", "input": {"x": 9}} for id in ("a", "f_3a1")]
    results = [{"type": "tool_result", "tool_use_id": id, "content": "3"} for id in ("a", "f_3a1")]
    assert server.calls[0] == {
        "model": "m",
        "temperature": 0,
        "max_tokens": 50,
        "stop_sequences": ["END"],
        "system": "Be brief.",
        "tools": [{"name": "math_root", "description": "A root.", "input_schema": SCHEMA}],
        "messages": [
            {"role": "user", "content": [picture, {"type": "text", "text": "Roots?"}]},
            {"role": "assistant", "content": calls},
            {"role": "user", "content": results},
            {"role": "user", "content": "And?"},
        ],
    }
    assert (server.headers["x-api-key"], server.headers["anthropic-version"]) == ("sk-0123456789", "2023-06-01")


async def test_a_responses_request_carries_the_whole_conversation_and_is_not_stored(serve):
    server = serve("responses", temperature=0, max_tokens=50, provider="openai", stream=False)
    await server.ask(CONVERSATION, context=TOOLS, pictures={"d": b"png"})
    picture = {"type": "input_image", "image_url": "data:image/png;base64,cG5n", "detail": "auto"}
    call = {"type": "function_call", "name": "math_root", "arguments": '{"x": 9}'}
    tool = {"type": "function", "name": "math_root", "description": "A root.", "parameters": SCHEMA, "strict": False}
    assert server.calls[0] == {
        "model": "m",
        "temperature": 0,
        "max_output_tokens": 50,
        "store": False,
        "tools": [tool],
        "input": [
            {"type": "message", "role": "system", "content": "Be brief."},
            {"type": "message", "role": "user", "content": [picture, {"type": "input_text", "text": "Roots?"}]},
            *(call | {"call_id": id} for id in ("a", "f:1")),
            *({"type": "function_call_output", "call_id": id, "output": "3"} for id in ("a", "f:1")),
            {"type": "message", "role": "user", "content": "And?"},
        ],
    }
    assert server.tokens == ["sk-0123456789"]


@both
@streamed_or_not
async def test_thinking_stays_out_of_the_text_and_goes_back_unchanged_with_the_results(serve, api, stream):
    server = serve(api, sent(api, WHOLE[api](THINKING_CALL[api]), stream), stream=stream)
    reply = await server.ask(context=TOOLS)
    assert (reply.reasoning, reply.served_model) == ("Use the tool.", "served")
    assert reply.text.startswith('One moment.\n\n[{"name": "math.root", "arguments": {"x": 9}}, ')
    assert [(call.id, call.name, call.arguments) for call in reply.tool_calls] == [
        ("c1", "math.root", '{"x": 9}'),
        ("c2", "math.root", "{}"),
    ]
    turn = ChatMessage(role="assistant", content="One moment.", parts=[{"tool_call": one} for one in reply.tool_calls])
    result = ChatMessage(role="tool", parts=[{"tool_result": {"call_id": "c1", "text": "3"}}])
    await server.ask([*QUESTION, turn, result], context=TOOLS)
    again = server.calls[1]
    assert (again["messages"][1]["content"] if api == "anthropic" else again["input"][1:-1]) == THINKING_CALL[api]


async def test_reasoning_that_only_the_provider_could_look_up_is_not_sent_back(serve):
    output = [{"type": "reasoning", "id": "rs", "summary": []}, THINKING_CALL["responses"][-1]]
    reply = await serve("responses", Raw(body=response(output))).ask(context=TOOLS)
    assert [call.provider_json for call in reply.tool_calls] == [""]


@both
@streamed_or_not
async def test_cached_tokens_are_part_of_the_prompt_and_priced_apart(serve, api, stream):
    reply = await serve(api, stream=stream, input_price=1e6, cached_input_price=1e5, output_price=2e6).ask()
    assert (reply.text, reply.prompt_tokens, reply.cached_tokens, reply.completion_tokens) == ("B", 100, 80, 5)
    assert reply.cost == pytest.approx(20 + 8 + 10)


TEXT = [{"type": "text", "text": "So"}]
FULL = {"input_tokens": 4000, "output_tokens": 96}
ENDINGS = [
    ("anthropic", message(TEXT, "max_tokens"), (True, False)),
    ("anthropic", message(THINKING_CALL["anthropic"][:1], "max_tokens"), (True, False)),
    ("anthropic", message(TEXT, "model_context_window_exceeded"), (True, False)),
    ("anthropic", message(TEXT, "pause_turn"), (True, False)),
    ("anthropic", message([], "refusal"), (False, True)),
    ("anthropic", message(TEXT, "stop_sequence"), (False, False)),
    ("responses", response(THINKING_CALL["responses"][:1], "max_output_tokens"), (True, False)),
    ("responses", response([said("So")], "reasoning_deadline_exceeded"), (True, False)),
    ("responses", {"status": "completed", "output": [said("So")], "usage": FULL}, (True, False)),
    ("responses", response([said("So")]) | {"usage": FULL}, (False, False)),
    ("responses", response([said("So")], "content_filter"), (False, True)),
    ("responses", response([{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]), (False, True)),
]


@streamed_or_not
@pytest.mark.parametrize(("api", "body", "expected"), ENDINGS)
async def test_cut_offs_and_refusals(serve, api, body, expected, stream):
    reply = await serve(api, sent(api, body, stream)).ask()
    assert (reply.cut_off, reply.refused, reply.failed) == (*expected, False)


async def test_a_reply_that_fills_the_limit_is_cut_off_although_the_server_calls_it_completed(serve):
    assert [(await serve("responses", max_tokens=limit).ask()).cut_off for limit in (5, 6)] == [True, False]


@both
async def test_only_the_users_limit_settles_a_cut_off_and_bounds_a_budget(serve, api):
    ours, users = serve(api), serve(api, max_tokens=500, provider="openai")
    await ours.ask()
    assert ours.calls[0].get("max_tokens") == (64_000 if api == "anthropic" else None)
    assert (cut_by_provider(ours.endpoint, 64_000), reply_limits(ours.endpoint.body_json).highest) == (True, None)
    assert (cut_by_provider(users.endpoint, 500), reply_limits(users.endpoint.body_json).highest) == (False, 500)


@pytest.mark.parametrize(
    ("complaint", "next_limit"),
    [
        ("max_tokens: 64000 > 16384, which is the maximum allowed number of output tokens for m", 16_000),
        ("input length and `max_tokens` exceed context limit: 178959 + 64000 > 200000", 64_000),
    ],
)
async def test_our_limit_gives_way_to_the_models_and_to_a_long_prompt(serve, complaint, next_limit):
    rejection = error(400, "invalid_request_error", complaint)
    server = serve("anthropic", rejection, rejection, Raw(body=message(TEXT)))
    assert [(await server.ask()).text for _ in range(2)] == ["So", "So"]
    assert [call["max_tokens"] for call in server.calls] == [64_000, 32_000, 16_000, next_limit]


async def test_the_users_limit_is_never_lowered(serve):
    server = serve("anthropic", error(400, "invalid_request_error", "max_tokens: 9000 > 8192"), max_tokens=9000)
    with pytest.raises(EndpointDown, match="rejected the settings"):
        await server.ask()
    assert [call["max_tokens"] for call in server.calls] == [9000]


BEGUN = {"anthropic": message_events(message(TEXT))[:-2], "responses": response_events(response([said("So")]))[:-1]}
FAILED = {"status": "failed", "output": [], "error": {"code": "server_error", "message": "Sorry."}}


@pytest.mark.parametrize(
    ("api", "last"),
    [
        ("anthropic", []),
        ("anthropic", [error(200, "overloaded_error", "Overloaded").body]),
        ("anthropic", [{"type": "message_delta", "delta": {"stop_reason": "schema_enforcement_failed"}}]),
        ("responses", []),
        ("responses", [{"type": "error", "code": "rate_limit_exceeded", "message": "Slow down."}]),
        ("responses", [{"type": "response.failed", "response": FAILED}]),
    ],
)
async def test_a_stream_that_breaks_is_billed_and_asked_again(serve, api, last):
    server, meter = serve(api, Raw(body=sse(*BEGUN[api], *last)), sent(api, WHOLE[api]([]), True)), Meter()
    reply = await server.ask(meter=meter)
    assert (reply.text, reply.failed, len(server.calls), meter.used.calls) == ("", False, 2, 2)


@both
async def test_throttling_and_overload_use_no_attempts(serve, api):
    busy = [error(429, "rate_limit_error", "Slow down."), error(529, "overloaded_error", "Overloaded")] * 2
    server = serve(api, *busy, answer({"input": []} if api == "responses" else {}, "B"))
    assert ((await server.ask()).text, len(server.calls)) == ("B", 5)


SPENT = {"error_code": "enforced_spend_limit_reached"}


@pytest.mark.parametrize(
    ("api", "said", "cause"),
    [
        ("anthropic", error(401, "authentication_error", "invalid x-api-key sk-0123456789"), "refused the key"),
        ("anthropic", error(400, "invalid_request_error", "Your credit balance is too low"), "quota is used up"),
        ("anthropic", error(429, "rate_limit_error", "Paused.", details=SPENT), "quota is used up"),
        ("anthropic", error(404, "not_found_error", "model: m"), "was not found"),
        ("anthropic", error(404, "", "This model is only supported in v1/responses"), "Give --api responses"),
        ("responses", error(429, "insufficient_quota", "Check your plan."), "quota is used up"),
        ("responses", Raw(body=sse({"type": "error", "code": "insufficient_quota"})), "quota is used up"),
    ],
)
async def test_errors_that_stop_the_model(serve, api, said, cause):
    server = serve(api, said)
    with pytest.raises(EndpointDown, match=cause) as down:
        await server.ask()
    assert len(server.calls) == 1 and "0123456789" not in str(down.value)


async def test_a_stream_that_nobody_asked_for_is_given_up_where_it_is_refused(serve):
    refusal = error(400, "invalid_request_error", "Your organization must be verified to stream this model.")
    server = serve("responses", refusal, Raw(body=response([said("B")])), provider="openai")
    assert [(await server.ask()).text for _ in range(2)] == ["B", "B"]
    assert [call.get("stream") for call in server.calls] == [True, None, None]


@both
async def test_a_trimmed_prompt_fails(serve, api):
    body = WHOLE[api]([]) | {"usage": {"input_tokens": 2048, "output_tokens": 1}}
    words = " ".join(random.Random(0).choices(["cerium", "oxide", "is", "reduced"], k=6000))
    reply = await serve(api, Raw(body=body), provider="ollama").ask([ChatMessage(role="user", content=words)])
    assert reply.failed and "trimmed the prompt" in reply.error


def spoiled(value, rng):
    if rng.random() < 0.03:
        return rng.choice([None, -1, 2**40, "\ud800", [], {}, [[]], True])
    if isinstance(value, dict):
        return {name: spoiled(inner, rng) for name, inner in value.items()}
    return [spoiled(inner, rng) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize(("api", "reader"), [("anthropic", MessagesReader), ("responses", ResponseReader)])
def test_any_split_of_a_stream_reads_as_the_plain_body_and_no_odd_value_raises(api, reader):
    rng, whole = random.Random(0), WHOLE[api](THINKING_CALL[api])

    def read(data):
        one, step = reader("", ToolNames()), rng.randint(1, 300)
        for start in range(0, len(data), step):
            one.feed(data[start : start + step])
        return one.result()

    for _ in range(150):
        assert read(sse(*EVENTS[api](whole))) == read(json.dumps(whole).encode())
        odd_stream = sse(*(json.dumps(spoiled(event, rng)) for event in EVENTS[api](whole)))
        for data in (odd_stream, json.dumps(spoiled(whole, rng)).encode()):
            assert isinstance(read(data), Reply | Fault)


@pytest.mark.parametrize(
    ("settings", "api"),
    [
        ({"model": "anthropic/claude-opus-5"}, "anthropic"),
        ({"model": "anthropic/claude-opus-5", "api": "anthropic"}, "anthropic"),
        ({"model": "anthropic/claude-opus-5", "api": "chat"}, ""),
        ({"model": "anthropic/claude-opus-5", "extra_body": {"n": 1}}, ""),
        ({"provider": "anthropic", "base_url": "http://127.0.0.1:1/v1"}, ""),
        ({"model": "openai/gpt-5.5-pro", "max_tokens": 9}, "responses"),
        ({"model": "openai/gpt-5-codex"}, "responses"),
        ({"model": "openai/gpt-5"}, ""),
        ({"model": "deepseek/deepseek-v4-pro"}, ""),
    ],
)
def test_a_preset_chooses_the_api_and_keeps_the_digest_that_the_name_had(settings, api):
    endpoint, as_released = table(**settings), table(**settings | {"api": "chat"})
    assert (endpoint.api, behaviour_of(endpoint)) == (api, behaviour_of(as_released))


def test_a_table_with_only_the_messages_api_is_at_anthropic():
    assert table(api="anthropic", model="claude-opus-5") == table(model="anthropic/claude-opus-5")


def test_an_api_that_the_user_chooses_is_another_request_and_the_flag_names_no_other_target():
    assert behaviour_of(resolve("openai/gpt-5", Config(), api="responses"))["api"] == "responses"
    with pytest.raises(InputError, match="Use one of chat, responses, anthropic"):
        resolve("openai/gpt-5", Config(), api="python")


async def test_the_messages_api_takes_a_base_url_without_v1(serve):
    server = serve("anthropic")
    server.endpoint.base_url = server.url.removesuffix("/v1")
    assert (await server.ask()).text == "B"
