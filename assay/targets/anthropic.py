"""Anthropic's Messages API."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from assay.domain.completions import ToolCall
from assay.domain.conversations import text_of
from assay.targets.base import Attempt
from assay.targets.blocks import BlockReader, BlockTarget, object_in, objects_in, text_in, turn_to_send_back
from assay.targets.body import count_in, parse_json, utf8
from assay.targets.faults import Fault, FaultKind
from assay.targets.native_tools import NO_PARAMETERS, ToolNames
from assay.targets.provider_errors import diagnose
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply

# The version after this one refuses `temperature` and `top_p` for every model.
_VERSION = "2023-06-01"
# The API requires a limit. Ours stays out of the endpoint's settings, so a reply that it cuts off is unsettled.
_OUR_LIMIT, _LOWEST_LIMIT = 64_000, 1000
_ABOUT_THE_LIMIT = re.compile(r"max_(completion_)?tokens|output tokens|in the completion")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicTarget(BlockTarget):
    def __init__(self, endpoint: Endpoint) -> None:
        # Anthropic's own clients, and so other providers' instructions for them, leave /v1 off the base URL.
        path = "/messages" if re.search(r"/v\d+/?$", endpoint.base_url) else "/v1/messages"
        super().__init__(endpoint, path, _Reader, limit_field="max_tokens")
        if "stop" in self.settings:
            self.settings["stop_sequences"] = self.settings.pop("stop")
        self._limit = _OUR_LIMIT

    def headers(self, key: str) -> dict[str, str]:
        # Some servers with this API read only one of the two.
        return {"anthropic-version": _VERSION} | ({"x-api-key": key, "Authorization": f"Bearer {key}"} if key else {})

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        names = ToolNames(attempt.context.tools)
        request: dict[str, Any] = {"messages": _turns(messages, attempt.pictures, names)}
        if system := "\n\n".join(text_of(message) for message in messages if message.role == "system"):
            request["system"] = system
        if attempt.context.tools:
            request["tools"] = [
                {
                    "name": names.sent(tool.name),
                    "description": tool.description,
                    "input_schema": {"type": "object"} | json.loads(tool.parameters_json or NO_PARAMETERS),
                }
                for tool in attempt.context.tools
            ]
        if "max_tokens" in self.settings:
            return await self.send(request, messages, attempt)
        limit = models_limit = self._limit
        while True:
            outcome = await self.send(request | {"max_tokens": limit}, messages, attempt)
            if isinstance(outcome, Reply):
                self._limit = min(self._limit, models_limit)
                return outcome
            rejected = outcome.kind in (FaultKind.PARAMETERS, FaultKind.REQUEST, FaultKind.REJECTED)
            if not (rejected and limit > _LOWEST_LIMIT and _ABOUT_THE_LIMIT.search(outcome.detail)):
                return outcome
            limit //= 2
            # A long prompt that leaves little room says nothing of the next one.
            if outcome.kind is not FaultKind.REQUEST:
                models_limit = limit


def _turns(messages: Sequence[ChatMessage], pictures: Mapping[str, bytes], names: ToolNames) -> list[dict[str, Any]]:
    """The results of a turn's calls share one turn. Text after them is apart, or llama.cpp would move it first."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        if message.role != "system" and (
            blocks := turn_to_send_back(message) or list(_blocks(message, pictures, names))
        ):
            role = "assistant" if message.role == "assistant" else "user"
            if turns and turns[-1]["role"] == role and blocks[0].get("type") == "tool_result":
                turns[-1]["content"] += blocks
            else:
                turns.append({"role": role, "content": blocks})
    for turn in turns:
        # Some servers' chat templates would print a list of blocks as it is.
        if len(turn["content"]) == 1 and turn["content"][0].get("type") == "text":
            turn["content"] = turn["content"][0]["text"]
    return turns


def _blocks(message: ChatMessage, pictures: Mapping[str, bytes], names: ToolNames) -> Iterator[dict[str, Any]]:
    """The API refuses blank text, and arguments that are no object."""
    if message.content.strip():
        yield {"type": "text", "text": message.content}
    for part in message.parts:
        if part.HasField("picture"):
            data = b64encode(pictures[part.picture.digest]).decode()
            yield {"type": "image", "source": {"type": "base64", "media_type": part.picture.media_type, "data": data}}
        elif part.HasField("tool_call"):
            call = part.tool_call
            arguments = parse_json(call.arguments.encode() or b"{}")
            arguments = arguments if isinstance(arguments, dict) else {"arguments": call.arguments}
            yield {"type": "tool_use", "id": _id(call.id), "name": names.sent(call.name), "input": arguments}
        elif part.HasField("tool_result"):
            yield {
                "type": "tool_result",
                "tool_use_id": _id(part.tool_result.call_id),
                "content": part.tool_result.text,
            }
        elif part.text.strip():
            yield {"type": "text", "text": part.text}


def _id(call_id: str) -> str:
    """A conversation in a file may have another provider's ids, such as `functions.add:0`."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda sign: f"_{ord(sign[0]):x}", call_id)


class _Reader(BlockReader):
    def __init__(self, provider: str, names: ToolNames) -> None:
        super().__init__(provider, names)
        self._blocks: dict[int | None, tuple[dict[str, Any], dict[str, list[str]]]] = {}
        """By index: each block as it began, and the pieces that a stream has since added to its fields."""
        self._counts: dict[str, int] = {}

    def take(self, body: Any) -> None:
        event = object_in(body)
        if not self.streamed and not (isinstance(event.get("content"), list) or event.get("stop_reason")):
            self.fault = diagnose(self.provider, 200, body)
        elif not self.streamed:
            self._take_message(event)
            self._take_end(event, event.get("usage"))
        elif event.get("type") == "message_start":
            self._take_message(object_in(event.get("message")))
        elif event.get("type") == "content_block_start":
            self._begin(count_in(event, "index"), object_in(event.get("content_block")))
        elif event.get("type") == "content_block_delta":
            self._extend(count_in(event, "index"), object_in(event.get("delta")))
        elif event.get("type") == "message_delta":
            self._take_end(object_in(event.get("delta")), event.get("usage"))

    def finish(self) -> Reply | Fault:
        blocks, calls = [], []
        for begun, added in self._blocks.values():
            block = begun | {field: "".join(pieces) for field, pieces in added.items()}
            if block.get("type") == "tool_use":
                arguments = text_in(block, "partial_json") or json.dumps(block.get("input", {}), ensure_ascii=False)
                block.pop("partial_json", None)
                block["input"] = object_in(parse_json(utf8(arguments)))
                calls.append((block.get("id"), ToolCall(text_in(block, "name"), arguments)))
            if block.get("type") != "text" or text_in(block, "text").strip():
                blocks.append(block)
        thought = any(block.get("type") in ("thinking", "redacted_thinking") for block in blocks)
        return self.conclude(calls, blocks if thought else None)

    def _take_message(self, message: dict[str, Any]) -> None:
        self.reply.served_model = text_in(message, "model")[:200]
        self._count_input(message.get("usage"))
        for index, block in enumerate(objects_in(message.get("content"))):
            self._begin(index, block)

    def _begin(self, index: int | None, block: dict[str, Any]) -> None:
        self._blocks[index] = block, {}
        self.written += 1
        self._extend(index, block)

    def _extend(self, index: int | None, delta: dict[str, Any]) -> None:
        _, added = self._blocks.setdefault(index, ({"type": "text"}, {}))
        shown = {"text": self.text, "thinking": self.reasoning}
        for field in ("text", "thinking", "signature", "partial_json"):
            if isinstance(piece := delta.get(field), str):
                added.setdefault(field, []).append(piece)
                self.add(shown.get(field, []), piece)

    def _take_end(self, end: dict[str, Any], usage: Any) -> None:
        """Only this count of the output is true: a stream opens with a placeholder."""
        self.reply.finish_reason = text_in(end, "stop_reason")[:200] or self.reply.finish_reason
        self._count_input(usage)
        if (written := count_in(usage, "output_tokens")) is not None:
            self.reply.completion_tokens = written

    def _count_input(self, usage: Any) -> None:
        """`input_tokens` leaves out what was read from the cache or written to it."""
        self._counts |= {name: count for name in _INPUT_COUNTS if (count := count_in(usage, name))}
        if self._counts:
            self.reply.prompt_tokens = min(sum(self._counts.values()), 2**32 - 1)
            self.reply.cached_tokens = self._counts.get("cache_read_input_tokens", 0)
