"""The OpenAI-compatible chat completions API."""

import json
from collections.abc import Sequence
from typing import Any

import orjson

from assay.targets.base import Attempt
from assay.targets.chat_replies import ChatReader
from assay.targets.faults import Fault
from assay.targets.native_tools import NO_PARAMETERS, ToolNames
from assay.targets.plain_messages import plain_messages
from assay.targets.transport import HttpTarget, refuses_stream
from assay.targets.trimming import TrimCheck, fail_as_trimmed
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, ToolSpec


class ChatTarget(HttpTarget):
    takes_pictures = takes_tools = True

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint.base_url.rstrip("/") + "/chat/completions")
        self._provider, self._trim_check = endpoint.provider, TrimCheck()
        body = {**json.loads(endpoint.body_json or "{}"), "model": endpoint.model}
        streamed = {"stream": True, "stream_options": {"include_usage": True}} | body
        self._opening = _opening(streamed if body.get("stream") else body)
        self._streamed_opening = _opening(streamed) if endpoint.stream and "stream" not in body else b""

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        names = ToolNames(attempt.context.tools)
        ending = _ending(attempt.context.tools, names)
        turns = orjson.dumps(plain_messages(messages, attempt.pictures, names.sent))
        self._trim_check.note(turns)
        reader, opening = ChatReader(self._provider, names), self._streamed_opening
        outcome = await self.post((opening or self._opening) + turns + ending, reader, attempt)
        if opening and refuses_stream(outcome):
            reader, self._streamed_opening = ChatReader(self._provider, names), b""
            outcome = await self.post(self._opening + turns + ending, reader, attempt)
        answered = isinstance(outcome, Reply) and not outcome.refused
        if answered and (problem := self._trim_check.problem(turns, messages, reader.usage, ollama=reader.from_ollama)):
            fail_as_trimmed(reader.reply, problem)
        return outcome


def _opening(settings: dict[str, Any]) -> bytes:
    """A request up to its messages, which is encoded only once."""
    return json.dumps(settings)[:-1].encode() + b',"messages":'


def _ending(tools: Sequence[ToolSpec], names: ToolNames) -> bytes:
    """A request after its messages."""
    if not tools:
        return b"}"
    functions = [
        {
            "name": names.sent(tool.name),
            "description": tool.description,
            "parameters": orjson.Fragment(tool.parameters_json or NO_PARAMETERS),
        }
        for tool in tools
    ]
    return b',"tools":' + orjson.dumps([{"type": "function", "function": one} for one in functions]) + b"}"
