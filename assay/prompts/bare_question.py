"""The item's own id and question, for an application that asks for them in place of the prompt."""

from assay.domain.request_templates import sent_to
from assay.kinds import kind_named
from assay.prompts.templates import Templates, template_for
from assay.v1.domain_pb2 import Endpoint, Item, RequestContext


def with_item(
    context: RequestContext | None, item: Item, templates: Templates, endpoint: Endpoint
) -> RequestContext | None:
    """Adds only what is sent, so that nothing else keeps a reply from being reused."""
    sent = sent_to(endpoint)
    if "id" not in sent and "question" not in sent:
        return context
    context = context or RequestContext()
    if "id" in sent:
        context.item_id = item.id
    if "question" in sent:
        context.question = item.question
        context.beyond_question = _beyond_question(item, templates)
    return context


def _beyond_question(item: Item, templates: Templates) -> str:
    kind = kind_named(item.type)
    if kind.closed:
        return "options" if item.options else "possible answers"
    columns = [name for name in kind.question_columns if item.data.get(name)]
    if shown := columns + [name for name in kind.question_tags if item.tags.get(name)]:
        return " and ".join(shown)
    if kind.json_reference:
        return "format for the reply"
    template = template_for(item, templates)
    return "" if template.strip() == "{question}" or template == template_for(item) else "prompt from --prompts"
