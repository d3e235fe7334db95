"""A user's own prompt templates."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from assay.domain.vocabulary import ItemType
from assay.encoding import text_of
from assay.errors import InputError
from assay.kinds import kind_of_template
from assay.prompts.examples import REPLY_SUFFIX
from assay.prompts.templates import ESCAPED, LANGUAGES, Templates, built_in_templates

MAX_CHARACTERS = 20_000
MAX_FILE_BYTES = 1 << 20

PromptSource = str | os.PathLike[str] | Mapping[str, Mapping[str, str]]

_CUSTOM = "custom"
"""Beside the languages, a run's templates hold the user's own, to tell them from those of an earlier version."""
_BRACED = re.compile(rf"{ESCAPED}|(\\[A-Za-z]++)?\{{(\w++(?:[.\[!:][^{{}}\s]*+)?)\}}")
"""What looks like a placeholder, and the LaTeX command before it, whose argument may be any word."""


def read_custom(source: PromptSource) -> dict[str, str]:
    """Checked templates by `LANGUAGE.NAME`, from a TOML file or its tables."""
    place = "prompts" if isinstance(source, Mapping) else os.fspath(source)
    custom: dict[str, str] = {}
    for language, table in (source if isinstance(source, Mapping) else _tables(Path(source))).items():
        if not isinstance(table, Mapping) or not all(isinstance(text, str) for text in table.values()):
            raise InputError(f'{place}: "{language}" is not a table of texts. Write [en] or [zh], then choice = "…".')
        custom |= {f"{language}.{name}": text for name, text in table.items()}
    if not custom:
        raise InputError(f'{place}: there is no template. Write [en] or [zh], then choice = "…".')
    check_custom(custom, place)
    return custom


def check_custom(custom: Mapping[str, str], place: str) -> None:
    for key, text in custom.items():
        if problem := _problem_with(*key.partition(".")[::2], text):
            raise InputError(f"{place}: {key[:60]} {problem}.")


def with_custom(custom: Mapping[str, str], *, native_tools: bool = False) -> Templates:
    """The templates that a run freezes."""
    templates = {language: dict(named) for language, named in built_in_templates().items()}
    for named in templates.values() if native_tools else ():
        # The provider tells the model how to write a call.
        named[ItemType.TOOL_CALL.value] = "{question}"
    for key, text in custom.items():
        language, _, name = key.partition(".")
        templates[language][name] = text
    return templates | ({_CUSTOM: dict(custom)} if custom else {})


def custom_in(templates: Templates) -> dict[str, str]:
    return templates.get(_CUSTOM, {})


def _tables(path: Path) -> Mapping[str, Mapping[str, str]]:
    try:
        return tomllib.loads(text_of(path, str(path), MAX_FILE_BYTES, "Give a TOML file of prompt templates."))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Correct the path of the prompts.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: this is not TOML: {error}. Put text with backslashes between '''.") from None


def _problem_with(language: str, name: str, text: str) -> str:
    if language not in LANGUAGES:
        return f"is in no known language. Put it under {' or '.join(f'[{known}]' for known in LANGUAGES)}"
    names = built_in_templates()[language]
    if name.removesuffix(REPLY_SUFFIX) not in names:
        return f"is no template. Use one of {', '.join(names)}"
    if len(text) > MAX_CHARACTERS:
        return f"is longer than {MAX_CHARACTERS} characters. Shorten it"
    if control := re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]", text):
        return f"holds the control character {control[0]!a}. Put text with backslashes between '''"
    if doubled := re.search(r"(?<![A-Za-z])\{\{ *(question|options|blanks|answer|confidence|solution) *\}\}", text):
        return f"has {doubled[0]}. Write {{{doubled[1]}}}, with single braces"
    needed, allowed = _placeholders(name)
    used = [found for command, found in _BRACED.findall(text) if found and (not command or found in allowed)]
    if unknown := [found for found in used if found not in allowed]:
        known, first = ", ".join(f"{{{one}}}" for one in allowed), unknown[0][:40]
        return f"has the unknown placeholder {{{first}}}. Use {known}, or write {{{{word}}}} for a word in braces"
    if missing := [one for one in needed if one not in used]:
        return f"lacks {{{missing[0]}}}. Put it where it belongs"
    return ""


def _placeholders(name: str) -> tuple[list[str], list[str]]:
    """Those that the template needs, and those that it may have."""
    if name.endswith(REPLY_SUFFIX):
        return ["answer"], ["answer", "confidence", "solution"]
    needed, optional = kind_of_template(name).placeholders(name)
    return needed, needed + optional
