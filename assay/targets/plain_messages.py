"""Messages as OpenAI-style dicts, for the user's own code."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from assay.v1.domain_pb2 import ChatMessage


def plain_messages(messages: Sequence[ChatMessage], pictures: Mapping[str, bytes]) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = []
    for message in messages:
        parts: list[dict[str, Any]] = [{"type": "text", "text": message.content}] if message.content else []
        calls = []
        for part in message.parts:
            if part.HasField("tool_result"):
                result = part.tool_result
                turns.append({"role": "tool", "tool_call_id": result.call_id, "content": result.text})
            elif part.HasField("tool_call"):
                function = {"name": part.tool_call.name, "arguments": part.tool_call.arguments}
                calls.append({"id": part.tool_call.id, "type": "function", "function": function})
            elif part.HasField("picture"):
                url = f"data:{part.picture.media_type};base64,{b64encode(pictures[part.picture.digest]).decode()}"
                parts.append({"type": "image_url", "image_url": {"url": url}})
            else:
                parts.append({"type": "text", "text": part.text})
        if parts or calls or not message.parts:
            content = "\n".join(one["text"] for one in parts) if all("text" in one for one in parts) else parts
            turns.append({"role": message.role, "content": content} | ({"tool_calls": calls} if calls else {}))
    return turns
