"""Text that people read, in English and translatable by its id.

    note = msg("No price for {models}.", models="small, large")   # a str: "No price for small, large."
    translate(note, "zh")                                         # by the entry for that id in zh.po

The id is the English template, in the syntax of `str.format`. It must be a literal, so that it can be extracted.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

CONTEXT_END = "\x04"
"""In a catalogue's key, it parts an entry's msgctxt from its id, as in gettext."""


class Topic(StrEnum):
    """What a note is about, for a view that shows some notes apart from the rest."""

    BASIS = "basis"
    """Where the answers came from."""
    SCORES = "scores"
    """It changes what every score means."""
    WEAK_SPOTS = "weak_spots"
    KEYS = "keys"
    TERMINAL = "terminal"
    """A figure that the page does not show."""


class Text(str):
    """English text that remembers its id and arguments. Any operation on it gives a plain, untranslatable `str`."""

    id: str
    arguments: Mapping[str, Any]
    topic: str = ""

    def __str__(self) -> str:
        """So that `str(error)` can still be translated."""
        return self


def msg(template: str, /, **arguments: object) -> Text:
    """An argument that is a `Text` is translated too. Any other, such as a model's name, stays as it is."""
    text = Text(template.format_map(arguments))
    text.id, text.arguments = template, arguments
    return text


def by_id(english: str) -> Text:
    """For a message without arguments that was read back as a plain `str`. It is never used as a template."""
    text = Text(english)
    text.id, text.arguments = english, {}
    return text


def template(english: str, /) -> Text:
    """An id whose arguments are given later, marked so that it is extracted."""
    return by_id(english)


def about(topic: str, text: str) -> Text:
    marked = msg(text.id, **text.arguments) if isinstance(text, Text) and text.arguments else by_id(text)
    marked.topic = topic
    return marked


def plural(one: str, many: str, count: int, /, **arguments: object) -> Text:
    """As in `plural("{count} item", "{count:,} items", 3)`."""
    return msg(one if count == 1 else many, count=count, **arguments)


def joined(texts: Iterable[str]) -> str:
    """A list with commas, in each language's punctuation."""
    texts = list(texts)
    if len(texts) < 2:
        return texts[0] if texts else ""
    half = len(texts) // 2
    return msg("{first}, {others}", first=joined(texts[:half]), others=joined(texts[half:]))


def translate(text: str, language: str) -> str:
    """A plain `str` is users' text, and is returned as it is."""
    if language == "en" or not isinstance(text, Text):
        return text
    template = catalogue(language).get(text.id, text.id)
    arguments = {name: translate(value, language) for name, value in text.arguments.items()}
    return template.format_map(arguments) if arguments else template


@cache
def catalogue(language: str) -> dict[str, str]:
    """Translated templates by id. Chinese has no plural, so both English forms lead to one translation."""
    from babel.messages.pofile import read_po

    with Path(__file__).with_name(f"{language}.po").open("rb") as file:
        entries: list[Any] = [entry for entry in read_po(file) if entry.id]
    templates = {}
    for entry in entries:
        ids, translations = (entry.id, entry.string) if entry.pluralizable else ([entry.id], [entry.string])
        context = entry.context + CONTEXT_END if entry.context else ""
        templates.update({context + one: translations[0] for one in ids})
    return templates
