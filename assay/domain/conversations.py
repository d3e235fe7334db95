"""Messages, which are either plain text or a list of parts."""

from assay.domain.completions import ToolCall, with_calls
from assay.v1.domain_pb2 import ChatMessage, MessagePart


def text_of(message: ChatMessage) -> str:
    """The whole message as text. A tool call is written as JSON, and a picture as `[picture]`."""
    if not message.parts:
        return message.content
    return "\n".join(filter(None, [message.content, *map(_text_of_part, message.parts)]))


def _text_of_part(part: MessagePart) -> str:
    if part.HasField("tool_call"):
        return with_calls("", [ToolCall(part.tool_call.name, part.tool_call.arguments)])
    return "[picture]" if part.HasField("picture") else part.text or part.tool_result.text
