import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.targets.base import MAX_TEXT_BYTES
from assay.targets.chat_replies import ChatReader
from assay.targets.faults import Fault
from assay.v1.domain_pb2 import Reply
from tests.support.endpoint import completion, delta, sse

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def read(body, size=65_536):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    reader = ChatReader("")
    for start in range(0, len(data), size):
        if not reader.feed(data[start : start + size]):
            break
    return reader.result()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (completion("A", reasoning_content="hm"), {"text": "A", "reasoning": "hm", "refused": False}),
        (completion("A", reasoning="hm"), {"reasoning": "hm", "cut_off": False}),
        (completion(None, "length"), {"text": "", "cut_off": True}),
        (completion("A", "model_context_window_exceeded"), {"cut_off": True}),
        (completion(None, "content_filter"), {"refused": True}),
        (completion("", "sensitive"), {"refused": True}),
        (completion(None, refusal="I won't."), {"refused": True, "text": "I won't."}),
        (completion("A", "novel"), {"text": "A", "finish_reason": "novel"}),
        (completion("A", None), {"text": "A", "finish_reason": ""}),
        (completion("a\ud83db", model="m\udc00"), {"text": "a\ufffdb", "served_model": "m\ufffd"}),
        (
            completion([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "A"}, "B"]),
            {"text": "AB", "reasoning": "hm"},
        ),
        (b"\n\n" + json.dumps(completion("A")).encode(), {"text": "A"}),
        (sse(delta("\ud83d"), delta("\ude00", "stop")), {"text": "😀"}),
        (sse(delta(reasoning_content="hm"), delta("A", "stop")) + b'data: {"usa', {"reasoning": "hm"}),
        (sse(delta("A", "stop")).rstrip(), {"text": "A"}),
    ],
    ids=range(15),
)
def test_replies_are_read_in_every_shape(body, expected):
    reply = read(body)
    assert {field: getattr(reply, field) for field in expected} == expected


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": -1, "completion_tokens": "5"}])
def test_missing_usage_is_unknown_not_zero(usage):
    reply = read({**completion("A"), "usage": usage})
    assert not reply.HasField("prompt_tokens") and not reply.HasField("completion_tokens")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b'{"choices": [{"message": {"content": "Arrearage means',
        {"choices": []},
        {"error": {"message": "upstream"}},
        {"choices": [{"message": {"content": "A"}, "error": {"message": "upstream"}}]},
        completion({"odd": 1}),
        *(completion("A", r) for r in ("insufficient_system_resource", "aborted", "network_error", "error")),
        sse(delta("A"), "[DONE]"),
        sse(delta("A"), '{"torn', delta("B", "stop")),
        sse(delta("A"), '{"error": "a "quoted" crash"}', delta("", "stop")),
    ],
)
def test_a_broken_response_is_a_passing_fault(body):
    assert read(body).kind == "passing"


def test_the_size_cap_counts_bytes_of_text():
    assert len(read(completion("x" * MAX_TEXT_BYTES)).text) == MAX_TEXT_BYTES
    assert read(completion("稀" * (MAX_TEXT_BYTES // 3 + 1))).kind == "request"


@seeded
@given(st.lists(st.text(max_size=8), max_size=6), st.integers(1, 40), st.sampled_from([b"\n", b"\r\n"]))
def test_a_stream_reads_the_same_however_it_is_cut(pieces, size, newline):
    events = [json.dumps(delta(piece), ensure_ascii=False) for piece in pieces]
    usage = {"choices": [], "usage": {"completion_tokens": 3}}
    body = b": keep-alive\n\n" + sse(*events, delta(None, "stop"), usage, "[DONE]")
    reply = read(body.replace(b"\n", newline), size)
    assert (reply.text, reply.completion_tokens) == ("".join(pieces), 3)


FIELDS = ["choices", "message", "delta", "content", "error", "code", "usage", "finish_reason", "type", "text"]
FIELDS += ["function", "name", "arguments", "index", "id"]
anything = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(anything)
def test_no_json_makes_the_reader_raise(value):
    for body in (value, {"choices": [value]}, completion(value, value, value, reasoning=value, tool_calls=value)):
        assert isinstance(read(body), Reply | Fault)
        assert isinstance(read(sse(body)), Reply | Fault)


def call(name=None, arguments=None, **envelope):
    return {"function": {"name": name, "arguments": arguments}, **envelope}


def streamed(*pieces):
    return sse(*(delta(tool_calls=[piece]) for piece in pieces), delta(None, "tool_calls"))


ONE = {"name": "f", "arguments": {"a": 1}}
TWO = [ONE, {"name": "f", "arguments": {"a": 2}}]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (completion(None, "tool_calls", tool_calls=[call("f", '{"a": 1}')], reasoning="hm"), ONE),
        (completion("", tool_calls=[call("f", {"a": 1}), call("f", {"a": 2})]), TWO),
        (completion(None, function_call={"name": "f", "arguments": ""}), {"name": "f", "arguments": {}}),
        (completion(None, tool_calls=[call("f", '{"a": ')]), {"name": "f", "arguments": '{"a":'}),
        (streamed(call("f", "", index=0, id="x"), call(None, '{"a"', index=0), call(None, ": 1}", index=0)), ONE),
        (streamed(call("f", '{"a": ', index=0), call("f", '{"a": 2}', index=1), call("f", "1}", index=0)), TWO),
        (streamed(call("f", '{"a": 1}', index=0, id="x"), call("f", '{"a": 2}', index=0, id="y")), TWO),
        (streamed(call("f", '{"a": 1}'), call("f", '{"a": 2}')), TWO),
    ],
    ids=range(8),
)
def test_tool_calls_become_the_text(body, expected):
    reply = read(body)
    assert (json.loads(reply.text), reply.failed) == (expected, False)


@pytest.mark.parametrize(
    ("body", "failed"),
    [
        (completion(None, reasoning_content="Answer: A"), True),
        (sse(delta(reasoning="Answer: A"), delta("\n", "stop")), True),
        (completion(None, "length", reasoning_content="Answer: A"), False),
        (completion(None, "content_filter", reasoning_content="Answer: A"), False),
    ],
    ids=range(4),
)
def test_a_finished_reply_that_is_all_reasoning_is_a_failed_call(body, failed):
    reply = read(body)
    assert (reply.failed, "reasoning parser" in reply.error, reply.reasoning) == (failed, failed, "Answer: A")
