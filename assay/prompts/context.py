"""What a request holds beside its opening messages."""

from assay.prompts.bare_question import with_item
from assay.prompts.examples import later_turns
from assay.prompts.templates import Templates
from assay.v1.domain_pb2 import Asking, Endpoint, Item, RequestContext


def context_for(item: Item, templates: Templates, asking: Asking, endpoint: Endpoint) -> RequestContext | None:
    """None for one question in text."""
    context = RequestContext(later_turns=later_turns(item, templates)) if item.turns else None
    return with_item(context, item, templates, endpoint)
