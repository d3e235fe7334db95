"""An episode: the model calls an environment's tools, and may talk to a model that plays the user."""

from copy import copy

from assay.domain.completions import is_json, words_of
from assay.domain.thoughts import after_thoughts
from assay.kinds.episode import END, USER_PROMPT
from assay.store.spending import Payee
from assay.targets.base import NO_CONTEXT
from assay.v1.domain_pb2 import ChatMessage, MessagePart, Reply, ToolCallPart, ToolResultPart
from assay_generator.conversations.dialogue import CutShort, Dialogue
from assay_generator.conversations.workspace import Workspace


async def play_episode(dialogue: Dialogue) -> Reply:
    context = copy(dialogue.query.context)
    user, said, final = _User(dialogue), [], Reply()
    workspace = Workspace(context.episode)
    context.tools.extend(await workspace.open())
    while not workspace.done:
        if limit := _limit_reached(dialogue):
            final.episode_limit = limit
            break
        reply = await dialogue.ask(context)
        context.question = ""  # It is that of the first turn.
        if (words := after_thoughts(words_of(reply))).strip():
            said.append(words)
        if reply.tool_calls:
            calls = [MessagePart(tool_call=_as_sent_back(call)) for call in reply.tool_calls]
            dialogue.add(ChatMessage(role="assistant", content=words, parts=calls))
            for call in reply.tool_calls:
                text = "Error: the episode has ended." if workspace.done else await workspace.call(call)
                result = MessagePart(tool_result=ToolResultPart(call_id=call.id, text=text))
                dialogue.add(ChatMessage(role="tool", parts=[result]))
            user.hear(words)
        elif words.strip() and (answer := await user.answer(words)):
            dialogue.add(ChatMessage(role="assistant", content=words))
            dialogue.add(ChatMessage(role="user", content=answer))
        else:
            final.text, final.reasoning = reply.text, reply.reasoning
            break
    final.episode_score = await workspace.score(said)
    return final


def _as_sent_back(call: ToolCallPart) -> ToolCallPart:
    """Servers parse earlier calls for their chat template, and reject a request in which one is not an object."""
    if call.arguments.startswith("{") and is_json(call.arguments):
        return call
    return ToolCallPart(id=call.id, name=call.name, arguments="{}", provider_json=call.provider_json)


def _limit_reached(dialogue: Dialogue) -> str:
    limits, used = dialogue.query.context.episode.limits, dialogue.used
    if len(dialogue.replies) >= limits.steps:
        return "steps"
    if used.prompt_tokens + used.completion_tokens >= limits.tokens:
        return "tokens"
    return "budget" if 0 < limits.budget <= used.cost else ""


class _User:
    """It sees the conversation from the other side, and none of the tools."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue, query = dialogue, dialogue.query
        instructions = query.context.episode.user_instructions
        self._gone, self._heard = not instructions, list[str]()
        prompt = USER_PROMPT.format(instructions=instructions, opening=query.context.episode.opening)
        self._messages = [ChatMessage(role="system", content=prompt)]

    def hear(self, words: str) -> None:
        self._heard += [words] * bool(words.strip())

    async def answer(self, words: str) -> str:
        """Empty once the user has left."""
        if self._gone:
            return ""
        self._messages.append(ChatMessage(role="user", content="\n\n".join([*self._heard, words])))
        self._heard.clear()
        endpoint = self._dialogue.query.user
        reply = await self._dialogue.step(Payee.USER, endpoint, self._messages, NO_CONTEXT, lambda one: not _fault(one))
        if fault := _fault(reply):
            raise CutShort(Reply(failed=True, error=f'The user\'s model "{endpoint.name}" failed: {fault}'))
        text = after_thoughts(reply.text)
        self._messages.append(ChatMessage(role="assistant", content=text))
        # Models say "Yes, go ahead" and leave in one breath. The agent still gets its turn to act on that.
        self._gone = END in text
        return text.replace(END, "").strip()


def _fault(reply: Reply) -> str:
    if reply.failed or reply.refused or reply.cut_off or not after_thoughts(reply.text).strip():
        return reply.error or "its reply was refused, cut off or empty."
    return ""
