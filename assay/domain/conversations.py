"""Messages, which are either plain text or a list of parts."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from assay.domain.completions import ToolCall, with_calls
from assay.domain.ids import short_digest
from assay.domain.json_values import RowError
from assay.v1.domain_pb2 import ChatMessage, Item, MessagePart, Reply, RequestContext

ROLES = ("system", "user", "assistant", "tool")


def text_of(message: ChatMessage) -> str:
    """The whole message as text. A tool call is written as JSON, and a picture as `[picture]`."""
    if not message.parts:
        return message.content
    return "\n".join(filter(None, [message.content, *map(_text_of_part, message.parts)]))


def takes_steps(context: RequestContext) -> bool:
    """Whether the answer takes several calls."""
    return bool(context.later_turns) or context.HasField("episode")


def _text_of_part(part: MessagePart) -> str:
    if part.HasField("tool_call"):
        return with_calls("", [ToolCall(part.tool_call.name, part.tool_call.arguments)])
    return "[picture]" if part.HasField("picture") else part.text or part.tool_result.text


def as_json(messages: Iterable[ChatMessage]) -> list[dict[str, Any]]:
    """In OpenAI's form, as files hold them. A picture is named by its digest."""
    written: list[dict[str, Any]] = []
    for message in messages:
        if not message.parts:
            written.append({"role": message.role, "content": message.content})
            continue
        content: list[dict[str, str]] = [{"type": "text", "text": message.content}] if message.content else []
        calls = []
        for part in message.parts:
            if part.HasField("tool_result"):
                result = part.tool_result
                written.append({"role": "tool", "tool_call_id": result.call_id, "content": result.text})
            elif part.HasField("tool_call"):
                function = {"name": part.tool_call.name, "arguments": part.tool_call.arguments}
                calls.append({"id": part.tool_call.id, "type": "function", "function": function})
            elif part.HasField("picture"):
                content.append({"type": "picture", "digest": part.picture.digest})
            elif part.text:
                content.append({"type": "text", "text": part.text})
        if content or calls:
            texts = [one["text"] for one in content if "text" in one]
            said = "\n".join(texts) or None if len(texts) == len(content) else content
            written.append({"role": message.role, "content": said} | ({"tool_calls": calls} if calls else {}))
    return written


def transcript(messages: Iterable[ChatMessage]) -> str:
    return "\n\n".join(f"{message.role}: {text_of(message)}" for message in messages)


def with_system_prompt(messages: Sequence[ChatMessage], prompt: str) -> Sequence[ChatMessage]:
    """A model's own system prompt goes above an item's, in one message, since many chat templates take only one."""
    if not prompt:
        return messages
    if messages and messages[0].role == "system":
        prompt, messages = f"{prompt}\n\n{text_of(messages[0])}", messages[1:]
    return [ChatMessage(role="system", content=prompt), *messages]


def has_conversation(item: Item) -> bool:
    return bool(item.system or item.messages or item.turns or item.after_question)


def before_question(item: Item) -> list[ChatMessage]:
    """Without the model's own replies to `turns`."""
    system = [ChatMessage(role="system", content=item.system)] if item.system else []
    return [*system, *item.messages, *(ChatMessage(role="user", content=turn) for turn in item.turns)]


def exchange(item: Item, reply: Reply | None = None) -> list[ChatMessage]:
    """What a reply answers, without examples, template or the model's own system prompt. Empty for a lone question."""
    if reply and reply.sent:
        return list(reply.sent)
    between = list(reply.conversation) if reply else []
    if not (between or has_conversation(item)):
        return []
    earlier, question = before_question(item), ChatMessage(role="user", content=item.question)
    if item.turns and between:
        # The first turn opened the conversation, and the question in its template ended it.
        return [*earlier[: len(earlier) - len(item.turns) + 1], *between[:-1], question]
    return [*earlier, question, *item.after_question, *between]


def conversation_digest(item: Item) -> list[str]:
    """Empty for a lone question in text. Otherwise one number, which tells apart the items that share a question."""
    if not (has_conversation(item) or item.pictures):
        return []
    parts = [item.system, as_json(item.messages), item.turns[:], as_json(item.after_question)]
    parts += [picture.digest for picture in item.pictures]
    return [str(abs(short_digest(orjson.dumps(parts).decode())))]


def check_conversation(item: Item) -> None:
    """Raises `RowError` for what a provider would reject."""
    if not all(turn.strip() for turn in item.turns):
        raise RowError('one of the "turns" is empty. Fill it in, or remove it.')
    if item.after_question and (item.turns or item.after_question[-1].role != "tool"):
        raise RowError('only tool calls and their results can follow the question, and not beside "turns".')
    waiting: list[str] = []
    for message in (*item.messages, ChatMessage(role="user"), *item.after_question, ChatMessage(role="user")):
        if message.role not in ROLES:
            raise RowError(f"a message's role is not one of {', '.join(ROLES)}. Correct it.")
        results = [part.tool_result.call_id for part in message.parts if part.HasField("tool_result")]
        for call_id in results:
            if call_id not in waiting:
                raise RowError(
                    f'the tool result "{call_id[:40]}" follows no call with that id. '
                    'Put the assistant\'s "tool_calls" before it, or correct its "tool_call_id".'
                )
            waiting.remove(call_id)
        if waiting and message.role != "tool":
            raise RowError(f'the tool call "{waiting[0][:40]}" has no result. Add a "tool" message straight after it.')
        if message.role == "tool" and not results:
            raise RowError('a "tool" message holds no result. Add one, or remove the message.')
        for call in (part.tool_call for part in message.parts if part.HasField("tool_call")):
            if message.role != "assistant" or not (call.name and call.id):
                raise RowError("a tool call needs a name and an id, and to be in the assistant's message. Correct it.")
            if call.provider_json:  # It would go to the provider unread, and no page or digest shows it.
                raise RowError("a tool call has a provider_json, which only a model's own reply may have. Remove it.")
            waiting.append(call.id)
