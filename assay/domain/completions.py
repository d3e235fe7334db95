"""What a model's message means, whether it comes from a provider, a replies file or another tool's log."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from assay.messages import msg
from assay.v1.domain_pb2 import Reply

ONLY_REASONING = msg(
    "The whole reply is in the reasoning field, and it was not cut off. The server's reasoning parser "
    "probably does not suit the model: change or remove it (in vLLM, --reasoning-parser), then ask again."
)
_HEADING = "Tool calls:\n"


class ToolCall(NamedTuple):
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


def fail_if_only_reasoning(reply: Reply) -> None:
    """Reasoning holds drafts, so it cannot be graded. Nor is it the model's fault that the answer is in there."""
    if reply.reasoning.strip() and not (reply.text.strip() or reply.cut_off or reply.refused or reply.failed):
        reply.failed, reply.error = True, ONLY_REASONING


def is_billed(reply: Reply) -> bool:
    """A call that ended in an error is taken to be free, unless the model wrote something."""
    return not reply.error or bool(reply.reasoning)


def tool_call_of(entry: Mapping[str, Any]) -> ToolCall:
    """From OpenAI's form, a stream's piece of it, or the flat forms of Inspect AI, LangChain and Anthropic."""
    function = entry.get("function")
    fields = function if isinstance(function, Mapping) else entry
    name = function if isinstance(function, str) else fields.get("name")
    arguments = next((fields[key] for key in ("arguments", "args", "input") if fields.get(key) is not None), "")
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolCall(name if isinstance(name, str) else "", written)


def with_calls(text: str, calls: Sequence[ToolCall]) -> str:
    """The text, and then the calls in the form that a tool-call item's prompt asks for."""
    written = [_written(call) for call in calls if call.name or call.arguments]
    if not written:
        return text
    listed = written[0] if len(written) == 1 else f"[{', '.join(written)}]"
    if not text.strip():
        return listed
    # Some servers also leave the call in the text. With no words between the two, it would count as made twice.
    heading = _HEADING if any(call.name in text for call in calls) else ""
    return f"{text}\n\n{heading}{listed}"


def words_of(reply: Reply) -> str:
    """The reply's text without the `tool_calls` that it ends with."""
    listed = with_calls("", [ToolCall(call.name, call.arguments) for call in reply.tool_calls])
    return reply.text.removesuffix(listed).removesuffix(_HEADING).removesuffix("\n\n") if listed else reply.text


def is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True


def _written(call: ToolCall) -> str:
    arguments = call.arguments.strip() or "{}"
    if not is_json(arguments):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return f'{{"name": {json.dumps(call.name, ensure_ascii=False)}, "arguments": {arguments}}}'
