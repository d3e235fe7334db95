"""A table as plain text, before it has a format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Plain = dict[str, Any]
Translate = Callable[[str, str], str]
"""Picks the English text or the Chinese one."""


@dataclass
class Table:
    """The first column names the row, and the others hold figures."""

    title: str
    heads: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)


def translator(language: str) -> Translate:
    return lambda english, chinese: chinese if language == "zh" else english
