"""A row's values as text, whichever format they came from."""

import math
import numbers
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

import orjson

from assay.items.limits import NAME_CHARACTERS
from assay.items.rows import Cell, Number, RowError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_FILLER = re.compile(r"[\s_\-\u200b-\u200d\u2060\ufeff]+")
_EDGES = " \t\n\r\f\v\xa0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\u2060\ufeff"


def trimmed(text: str) -> str:
    """Without the spaces, visible or not, that copying and pasting leaves at either end."""
    return text.strip(_EDGES)


def folded(word: str) -> str:
    """The form in which a name is looked up: no case, width, spaces, hyphens or underscores."""
    return _FILLER.sub("", unicodedata.normalize("NFKC", word)).casefold()


@lru_cache(maxsize=1024)
def theme_key(theme: str) -> str:
    """Equal for themes that differ only in case, width or outer spaces."""
    return trimmed(unicodedata.normalize("NFKC", theme)).casefold()


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or unicodedata.category(c) == "Zs" else c.encode("unicode_escape").decode() for c in text
    )


def quoted(text: str) -> str:
    """A user's text, short and harmless enough for an error message."""
    return f'"{printable(text[:60])}{"…" if len(text) > 60 else ""}"'


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip(_EDGES)
    if isinstance(value, list | tuple | dict):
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


def has_control(name: str) -> bool:
    """Whether it could break its line, or turn the text after it around."""
    return not name.isprintable() and bool(_CONTROL.search(name))


def name_of(value: object, what: str) -> str:
    """An id, theme or model, which ends up in subjects, tables and logs."""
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
        return orjson.dumps(value, default=_plain, option=orjson.OPT_PASSTHROUGH_DATACLASS).decode()
    except TypeError as error:
        raise RowError(f"the {what} cannot be written as JSON ({error}). Write it as text.") from None


def _plain(value: object) -> object:
    if isinstance(value, Number):
        return orjson.Fragment(value.text)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError
