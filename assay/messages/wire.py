"""Carries a text's id and arguments beside its English, as `assay.v1.Translatable`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import orjson
from google.protobuf.message import Message

from assay.messages import Text, about, by_id, catalogue, msg
from assay.v1.domain_pb2 import Progress, Translatable

_TEXT_FIELDS = ("notes", "notices", "problems", "reason")
_OPTIONS = orjson.OPT_PASSTHROUGH_SUBCLASS | orjson.OPT_SERIALIZE_NUMPY


def encoded(*texts: str) -> list[Translatable]:
    """Only of those that have arguments or a topic. The others are their own id."""
    return [
        Translatable(
            id=text.id, topic=text.topic, arguments_json=orjson.dumps(text.arguments, _nested, _OPTIONS).decode()
        )
        for text in texts
        if isinstance(text, Text) and (text.arguments or text.topic)
    ]


def _nested(value: object) -> object:
    return [value.id, value.arguments] if isinstance(value, Text) else str(value)


def decoded(translatables: Iterable[Translatable]) -> dict[str, Text]:
    """By their English. One that another version wrote, and that the catalogue cannot render, is left out."""
    texts: dict[str, Text] = {}
    for one in translatables:
        with suppress(LookupError, ValueError, TypeError, AttributeError, RecursionError):
            text = _text(one.id, orjson.loads(one.arguments_json))
            texts[text] = about(one.topic, text) if one.topic else text
    return texts


def restored(english: str, translatables: Iterable[Translatable]) -> Text:
    return decoded(translatables).get(english) or by_id(english)


def _text(template: str, arguments: dict[str, Any]) -> Text:
    if not arguments:
        return by_id(template)
    # An archive can hold any id, and only ours are safe to use as a template.
    if template not in catalogue("zh"):
        raise LookupError(template)
    return msg(template, **{name: _text(*one) if isinstance(one, list) else one for name, one in arguments.items()})


def notes_about(topic: str, owner: Any) -> list[str]:
    known = decoded(owner.translatable)
    return [text for text in owner.notes if text in known and known[text].topic == topic]


def add_notes(owner: Any, *texts: str) -> None:
    owner.notes.extend(texts)
    owner.translatable.extend(encoded(*texts))


def add_notices(owner: Any, *texts: str) -> None:
    owner.notices.extend(texts)
    owner.translatable.extend(encoded(*texts))


def add_problems(owner: Progress, *texts: str) -> None:
    owner.problems.extend(texts)
    owner.translatable.extend(encoded(*texts))


def texts_in(*responses: Message) -> list[Text]:
    """The notes, notices, problems and reasons anywhere in the responses."""
    fields = [field for response in responses for field in _fields(response)]
    known = decoded(one for name, value in fields if name == "translatable" for one in value)
    shown = (value for name, value in fields if name in _TEXT_FIELDS)
    texts = {text for value in shown for text in ([value] if isinstance(value, str) else value)}
    return [known.get(text) or by_id(text) for text in sorted(texts) if text]


def _fields(message: Message) -> Iterator[tuple[str, Any]]:
    """Maps are passed over: they hold figures by theme, whose reasons the notes repeat."""
    for field, value in message.ListFields():
        if field.name == "translatable" or field.name in _TEXT_FIELDS:
            yield field.name, value
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for part in value if field.is_repeated else [value]:
                yield from _fields(part)
