"""What a request holds beside its opening messages."""

from assay.prompts.templates import Templates
from assay.v1.domain_pb2 import Asking, Endpoint, Item, RequestContext


def context_for(item: Item, templates: Templates, asking: Asking, endpoint: Endpoint) -> RequestContext | None:
    """None for one question in text."""
    return None
