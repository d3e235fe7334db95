"""OpenAI's Responses API."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from assay.domain.completions import tool_call_of
from assay.domain.pictures import data_uri
from assay.targets.base import Attempt
from assay.targets.blocks import BlockReader, BlockTarget, object_in, objects_in, text_in, turn_to_send_back
from assay.targets.body import count_in
from assay.targets.faults import Fault, FaultKind
from assay.targets.native_tools import NO_PARAMETERS, ToolNames
from assay.targets.provider_errors import diagnose, meaning_of
from assay.v1.domain_pb2 import ChatMessage, Endpoint, MessagePart, Reply

_ENDS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesTarget(BlockTarget):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint, "/responses", ResponseReader, limit_field="max_output_tokens")
        # Otherwise OpenAI keeps each question and reply for 30 days or more.
        self.settings.setdefault("store", False)

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        names = ToolNames(attempt.context.tools)
        request = {"input": [item for message in messages for item in _items(message, attempt.pictures, names)]}
        if attempt.context.tools:
            # Here, unlike in the chat API, a schema is strict by default, which makes optional parameters required.
            request["tools"] = [
                {
                    "type": "function",
                    "name": names.sent(tool.name),
                    "description": tool.description,
                    "parameters": json.loads(tool.parameters_json or NO_PARAMETERS),
                    "strict": False,
                }
                for tool in attempt.context.tools
            ]
        return await self.send(request, messages, attempt)


def _items(message: ChatMessage, pictures: Mapping[str, bytes], names: ToolNames) -> list[dict[str, Any]]:
    """Calls and results are items of their own: results before the message, and calls after it."""
    if turn := turn_to_send_back(message):
        return turn
    results: list[dict[str, Any]] = []
    calls: list[dict[str, Any]] = []
    shown = [MessagePart(text=message.content)] if message.content or not message.parts else []
    for part in message.parts:
        if part.HasField("tool_result"):
            result = part.tool_result
            results.append({"type": "function_call_output", "call_id": result.call_id, "output": result.text})
        elif part.HasField("tool_call"):
            call, name = part.tool_call, names.sent(part.tool_call.name)
            calls.append({"type": "function_call", "call_id": call.id, "name": name, "arguments": call.arguments})
        else:
            shown.append(part)
    content: object = "\n".join(part.text for part in shown)
    if any(part.HasField("picture") for part in shown):
        content = [_content(part, pictures) for part in shown]
    role = "user" if message.role == "tool" else message.role
    return [*results, *([{"type": "message", "role": role, "content": content}] if shown else []), *calls]


def _content(part: MessagePart, pictures: Mapping[str, bytes]) -> dict[str, str]:
    if not part.HasField("picture"):
        return {"type": "input_text", "text": part.text}
    url = data_uri(part.picture, pictures[part.picture.digest])
    return {"type": "input_image", "image_url": url, "detail": "auto"}


class ResponseReader(BlockReader):
    """A stream's last event repeats the whole output. Its pieces show that it is alive, and what a broken one cost."""

    def __init__(self, provider: str, names: ToolNames) -> None:
        super().__init__(provider, names)
        self._output: list[dict[str, Any]] = []

    def take(self, body: Any) -> None:
        event = object_in(body)
        kind = text_in(event, "type")
        if kind == "error" or not (self.streamed or isinstance(event.get("output"), list)):
            self.fault = diagnose(self.provider, 200, body)
        elif not self.streamed:
            self._take_response(event, "completed")
        elif kind in _ENDS:
            self._take_response(object_in(event.get("response")), kind.removeprefix("response."))
        elif kind == "response.output_item.done":
            self._output.append(object_in(event.get("item")))
            self.written += 1
        elif kind.endswith(".delta"):
            pieces = self.text if kind == "response.output_text.delta" else self.reasoning if "reason" in kind else []
            self.add(pieces, event.get("delta"))

    def finish(self) -> Reply | Fault:
        if not self.finished:
            return self.conclude([], None)
        texts, thoughts, calls, resumable = [], [], [], False
        for item in self._output:
            content = objects_in(item.get("content"))
            if item.get("type") == "message":
                texts.append("".join(text_in(part, "text") or text_in(part, "refusal") for part in content))
                self.reply.refused |= any(part.get("type") == "refusal" for part in content)
            elif item.get("type") == "reasoning":
                thoughts += [text_in(part, "text") for part in content or objects_in(item.get("summary"))]
                # Nothing is stored, so the provider could not look up an item that has only its id.
                resumable |= bool(content or item.get("encrypted_content"))
            elif item.get("type") == "function_call":
                calls.append((item.get("call_id"), tool_call_of(item)))
        if self._output:
            self.text, self.reasoning = ["\n\n".join(filter(None, texts))], ["\n\n".join(filter(None, thoughts))]
        return self.conclude(calls, self._output if resumable else None)

    def _take_response(self, response: dict[str, Any], status: str) -> None:
        reply, usage, status = self.reply, object_in(response.get("usage")), text_in(response, "status") or status
        if (prompt := count_in(usage, "input_tokens")) is not None:
            reply.prompt_tokens = prompt
            reply.cached_tokens = min(count_in(usage.get("input_tokens_details"), "cached_tokens") or 0, prompt)
        if (completion := count_in(usage, "output_tokens")) is not None:
            reply.completion_tokens = completion
        reply.served_model = text_in(response, "model")[:200]
        reply.finish_reason = (text_in(object_in(response.get("incomplete_details")), "reason") or status)[:200]
        reply.cut_off = status == "incomplete" and meaning_of(reply.finish_reason) != "refused"
        # llama.cpp has no field for it. Its context is a multiple of 256 tokens, and a reply that it ends fills it.
        if "incomplete_details" not in response and prompt and completion and (prompt + completion) % 256 == 0:
            reply.cut_off = True
        self._output = objects_in(response.get("output")) or self._output
        if response.get("error"):
            self.fault = diagnose(self.provider, 200, response)
        elif status not in ("completed", "incomplete"):
            self.fault = Fault(FaultKind.TRANSIENT, f"the response's status is {status}")
