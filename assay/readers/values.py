"""A row's values as text, whichever format they came from."""

import math
import numbers
import re
from collections.abc import Mapping
from decimal import Decimal

from assay.domain.json_values import Number, RowError, json_text
from assay.domain.limits import NAME_CHARACTERS
from assay.domain.text import _EDGES, folded, has_control, quoted
from assay.readers.rows import Cell

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# What people type for "this row has none".
NOTHING = frozenset({"", "none", "null", "nan", "n/a", "na", "no", "false", "/", "—", "无", "[]", "{}"})


def is_nothing(value: object) -> bool:
    return is_blank(value) or (isinstance(value, str) and folded(value[:20]) in NOTHING)


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip(_EDGES)
    if isinstance(value, (list, tuple, dict)):
        return not value
    # NaN is how pandas says that a cell is empty.
    return value is None or (isinstance(value, float) and math.isnan(value))


def text_of(value: object, what: str) -> str:
    """One value as text that protobuf and PostgreSQL can both hold."""
    if isinstance(value, str):
        if not value.isprintable() and (found := _UNSTORABLE.search(value)):
            kind = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
            raise RowError(f"the {what} holds {kind} (U+{ord(found[0]):04X}). Remove it.")
        return value
    if isinstance(value, Number | Cell):
        return text_of(value.text, what)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Real | Decimal):
        return str(value)
    kind = "an object" if isinstance(value, Mapping) else f"a {type(value).__name__}"
    raise RowError(f"the {what} is {'null' if value is None else kind}. Write it as text.")


def name_of(value: object, what: str) -> str:
    """An id, theme or model, which ends up in subjects, tables and logs."""
    if type(value) is str and len(value) <= NAME_CHARACTERS and value.isprintable():
        return value.strip(" ")
    name = text_of(value, what).strip(_EDGES)
    if len(name) > NAME_CHARACTERS:
        raise RowError(f"the {what} {quoted(name)} is over {NAME_CHARACTERS} characters long. Shorten it.")
    if has_control(name):
        raise RowError(f"the {what} {quoted(name)} holds a line break or control character. Remove it.")
    return name


def text_or_json(value: object, what: str) -> str:
    if isinstance(value, str) or not isinstance(value, list | tuple | Mapping):
        return text_of(value, what)
    try:
        return json_text(value)
    except TypeError as error:
        raise RowError(f"the {what} cannot be written as JSON ({error}). Write it as text.") from None
