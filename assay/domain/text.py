"""Users' text, as it is compared and as messages quote it."""

import re
import unicodedata
from functools import lru_cache

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-+]?(\d+(,\d{3})*(\.\d*)?|\.\d+)(e[-+]?\d+)?%?")
_FILLER = re.compile(r"[\s_\-\u200b-\u200d\u2060\ufeff]+")
_EDGES = " \t\n\r\f\v\xa0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\u2060\ufeff"
_SCALE = (
    "veryeasy verylow 极易",
    "easy simple low basic beginner 易 容易 简单 低 基础 初级",
    "较易 偏易",
    "medium moderate middle intermediate 中 中等 适中 一般 中级",
    "较难 偏难",
    "hard difficult high advanced 难 困难 高 高级",
    "veryhard veryhigh expert 极难",
)
_LEVELS = {word: level for level, words in enumerate(_SCALE) for word in words.split()}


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


def natural_order(value: str) -> tuple[bool, float, int, list[str]]:
    """A sort key: numbers by size, "easy" to "hard", other texts with "level 2" before "level 10", the empty text."""
    key = theme_key(value)
    number = float(key.replace(",", "").rstrip("%")) if _NUMBER.fullmatch(key) else float("inf")
    parts = [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", key)]
    return not key, number, _LEVELS.get(folded(key), len(_SCALE)), parts


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or unicodedata.category(c) == "Zs" else c.encode("unicode_escape").decode() for c in text
    )


def quoted(text: str) -> str:
    """A user's text, short and harmless enough for an error message."""
    return f'"{printable(text[:60])}{"…" if len(text) > 60 else ""}"'


def has_control(name: str) -> bool:
    """Whether it could break its line, or turn the text after it around."""
    return not name.isprintable() and bool(_CONTROL.search(name))
