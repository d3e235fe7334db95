"""What a model is asked."""

from assay.prompts.context import context_for
from assay.prompts.examples import messages_for
from assay.prompts.templates import Templates, asks_for_format, built_in_templates, completed, prompt_for, template_name

__all__ = [
    "Templates",
    "asks_for_format",
    "built_in_templates",
    "completed",
    "context_for",
    "messages_for",
    "prompt_for",
    "template_name",
]
