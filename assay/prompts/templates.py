"""The prompts that ask a model an item, by type and in the item's language."""

import re
from collections.abc import Mapping
from functools import cache

from assay.domain.language import language_of
from assay.kinds import kind_named, kinds
from assay.v1.domain_pb2 import Item

Templates = dict[str, dict[str, str]]
"""By language, then by template name."""

LANGUAGES = ("en", "zh")
ESCAPED = r"\{\{(?!(?:question|options|blanks|answer|confidence|solution)\})\w+\}\}"
"""A word in double braces, unless it is a placeholder inside a LaTeX command's own braces."""

# Not str.format: a template comes from a client, and may hold JSON and LaTeX.
_PLACEHOLDER = re.compile(rf"{ESCAPED}|\{{(\w+)\}}")


@cache
def built_in_templates() -> Templates:
    """Those of every installed kind."""
    templates: Templates = {language: {} for language in LANGUAGES}
    for kind in kinds().values():
        for language, named in templates.items():
            named.update({**next(iter(kind.prompts.values())), **kind.prompts.get(language, {})})
    return templates


def completed(frozen: Templates) -> Templates:
    """A run's own templates, and the built-in ones that are newer than the run."""
    return frozen | {language: named | frozen.get(language, {}) for language, named in built_in_templates().items()}


def template_name(item: Item) -> str:
    return kind_named(item.type).template_name(item)


def template_for(item: Item, templates: Templates | None = None) -> str:
    return (templates or built_in_templates())[language_of(item)][template_name(item)]


def prompt_for(item: Item, templates: Templates | None = None) -> str:
    return fill(template_for(item, templates), kind_named(item.type).values(item))


def fill(template: str, values: Mapping[str, str]) -> str:
    """`{name}` becomes its value and `{{word}}` becomes `{word}`. Any other brace stays."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]) if found[1] else found[0][1:-1], template)


def asks_for_format(item: Item, templates: Templates) -> bool:
    """Whether the item's prompt asks for what `format_ok` checks, such as an answer line."""
    return kind_named(item.type).asks_for_format(template_for(item, templates))
