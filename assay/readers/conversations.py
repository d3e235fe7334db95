"""A row's `system`, `messages`, `history` and `turns`, which become an item's conversation and its question."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from assay.domain import conversations
from assay.domain.completions import tool_call_of
from assay.domain.json_values import RowError, json_text
from assay.domain.limits import ITEM_BYTES, KB
from assay.domain.text import folded, quoted, trimmed
from assay.readers.content import repeats
from assay.readers.literals import literal_of
from assay.readers.values import NOTHING, is_blank, text_of, text_or_json
from assay.v1.domain_pb2 import ChatMessage, Item, MessagePart, ToolCallPart, ToolResultPart

if TYPE_CHECKING:
    from assay.readers.draft import Draft

CONVERSATION_FIELDS = ("system", "history", "messages", "turns")

_ROLES = {role: role for role in conversations.ROLES} | {"developer": "system", "function": "tool"}
_ROLES |= {"human": "user", "gpt": "assistant", "ai": "assistant", "bot": "assistant", "model": "assistant"}
_MESSAGE = '{"role": "user", "content": "…"}'
_SHAPES = {
    "conversation": f"[{_MESSAGE}]",
    "messages": f"[{_MESSAGE}]",
    "history": '[["the user\'s turn", "the reply"]]',
    "turns": '["the first turn", "the question"]',
}


def add_conversation(draft: "Draft") -> None:
    """Sets `draft.conversation`. A row without a question gets the user's last turn as one."""
    cells = draft.cells
    for field in CONVERSATION_FIELDS:
        if field in cells and _is_placeholder(cells[field], field):
            draft.tags[draft.layout.fields[field]] = cells.pop(field)
    if is_chat(cells.get("question")) and "messages" not in cells:
        cells["messages"] = cells.pop("question")
    item, latest = Item(), _messages(draft, "messages")
    messages = [*_messages(draft, "history"), *latest]
    system = [_system_text(cells["system"])] if "system" in cells else []
    while messages and messages[0].role == "system":
        system.append(conversations.text_of(messages.pop(0)))
    item.system = "\n\n".join(dict.fromkeys(filter(trimmed, system)))
    _pair_results(messages)
    if "turns" in cells:
        item.turns.extend(_earlier_turns(draft))
    elif messages:
        if latest:
            _take_final_reply(draft, messages)
        item.after_question.extend(_take_question(draft, messages, stated=bool(latest)))
    item.messages.extend(messages)
    draft.conversation = item


def is_chat(value: object) -> bool:
    """OpenAI's evals and verl keep the messages where other files keep the question."""
    if isinstance(value, str):
        value = literal_of(value) if value.startswith("[") and "role" in value[:200] else None
    return isinstance(value, list) and bool(value) and all(isinstance(one, Mapping) and "role" in one for one in value)


def _is_placeholder(value: object, field: str) -> bool:
    """A word for none, or a number, which under "turns" counts them."""
    if isinstance(value, list | tuple | Mapping):
        return False
    text = trimmed(text_of(value, field))
    return len(text) < 20 and (text.isdecimal() or folded(text) in NOTHING)


def _listed(draft: "Draft", field: str) -> list[Any]:
    value, column = draft.cells.get(field, []), draft.layout.fields.get(field, field)
    if isinstance(value, str):
        if len(value) > ITEM_BYTES:
            raise RowError(f"the column {quoted(column)} holds over {ITEM_BYTES // KB} KB. Shorten it.")
        value = literal_of(trimmed(value))
    if not isinstance(value, list | tuple):
        raise RowError(
            f"the column {quoted(column)} is not a JSON list, such as {_SHAPES[field]}. Check its commas and quotes, "
            f"or give --column {quoted(f'{column}=passage')} to put the cell's text above the question, "
            f"or --column {quoted(f'{column}=tag')} to ask without it."
        )
    return list(value)


def _messages(draft: "Draft", field: str) -> list[ChatMessage]:
    return messages_in(draft, field, _listed(draft, field))


def messages_in(draft: "Draft", field: str, entries: list[Any]) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for number, entry in enumerate(entries, 1):
        try:
            messages += [_message(one) for one in _spoken(entry, field)]
        except RowError as error:
            raise RowError(f'entry {number} of "{field}": {str(error).rstrip(".")}.') from None
    return messages


def _spoken(entry: object, field: str) -> list[Mapping[str, Any]]:
    """An entry is one message, or a user's turn and the reply to it."""
    if isinstance(entry, Mapping):
        if "role" in entry or "from" in entry:
            return [entry]
        by_role = {_ROLES.get(str(name).lower()): value for name, value in entry.items()}
        entry = [by_role["user"], by_role["assistant"]] if by_role.keys() == {"user", "assistant"} else None
    if not isinstance(entry, list | tuple) or len(entry) != 2 or any(map(is_chat, ([entry[0]], [entry[1]]))):
        raise RowError(f"it is neither a message with a role nor a pair of texts. Write {_SHAPES[field]}")
    if isinstance(entry[0], str) and entry[0] in _ROLES:
        return [{"role": entry[0], "content": entry[1]}]
    return [{"role": "user", "content": entry[0]}, {"role": "assistant", "content": entry[1]}]


def _message(entry: Mapping[str, Any]) -> ChatMessage:
    word = text_of(entry.get("role") or entry.get("from"), "role")
    if not (role := _ROLES.get(word.strip().lower())):
        raise RowError(f"the role is {quoted(word)}. Write {', '.join(conversations.ROLES)}")
    content = entry.get("content", entry.get("value"))
    if role == "tool":
        return ChatMessage(role=role, parts=[_result(entry.get("tool_call_id"), content)])
    parts = list(_parts(content))
    calls = entry.get("tool_calls") or ([entry["function_call"]] if entry.get("function_call") else [])
    parts += map(_call, calls if isinstance(calls, list | tuple) else [calls])
    if all(part.HasField("text") for part in parts):
        text = "\n".join(part.text for part in parts)
        if role == "user" and not trimmed(text):
            raise RowError('it has no "content". Fill it in, or remove the message')
        return ChatMessage(role=role, content=text)
    # Anthropic's API has the user bring a tool's result.
    return ChatMessage(role="tool" if all(part.HasField("tool_result") for part in parts) else role, parts=parts)


def _parts(content: object) -> Iterator[MessagePart]:
    for part in content if isinstance(content, list | tuple) else [content]:
        if not isinstance(part, Mapping):
            if not is_blank(part):
                yield MessagePart(text=text_of(part, "content"))
        elif (kind := part.get("type", "text")) in ("text", "input_text", "output_text", "refusal"):
            yield MessagePart(text=text_of(part.get("refusal" if kind == "refusal" else "text"), "text of a part"))
        elif kind == "tool_use":
            yield _call(part)
        elif kind == "tool_result":
            yield _result(part.get("tool_use_id"), part.get("content"))
        elif kind not in ("thinking", "redacted_thinking", "reasoning"):
            raise RowError(f"a part's type is {quoted(str(kind))}, which Assay cannot send. Put it in words")


def _call(entry: object) -> MessagePart:
    fields = entry.get("function") if isinstance(entry, Mapping) else None
    fields = fields if isinstance(fields, Mapping) else entry
    if not (isinstance(entry, Mapping) and isinstance(fields, Mapping)):
        raise RowError('a tool call is not an object. Write {"id": …, "function": {"name": …, "arguments": …}}')
    # As text first, since a row's numbers are kept as they were written.
    written = {key: json_text(value) for key, value in fields.items() if isinstance(value, Mapping)}
    name, arguments = tool_call_of({**fields, **written})
    call_id = text_of(entry.get("id") or "", "call's id")
    call = ToolCallPart(id=call_id, name=text_of(name, "tool's name"), arguments=text_of(arguments or "{}", "call"))
    return MessagePart(tool_call=call)


def _result(call_id: object, content: object) -> MessagePart:
    """A result is text, parts of text, or any other JSON."""
    if isinstance(content, list) and content and all(_is_part(one) for one in content):
        content = "\n".join(part.text for part in _parts(content))
    text = "" if content is None else text_or_json(content, "tool's result")
    return MessagePart(tool_result=ToolResultPart(call_id=text_of(call_id or "", "call's id"), text=text))


def _is_part(value: object) -> bool:
    return isinstance(value, Mapping) and value.get("type") == "text"


def _pair_results(messages: list[ChatMessage]) -> None:
    """Chat templates need no ids, so data sets often have none. APIs do, and the order gives them."""
    waiting: list[str] = []
    for number, part in enumerate((part for message in messages for part in message.parts), 1):
        if part.HasField("tool_call"):
            # Mistral takes nine letters or digits.
            part.tool_call.id = part.tool_call.id or f"call{number:05}"
            waiting.append(part.tool_call.id)
        elif part.HasField("tool_result") and waiting:
            part.tool_result.call_id = part.tool_result.call_id or waiting[0]
            waiting = [one for one in waiting if one != part.tool_result.call_id]


def _system_text(value: object) -> str:
    if isinstance(value, Mapping) and "content" in value:
        value = value["content"]
    return "\n\n".join(part.text for part in _parts(value))


def _earlier_turns(draft: "Draft") -> list[str]:
    turns = []
    for number, entry in enumerate(_listed(draft, "turns"), 1):
        try:
            message = _message(entry if is_chat([entry]) else {"role": "user", "content": entry})
        except RowError as error:
            raise RowError(f'entry {number} of "turns": {str(error).rstrip(".")}.') from None
        if message.role != "user" or message.parts:
            raise RowError('"turns" holds only what the user says. Put a conversation with its replies in "messages".')
        turns.append(message.content)
    if turns and not _is_question(draft, last := turns.pop()):
        if "question" in draft.cells:
            raise RowError(_two_questions("turns"))
        draft.cells["question"] = last
    return turns


def _take_final_reply(draft: "Draft", messages: list[ChatMessage]) -> None:
    """Logs and training sets end with the answer to the question, which the model must not be shown."""
    cells, last = draft.cells, messages[-1]
    asked = [message.content for message in messages if message.role == "user"]
    if last.role != "assistant" or not asked:
        return
    text, field = conversations.text_of(last), "reply" if draft.layout.has_replies else "reference"
    is_known = repeats(text, cells.get("reply"), cells.get("solution"))
    is_known |= field in cells and folded(text) == folded(text_or_json(cells[field], field))
    if "question" not in cells:
        if field in cells and not is_known:
            raise RowError(
                '"messages" ends with the assistant\'s turn, so there is nothing to answer. '
                'End it with the user\'s, or add a "question".'
            )
    elif not repeats(cells["question"], asked[-1]):
        return
    elif not (is_known or (len(asked) == 1 and _is_question(draft, asked[0]))):
        if draft.layout.has_replies:
            return
        raise RowError(
            '"messages" ends with the question and a reply to it, which would give the answer away. Remove the '
            "reply, or give --column messages=history if the model is meant to see it and be asked again."
        )
    cells.setdefault(field, text)
    messages.pop()


def _take_question(draft: "Draft", messages: list[ChatMessage], *, stated: bool) -> list[ChatMessage]:
    """Removes the user's last turn if it is the question. Returns the calls and results that came after it."""
    at = max((n for n, message in enumerate(messages) if message.role == "user"), default=None)
    if at is None or messages[at].parts or messages[-1].role not in ("user", "tool"):
        return []
    last, after = messages[at].content, messages[at + 1 :]
    if "question" not in draft.cells:
        draft.cells["question"] = last
    # Beside a reply, the turn may be the question inside the prompt that asked it.
    elif not (_is_question(draft, last) or (draft.layout.has_replies and repeats(draft.cells["question"], last))):
        if stated and not (after or draft.layout.has_replies):
            raise RowError(_two_questions("messages"))
        return []
    del messages[at:]
    return after


def _is_question(draft: "Draft", turn: str) -> bool:
    return "question" in draft.cells and text_of(draft.cells["question"], "question").split() == turn.split()


def _two_questions(field: str) -> str:
    return (
        f'the user\'s last turn in "{field}" is the question, but the row has another question too. '
        f"Remove one, or give --column {field}=tag to ask without the conversation."
    )
