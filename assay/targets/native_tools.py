"""What every API's function calling shares: tool names that providers accept, and the calls in a reply."""

import re
import secrets
from collections.abc import Iterable, Sequence
from zlib import crc32

from assay.domain.completions import ToolCall, with_calls
from assay.targets.body import utf8
from assay.v1.domain_pb2 import ToolCallPart, ToolSpec

NO_PARAMETERS = '{"type":"object","properties":{}}'

# What OpenAI, Anthropic and Gemini all accept.
_LONGEST = 64
_REFUSED = re.compile(r"[^A-Za-z0-9_-]|^(?![A-Za-z_])")


class ToolNames:
    """For one request. `math.hypot` is sent as `math_hypot`, and a call of that is read as `math.hypot`."""

    def __init__(self, tools: Sequence[ToolSpec] = ()) -> None:
        self._sent: dict[str, str] = {}
        taken = {tool.name for tool in tools}
        for tool in tools:
            name = _REFUSED.sub("_", tool.name)
            if len(name) > _LONGEST or (name != tool.name and (name in taken or not name.strip("_"))):
                name = f"{name[: _LONGEST - 9]}_{crc32(tool.name.encode()):08x}"
            taken.add(name)
            self._sent[tool.name] = name
        self._own = {sent: own for own, sent in self._sent.items()}

    def sent(self, name: str) -> str:
        """Earlier calls in a conversation may name a tool that is not offered, and are checked all the same."""
        return self._sent.get(name) or _REFUSED.sub("_", name)[:_LONGEST]

    def read(self, text: str, calls: Iterable[tuple[object, ToolCall]]) -> tuple[str, list[ToolCallPart]]:
        """A reply's `text` and `tool_calls`, from the model's words and its calls, each after the provider's id."""
        parts: dict[str, ToolCallPart] = {}
        for given, call in calls:
            if call.name or call.arguments:
                # A result is tied to its call by the id, which some servers omit or repeat. Mistral wants 9 characters.
                call_id = utf8(given).decode() if isinstance(given, str) else ""
                call_id = call_id if call_id and call_id not in parts else secrets.token_hex(5)[:9]
                name, arguments = utf8(self._own.get(call.name, call.name)), utf8(call.arguments.strip() or "{}")
                parts[call_id] = ToolCallPart(id=call_id, name=name.decode(), arguments=arguments.decode())
        written = [ToolCall(part.name, part.arguments) for part in parts.values()]
        return with_calls(text, written), list(parts.values())
