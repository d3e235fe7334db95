"""What each provider's documentation says that it sends, replayed over a socket to the real client."""

import json

import pytest

from assay.domain.ids import request_id
from assay.models.client import ModelClient
from assay.models.config import Config, resolve
from assay.models.faults import EndpointDown, RetryPolicy
from assay.models.providers import providers
from assay.models.usage import usage_of
from assay.targets.provider_errors import diagnose
from assay.v1.domain_pb2 import ChatMessage, Endpoint
from tests.support.endpoint import Raw, ScriptedEndpoint, completion, delta, in_turn, sse

ATTEMPTS = 2
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def error(status, code=None, message="Refer to the documentation.", headers=(), **fields):
    return Raw(status, {"error": {"code": code, "message": message, **fields}}, dict(headers))


def errors(status, *codes):
    return [error(status, code) for code in codes]


def gemini(status, name, message, **fields):
    return Raw(status, [{"error": {"code": status, "message": message, "status": name, **fields}}])


def gemini_quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return gemini(429, "RESOURCE_EXHAUSTED", QUOTA, details=[{"violations": [violation]}])


THROTTLED = {
    "dashscope": [
        *errors(429, "limit_requests", "limit_burst_rate", "Throttling.RateQuota", "Throttling.AllocationQuota"),
        error(429, "insufficient_quota", QUOTA),
    ],
    "tencent": errors(429, "429001"),
    "deepseek": [error(429), error(503)],
    "ark": [
        *errors(429, "RateLimitExceeded.EndpointRPMExceeded", "ModelAccountTpmRateLimitExceeded"),
        *errors(429, "ServerOverloaded", "RequestBurstTooFast", "InflightBatchsizeExceeded"),
        error(429, "QuotaExceeded", "The request has exceeded the quota."),
        error(429, "QuotaExceeded", "Too many tasks are in the queue."),
    ],
    "zhipu": errors(429, "1302", "1303", "1305", "1312"),
    "qianfan": errors(429, "rpm_rate_limit_exceeded", "tpm_rate_limit_exceeded", "input_tpm_rate_limit_exceeded"),
    "openai": errors(429, "rate_limit_exceeded"),
    "openrouter": [error(429, 429), error(402, 402, "Insufficient credits", {"Retry-After": "0.001"})],
    "anthropic": [error(429, type="rate_limit_error"), error(529), error(200, type="overloaded_error")],
    "gemini": [gemini_quota("Minute")],
    "ollama": [Raw(503, {"error": "server busy, please try again.  maximum pending requests exceeded"})],
}
OUT_OF_MONEY = {
    "dashscope": [
        error(400, "Arrearage"),
        error(403, "AllocationQuota.FreeTierOnly"),
        *errors(429, "PrepaidBillOverdue", "PostpaidBillOverdue", "CommodityNotPurchased"),
        error(429, "insufficient_quota", "Free allocated quota exceeded."),
    ],
    "tencent": errors(402, "401007", "401008", "403004"),
    "deepseek": [error(402), error(402, headers={"Retry-After": "0.001"})],
    "ark": [
        *errors(403, "AccountOverdueError", "OperationDenied.ServiceOverdue"),
        *errors(429, "SetLimitExceeded", "QuotaExceeded"),
    ],
    "zhipu": errors(429, "1113", "1304", "1308", "1310", "1309", 1113),
    "qianfan": errors(403, "account_overdue"),
    "openai": [error(429, "insufficient_quota", QUOTA)],
    "openrouter": [error(402, 402)],
    "anthropic": [
        error(400, message="Your credit balance is too low", type="invalid_request_error"),
        error(400, message="You have reached your specified API usage limits."),
    ],
    "gemini": [gemini_quota("Day"), gemini(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted.")],
}
MODERATED = {
    "dashscope": errors(400, "data_inspection_failed", "DataInspectionFailed"),
    "tencent": errors(451, "451001"),
    "deepseek": [error(400, "invalid_request_error", "Content Exists Risk")],
    "ark": errors(
        400, "SensitiveContentDetected.Violence", "InputTextSensitiveContentDetected", "InputTextRiskDetection"
    ),
    "zhipu": errors(400, "1301"),
    "qianfan": [error(status, "question_unsafe", type="unsafe_request") for status in (400, 403)],
    "openai": errors(400, "invalid_prompt", "content_policy_violation", "cyber_policy", "bio_policy"),
    "openrouter": [error(403, 403, "This model requires moderation, and your input was flagged")],
}
TOO_LONG = {
    "dashscope": [error(400, "InvalidParameter", "Range of input length should be [1, 30720]")],
    "zhipu": errors(400, "1261"),
    "qianfan": errors(400, "tokens_too_long", "characters_too_long"),
    "openai": [
        error(400, "context_length_exceeded"),
        error(429, "rate_limit_exceeded", "Request too large for gpt-4o on tokens per min"),
    ],
    "openrouter": [error(400, 400, "This endpoint's maximum context length is 8192 tokens")],
    "anthropic": [error(400, message="prompt is too long: 213462 tokens > 200000 maximum")],
    "gemini": [gemini(400, "INVALID_ARGUMENT", "The input token count (1196265) exceeds the maximum")],
    "vllm": [
        error(400, 400, "This model's maximum context length is 4096 tokens. Lower max_tokens"),
        Raw(400, {"object": "error", "code": 400, "message": "This model's maximum context length is 4096 tokens"}),
    ],
    "llamacpp": [error(status, status, type="exceed_context_size_error") for status in (400, 500)],
}


def cells(column):
    return pytest.mark.parametrize(
        ("provider", "response"),
        [pytest.param(name, one, id=f"{name}-{n}") for name, row in column.items() for n, one in enumerate(row)],
    )


@pytest.fixture(scope="module")
def server():
    with ScriptedEndpoint(lambda request: "A") as scripted:
        yield scripted


@pytest.fixture
async def ask(server):
    """Asks with a provider's conventions, but at the scripted endpoint."""
    client = ModelClient(RetryPolicy(attempts=ATTEMPTS, first_delay=0.001, max_delay=0.002, poll=0.01))

    def ask(provider, *responses):
        server.script = in_turn(*responses)
        server.calls.clear()
        config = Config(models={"m": {"provider": provider, "base_url": server.url, "concurrency": 1}})
        return client.ask(resolve("m", config), [ChatMessage(role="user", content="Q")])

    yield ask
    await client.close()


@cells(THROTTLED)
async def test_throttling_is_waited_out_beyond_the_attempts(ask, provider, response):
    assert (await ask(provider, *[response] * ATTEMPTS, "A")).text == "A"
    wait = 0.001 if response.headers else None
    assert diagnose(provider, response.status, response.body, wait).kind == "throttled"


@cells(OUT_OF_MONEY)
async def test_an_empty_balance_stops_the_model_at_once(ask, server, provider, response):
    with pytest.raises(EndpointDown, match="balance or quota"):
        await ask(provider, response, "A")
    assert len(server.calls) == 1


@cells(MODERATED)
async def test_moderation_is_a_refusal(ask, server, provider, response):
    reply = await ask(provider, response, "A")
    assert (reply.refused, reply.failed, reply.text, len(server.calls)) == (True, False, "", 1)


@cells(TOO_LONG)
async def test_a_context_overflow_fails_only_its_own_request(ask, server, provider, response):
    reply = await ask(provider, response, "A")
    assert (reply.failed, reply.refused, reply.text, len(server.calls)) == (True, False, "", 1)
    assert diagnose(provider, response.status, response.body).kind == "request"


@pytest.mark.parametrize(
    ("provider", "response", "said"),
    [
        ("qianfan", error(401, "invalid_model"), "was not found"),
        ("qianfan", error(401, "invalid_iam_token"), "key"),
        ("tencent", error(402, message="The model is not activated"), "not activated"),
        ("openrouter", error(403, 403, "This key may not use that model"), "key"),
        ("gemini", gemini(400, "INVALID_ARGUMENT", "API key not valid"), "key"),
        ("transformers", Raw(422, {"detail": "Unexpected fields in the request: {'x'}"}), "rejected the settings"),
        ("dashscope", error(400, message="enable_thinking must be false for non-streaming calls"), "the settings"),
        ("dashscope", error(400, message="This model only support stream mode"), "the settings"),
        ("dashscope", error(400, message="current user api does not support http call"), "the settings"),
    ],
)
async def test_other_faults_of_an_endpoint_are_named(ask, provider, response, said):
    with pytest.raises(EndpointDown, match=said):
        await ask(provider, response)


@pytest.fixture(params=["plain", "streamed"])
def reply_with(request):
    def build(content, reason="stop", **fields):
        if request.param == "plain":
            return Raw(body=completion(content, reason, **fields))
        return Raw(body=sse(delta(**fields), delta(content), delta(None, reason), "[DONE]"))

    return build


@pytest.mark.parametrize(
    ("provider", "reason", "cut_off", "refused"),
    [
        ("openai", "stop", False, False),
        ("openai", "length", True, False),
        ("zhipu", "model_context_window_exceeded", True, False),
        *((provider, "content_filter", False, True) for provider in ("openai", "deepseek", "ark")),
        ("zhipu", "sensitive", False, True),
        ("qianfan", "normal", False, False),
        ("vllm", "never_seen_before", False, False),
    ],
)
async def test_a_finish_reason_is_kept_and_understood(ask, reply_with, provider, reason, cut_off, refused):
    reply = await ask(provider, reply_with("A", reason), "B")
    assert (reply.text, reply.finish_reason, reply.cut_off, reply.refused) == ("A", reason, cut_off, refused)


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("deepseek", "insufficient_system_resource"),
        ("deepseek", "aborted"),
        ("zhipu", "network_error"),
        ("zhipu", "abort"),
        ("openrouter", "error"),
    ],
)
async def test_a_reply_that_failed_despite_200_is_asked_for_again(ask, reply_with, provider, reason):
    assert (await ask(provider, reply_with("half", reason), "A")).text == "A"
    last = await ask(provider, reply_with("half", reason))
    assert (last.failed, last.text) == (True, "")


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_content": "hm"},
        {"reasoning": "hm"},
        {"reasoning_content": "hm", "reasoning": "hm"},
        {"reasoning": "hm", "reasoning_details": [{"type": "reasoning.text", "text": "hm"}]},
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}, {"summary": "h"}, {"text": "m"}]},
    ],
)
async def test_reasoning_is_kept_once_and_apart_from_the_text(ask, reply_with, fields):
    reply = await ask("openrouter", reply_with("A", **fields))
    assert (reply.text, reply.reasoning) == ("A", "hm")


async def test_no_content_is_a_truncation_or_a_refusal_and_not_a_fault(ask, reply_with):
    cut = await ask("openai", reply_with(None, "length", reasoning="hm"))
    refusal = await ask("openai", reply_with(None, refusal="I won't."))
    assert (cut.cut_off, cut.failed, refusal.refused, refusal.failed) == (True, False, True, False)


USAGE = {"usage": {"prompt_tokens": 7, "completion_tokens": 3}}


@pytest.mark.parametrize(
    ("response", "tokens"),
    [
        (Raw(body=sse(delta("A", "stop"), {"choices": [], **USAGE}, "[DONE]")), 3),
        (Raw(body=sse(delta("A"), delta(None, "stop") | USAGE)), 3),
        (Raw(body=sse(delta("A", "stop")), drop=True), None),
        (Raw(body={"choices": completion("A")["choices"]}), None),
        (Raw(body=b"\n" * 50 + json.dumps(completion("A")).encode()), 5),
        (Raw(body=b": keep-alive\n\n" * 50 + sse(delta("A", "stop") | USAGE, "[DONE]")), 3),
    ],
    ids=["last chunk", "no [DONE]", "interrupted", "absent", "after blank lines", "after keep-alives"],
)
async def test_usage_is_found_or_unknown(ask, response, tokens):
    reply = await ask("deepseek", response, "B")
    assert (reply.text, reply.completion_tokens if reply.HasField("completion_tokens") else None) == ("A", tokens)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("provider", "code", "outcome"),
    [
        ("openrouter", 502, "A"),
        ("openrouter", 402, "down"),
        ("dashscope", "data_inspection_failed", "refused"),
        ("zhipu", "1301", "refused"),
        ("tencent", "451001", "refused"),
        ("tencent", "401007", "down"),
    ],
)
async def test_an_error_inside_a_200_means_what_it_would_outside(ask, provider, code, outcome, streamed):
    body = error(200, code).body
    try:
        reply = await ask(provider, Raw(body=sse(delta("half"), body) if streamed else body), "A")
        seen = "refused" if reply.refused and not reply.text else reply.text
    except EndpointDown:
        seen = "down"
    assert seen == outcome


@pytest.mark.parametrize(
    ("provider", "code"),
    [("openrouter", 429), ("dashscope", "limit_burst_rate"), ("ark", "ServerOverloaded"), ("zhipu", "1305")],
)
async def test_throttling_inside_a_stream_uses_up_no_attempts(ask, provider, code):
    assert (await ask(provider, *[Raw(body=sse(error(200, code).body))] * ATTEMPTS, "A")).text == "A"


async def test_an_error_streamed_as_unescaped_text_is_no_reply(ask):
    reply = await ask("transformers", Raw(body=sse(delta("half"), '{"error": "no "such" tensor"}')))
    assert (reply.failed, reply.text) == (True, "") and "tensor" in reply.error


@pytest.mark.parametrize("provider", providers())
async def test_a_preset_streams_with_usage(ask, server, provider):
    reply = await ask(provider, "AB")
    assert (reply.text, reply.completion_tokens) == ("AB", 5)
    assert (server.calls[0]["stream"], server.calls[0]["stream_options"]) == (True, {"include_usage": True})


def test_streaming_by_default_leaves_a_request_what_it_was():
    tables = {"default": {}, "off": {"stream": False}, "also off": {"extra_body": {"stream": False}}}
    config = Config(models={name: {"model": "openai/x", **table} for name, table in tables.items()})
    endpoints = [resolve(name, config) for name in tables]
    assert [(one.stream, one.body_json) for one in endpoints] == [(True, "{}"), (False, "{}"), (False, "{}")]
    assert len({request_id("team", one, [], 0) for one in endpoints}) == 1
    assert not resolve("x", config, base_url="http://localhost:1/v1").stream


async def test_a_model_that_may_not_be_streamed_is_asked_plainly_from_then_on(ask, server):
    unverified = error(400, "unsupported_value", "Your organization must be verified to stream this model.")
    assert (await ask("openai", unverified, "A")).text == "A"
    assert (await ask("openai", "B")).text == "B" and "stream" not in server.calls[0]


def routed(status, raw, provider="Somebody"):
    metadata = {"raw": json.dumps({"error": raw}, ensure_ascii=False), "provider_name": provider}
    return error(status, status, "Provider returned error", metadata=metadata)


@pytest.mark.parametrize("status", [200, 400, 403, 429, 500])
@pytest.mark.parametrize(
    "said",
    [
        "Output blocked by content filtering policy",
        "bio_policy",
        "Input data may contain inappropriate content.",
        "系统检测到输入或生成内容可能包含不安全或敏感内容",
        "request blocked by Gemini API: PROHIBITED_CONTENT",
        "The response was filtered due to the prompt triggering Azure OpenAI's content management policy",
        "This model requires moderation, and your input was flagged",
    ],
)
async def test_moderation_is_known_by_its_wording_behind_any_gateway(ask, server, status, said):
    for response in (error(status, message=said), routed(status, said)):
        reply = await ask("vllm", response, "A")
        assert (reply.refused, reply.failed, len(server.calls)) == (True, False, 1)


@pytest.mark.parametrize(
    "choice",
    [
        *({"finish_reason": f"content_filter: {why}"} for why in ("PROHIBITED_CONTENT", "RECITATION", "OTHER")),
        {"finish_reason": "SAFETY"},
        {"finish_reason": "error", "native_finish_reason": "PROHIBITED_CONTENT"},
    ],
)
async def test_a_block_with_no_message_is_a_refusal(ask, server, choice):
    for body in ({"choices": [choice]}, sse({"choices": [choice]})):
        reply = await ask("gemini", Raw(body=body), "A")
        assert (reply.refused, reply.failed, len(server.calls)) == (True, False, 1)


async def test_a_gateway_s_error_is_read_from_the_cause_that_it_passes_on(ask, server):
    reply = await ask("openrouter", routed(400, "prompt is too long"), "A")
    assert reply.failed and "prompt is too long" in reply.error and len(server.calls) == 1
    assert (await ask("openrouter", routed(429, "insufficient_quota", "Alibaba"), "A")).text == "A"


async def test_an_error_that_means_cut_off_is_a_cut_off(ask, server):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    reply = await ask("openai", error(400, message=said), "A")
    assert (reply.cut_off, reply.failed, reply.text, len(server.calls)) == (True, False, "", 1)
    capped = Endpoint(body_json='{"max_completion_tokens":5000}')
    assert usage_of(capped, [], diagnose("openai", 400, said), 1.0).completion_tokens == 5000


@pytest.mark.parametrize("code", ["1112", "1311"])
async def test_an_account_s_error_stops_the_model_at_once(ask, server, code):
    with pytest.raises(EndpointDown, match="refused the account"):
        await ask("zhipu", error(429, code), "A")
    assert len(server.calls) == 1
