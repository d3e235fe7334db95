"""What a model was sent, rebuilt from the run's frozen prompts."""

from collections.abc import Sequence

from assay.domain.conversations import exchange, with_system_prompt
from assay.domain.request_templates import WHOLE_PROMPT, sent_to
from assay.kinds import kinds
from assay.prompts import messages_for
from assay.store.runs import Model, Run
from assay.v1.domain_pb2 import ChatMessage, Item, Reply


def sent_messages(run: Run, model: Model, item: Item, reply: Reply) -> Sequence[ChatMessage]:
    """A team that the run is only shared with may not see the model's own system prompt."""
    # Without its kind's package, an item's prompt cannot be rebuilt.
    if model.endpoint is None or item.type not in kinds():
        return exchange(item, reply)
    if WHOLE_PROMPT.isdisjoint(sent_to(model.endpoint)):
        return [ChatMessage(role="user", content=item.question)]
    messages = [*messages_for(item, run.prompts, run.asking), *reply.conversation[:]]
    return messages if run.shared else with_system_prompt(messages, model.endpoint.system_prompt)
