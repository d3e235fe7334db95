"""The prompts that ask a model an item, by type and in the item's language."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

from assay.domain.language import language_of
from assay.domain.vocabulary import ItemType
from assay.v1.domain_pb2 import Item

Templates = dict[str, dict[str, str]]
"""By language, then by template name."""

LANGUAGES = ("en", "zh")
ESCAPED = r"\{\{(?!(?:question|options|blanks|answer|confidence|solution)\})\w+\}\}"
"""A word in double braces, unless it is a placeholder inside a LaTeX command's own braces."""

# Not str.format: a template comes from a client, and may hold JSON and LaTeX.
_PLACEHOLDER = re.compile(rf"{ESCAPED}|\{{(\w+)\}}")
_ANSWER_LINE = re.compile(r"(?:^|[\"'`“‘「:：])[ \t*]{0,8}+(?:answer|答案)\*{0,2}[:：]", re.IGNORECASE | re.MULTILINE)
_ANSWER_CUE = re.compile(r"\n[ \t]*+(?:answer|答案)[:：]\Z", re.IGNORECASE)


@cache
def built_in_templates() -> Templates:
    return {
        language: tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))
        for language in LANGUAGES
    }


def completed(frozen: Templates) -> Templates:
    """A run's own templates, and the built-in ones that are newer than the run."""
    return frozen | {language: named | frozen.get(language, {}) for language, named in built_in_templates().items()}


def template_name(item: Item) -> str:
    if item.blanks:
        return "several_blanks"
    if item.labels:
        return "labels"
    if item.options and any(len(key) > 1 for key in item.references[:]):
        return "multiple_select"
    return item.type


def template_for(item: Item, templates: Templates | None = None) -> str:
    return (templates or built_in_templates())[language_of(item)][template_name(item)]


def prompt_for(item: Item, templates: Templates | None = None) -> str:
    values = {
        "question": _question(item),
        "options": "\n".join([f"{option.label}. {option.text}" for option in item.options[:]]),
        "blanks": str(len(item.blanks)),
    }
    if item.labels:
        values["labels"] = ", ".join([f'"{label}"' for label in item.labels[:]])
    return fill(template_for(item, templates), values)


def fill(template: str, values: Mapping[str, str]) -> str:
    """`{name}` becomes its value and `{{word}}` becomes `{word}`. Any other brace stays."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]) if found[1] else found[0][1:-1], template)


def asks_for_format(item: Item, templates: Templates) -> bool:
    """Whether the item's prompt asks for what `format_ok` checks: an answer line, or a tool call as JSON."""
    return _asks_for_format(template_for(item, templates), item.type == ItemType.TOOL_CALL)


@lru_cache(maxsize=256)
def _asks_for_format(template: str, tool_call: bool) -> bool:
    if tool_call:
        return all(word in template for word in ("JSON", "name", "arguments"))
    # A prompt that ends in "Answer:" asks the model to go on from there, not to write it again.
    return _ANSWER_LINE.search(_ANSWER_CUE.sub("", template.rstrip())) is not None


def _question(item: Item) -> str:
    tools = item.tags.get("tools") if item.type == ItemType.TOOL_CALL else None
    return f"<tools>\n{tools}\n</tools>\n\n{item.question}" if tools else item.question
