"""Several user turns, each sent after the model's reply to the one before."""

from copy import copy

from assay.domain.thoughts import after_thoughts
from assay.v1.domain_pb2 import ChatMessage, Reply
from assay_generator.conversations.dialogue import Dialogue


async def take_turns(dialogue: Dialogue) -> Reply:
    context = dialogue.query.context
    earlier = copy(context)
    earlier.question = ""  # It is that of the last turn.
    for turn in context.later_turns:
        reply = await dialogue.ask(earlier)
        # As text, since an API refuses a tool call that no result follows.
        dialogue.add(ChatMessage(role="assistant", content=after_thoughts(reply.text)))
        dialogue.add(turn)
    return await dialogue.ask(context, last=True)
