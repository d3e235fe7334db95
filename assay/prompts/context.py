"""What a request holds beside its opening messages."""

from assay.kinds import traits_of
from assay.kinds.episode import episode_of
from assay.prompts.bare_question import with_item
from assay.prompts.examples import later_turns
from assay.prompts.templates import Templates
from assay.prompts.tools import offered_tools, without_offered_tools
from assay.v1.domain_pb2 import Asking, Endpoint, Item, RequestContext


def context_for(item: Item, templates: Templates, asking: Asking, endpoint: Endpoint) -> RequestContext | None:
    """None for one question in text."""
    tools, turns = offered_tools(item, asking), later_turns(without_offered_tools(item, asking), templates)
    context = RequestContext(later_turns=turns, tools=tools) if turns or tools else None
    if traits_of(item.type).has_task:
        context = RequestContext(episode=episode_of(item, asking.episodes))
    return with_item(context, item, templates, endpoint)
