"""What the Responses and Messages APIs share. In both, a turn is a list of typed blocks."""

import json
import math
from collections.abc import Sequence
from typing import Any

from assay.domain.completions import ToolCall, fail_if_only_reasoning
from assay.targets.base import MAX_TEXT_BYTES, Attempt
from assay.targets.body import TOO_LARGE, BodyReader, count_in, utf8
from assay.targets.faults import Fault, FaultKind
from assay.targets.native_tools import ToolNames
from assay.targets.provider_errors import meaning_of
from assay.targets.transport import HttpTarget, refuses_stream
from assay.targets.trimming import TrimCheck, fail_as_trimmed
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply


class BlockReader(BodyReader):
    def __init__(self, provider: str, names: ToolNames) -> None:
        super().__init__(provider)
        self._names = names

    def conclude(self, made: Sequence[tuple[object, ToolCall]], turn: list[dict[str, Any]] | None) -> Reply | Fault:
        """`turn` is the blocks as they came, if the model's thinking must go back with the calls' results."""
        reply, meaning = self.reply, meaning_of(self.reply.finish_reason)
        if meaning == "failed":
            return Fault(FaultKind.TRANSIENT, f"the reply ended with finish reason {reply.finish_reason}")
        if self.streamed and not self.finished:
            return Fault(FaultKind.TRANSIENT, "the stream ended without a finish reason")
        written, calls = self._names.read("".join(self.text), made)
        text, reasoning, sent_back = utf8(written), utf8(*self.reasoning), json.dumps(turn) if calls and turn else ""
        if len(text) + len(reasoning) + len(sent_back) + sum(call.ByteSize() for call in calls) > MAX_TEXT_BYTES:
            return TOO_LARGE
        reply.text, reply.reasoning = text.decode(), reasoning.decode()
        reply.tool_calls.extend(calls)
        if sent_back:
            reply.tool_calls[0].provider_json = sent_back
        reply.cut_off |= meaning == "cut_off"
        reply.refused |= meaning == "refused"
        return reply


class BlockTarget(HttpTarget):
    takes_pictures = takes_tools = True

    def __init__(self, endpoint: Endpoint, path: str, reader: type[BlockReader], limit_field: str) -> None:
        super().__init__(endpoint.base_url.rstrip("/") + path)
        self._provider, self._reader, self._trim_check = endpoint.provider, reader, TrimCheck()
        self.settings: dict[str, Any] = {**json.loads(endpoint.body_json or "{}"), "model": endpoint.model}
        # An endpoint keeps the chat API's names, by which budgets and cut-offs find the user's limit.
        for name in ("max_tokens", "max_completion_tokens"):
            if name in self.settings:
                self.settings[limit_field] = self.settings.pop(name)
        self._streams = endpoint.stream and "stream" not in self.settings

    async def send(self, request: dict[str, Any], messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        body, streams = self.settings | request, self._streams
        data = json.dumps(body | {"stream": True} if streams else body).encode()
        self._trim_check.note(data)
        outcome = await self.post(data, self._reader(self._provider, ToolNames(attempt.context.tools)), attempt)
        if streams and refuses_stream(outcome):
            self._streams = False
            return await self.send(request, messages, attempt)
        if isinstance(outcome, Reply) and not outcome.refused:
            usage = {"prompt_tokens": outcome.prompt_tokens}
            if problem := self._trim_check.problem(data, messages, usage, ollama=self._provider == "ollama"):
                fail_as_trimmed(outcome, problem)
            # llama.cpp's Responses route calls a reply completed even when the limit ended it.
            elif outcome.completion_tokens >= (count_in(body, "max_output_tokens") or math.inf):
                outcome.cut_off = True
            fail_if_only_reasoning(outcome)
        return outcome


def turn_to_send_back(message: ChatMessage) -> list[dict[str, Any]]:
    """The blocks that `BlockReader.conclude` kept, or none. Providers check that the thinking in them is unchanged."""
    kept = next((part.tool_call.provider_json for part in message.parts if part.tool_call.provider_json), "")
    return objects_in(json.loads(kept)) if kept else []


def object_in(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def text_in(fields: dict[str, Any], name: str) -> str:
    return utf8(value).decode() if isinstance(value := fields.get(name), str) else ""
