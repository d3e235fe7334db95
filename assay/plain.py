"""Assay's protobuf messages as JSON-ready dicts.

Protobuf's own JSON mapping leaves unset fields out and writes 64-bit integers and NaN as strings. Scripts
want every key in every row, numbers as numbers, and null for what is unknown.
"""

import base64
import math
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from assay.domain.text import natural_order

Converter = Callable[[Any], Any]

_EPOCH = datetime(1970, 1, 1)


def to_plain(message: Message) -> dict[str, Any]:
    """Give every field under its proto name, with None where it is unset or not a finite number."""
    return _message_converter(message.DESCRIPTOR)(message)


@cache
def _message_converter(descriptor: Descriptor) -> Callable[[Message], dict[str, Any]]:
    # `translatable` only repeats the text beside it.
    fields = [field for field in descriptor.fields if field.name != "translatable"]
    # ListFields gives just the set fields in one call, so the rest cost no more than copying this.
    unset = {field.name: _unset_value(field) for field in fields}
    containers = [(field.name, dict if _is_map(field) else list) for field in fields if field.is_repeated]
    readers = {field: (field.name, _field_converter(field)) for field in fields}

    def convert(message: Message) -> dict[str, Any]:
        plain = unset.copy()
        for name, empty in containers:
            plain[name] = empty()
        for field, value in message.ListFields():
            if reader := readers.get(field):
                name, converter = reader
                plain[name] = value if converter is None else converter(value)
        return plain

    return convert


def _is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def _unset_value(field: FieldDescriptor) -> Any:
    if field.is_repeated or field.has_presence:
        return None
    converter = _value_converter(field)
    return field.default_value if converter is None else converter(field.default_value)


def _field_converter(field: FieldDescriptor) -> Converter | None:
    """None stands for a value that is plain already, and saves a call."""
    if field.message_type is not None and _is_map(field):
        entry = _value_converter(field.message_type.fields_by_name["value"])
        if entry is None:
            return lambda values: {key: values[key] for key in sorted(values)}
        return lambda values: {key: entry(values[key]) for key in sorted(values)}
    element = _value_converter(field)
    if not field.is_repeated:
        return element
    return list if element is None else lambda values: [element(value) for value in values]


def _value_converter(field: FieldDescriptor) -> Converter | None:
    if field.message_type is not None:
        well_known: dict[str, Converter] = {
            "google.protobuf.Timestamp": _timestamp,
            "google.protobuf.Value": _value,
            "assay.v1.ColumnScores": _by_value,
        }
        return well_known.get(field.message_type.full_name, to_plain)
    if field.type in (FieldDescriptor.TYPE_DOUBLE, FieldDescriptor.TYPE_FLOAT):
        return _finite
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda data: base64.b64encode(data).decode()
    return None


def _by_value(scores: Any) -> dict[str, Any]:
    return {value: to_plain(scores.by_value[value]) for value in sorted(scores.by_value, key=natural_order)}


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


@lru_cache(maxsize=1024)
def _whole_seconds(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat()


def _timestamp(time: Any) -> str:
    # The same text as Timestamp.ToJsonString, without building a datetime for each row.
    fraction = f".{time.nanos:09d}".removesuffix("000").removesuffix("000").removesuffix(".000")
    return f"{_whole_seconds(time.seconds)}{fraction}Z"


def _value(value: Any) -> Any:
    match value.WhichOneof("kind"):
        case None | "null_value":
            return None
        case "number_value":
            return _finite(value.number_value)
        case "struct_value":
            return {key: _value(held) for key, held in sorted(value.struct_value.fields.items())}
        case "list_value":
            return [_value(held) for held in value.list_value.values]
        case kind:
            return getattr(value, kind)
