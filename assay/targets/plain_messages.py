"""Messages as OpenAI-style dicts, for the chat API and for the user's own code."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from assay.domain.pictures import data_uri
from assay.v1.domain_pb2 import ChatMessage


def plain_messages(
    messages: Sequence[ChatMessage], pictures: Mapping[str, bytes], tool_name: Callable[[str], str] = str
) -> list[dict[str, Any]]:
    return [turn for message in messages for turn in _turns(message, tool_name, pictures)]


def _turns(
    message: ChatMessage, tool_name: Callable[[str], str], pictures: Mapping[str, bytes]
) -> list[dict[str, Any]]:
    """OpenAI takes each tool result as a message of its own, straight after the calls."""
    if not message.parts:
        return [{"role": message.role, "content": message.content}]
    turns: list[dict[str, Any]] = []
    shown: list[dict[str, Any]] = [{"type": "text", "text": message.content}] if message.content else []
    calls = []
    for part in message.parts:
        if part.HasField("picture"):
            url = data_uri(part.picture, pictures[part.picture.digest])
            shown.append({"type": "image_url", "image_url": {"url": url}})
        elif part.HasField("tool_result"):
            turns.append({"role": "tool", "tool_call_id": part.tool_result.call_id, "content": part.tool_result.text})
        elif part.HasField("tool_call"):
            function = {"name": tool_name(part.tool_call.name), "arguments": part.tool_call.arguments}
            calls.append({"id": part.tool_call.id, "type": "function", "function": function})
        else:
            shown.append({"type": "text", "text": part.text})
    content = shown if any("image_url" in one for one in shown) else "\n".join([one["text"] for one in shown])
    if calls:
        turns.append({"role": message.role, "content": content or None, "tool_calls": calls})
    elif shown:
        turns.append({"role": message.role, "content": content})
    return turns
