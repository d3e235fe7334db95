"""Sentences in both languages, kept as parts so that a name is never read as anything but a name."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import Any, NamedTuple

MOST_NAMES = 3
# Chinese templates leave a space around a name, which is one too many where the value ends or begins in Chinese.
_NEEDLESS_SPACE = re.compile("(?<=[一-鿿）]) (?=[一-鿿])")

Part = dict[str, Any]
"""One of `text`, `name` (with its `kind`) and `note`, which the page translates. It may have a `link`."""


class Phrase(NamedTuple):
    en: list[Part]
    zh: list[Part]

    def to(self, view: str, **parameters: str) -> "Phrase":
        link = {"view": view, "parameters": parameters}
        return Phrase(*([{**part, "link": link} for part in parts] for parts in self))


def say(english: str, chinese: str, **values: Phrase | str) -> Phrase:
    def parts(template: str, language: int) -> list[Part]:
        made: list[Part] = []
        for text, key, _, _ in Formatter().parse(template):
            value = values[key] if key else ""
            made += [{"text": text}, *([{"text": value}] if isinstance(value, str) else value[language])]
        return _merged(made)

    return Phrase(parts(english, 0), parts(chinese, 1))


def _merged(parts: Iterable[Part]) -> list[Part]:
    merged: list[Part] = []
    for part in parts:
        if merged and merged[-1].keys() == part.keys() == {"text"}:
            merged[-1] = {"text": _NEEDLESS_SPACE.sub("", merged[-1]["text"] + part["text"])}
        elif part != {"text": ""}:
            merged.append(part)
    return merged


def name(text: str, kind: str) -> Phrase:
    return Phrase([{"name": text, "kind": kind}], [{"name": text, "kind": kind}])


def note(text: str) -> Phrase:
    return Phrase([{"note": text}], [{"note": text}])


def joined(phrases: Sequence[Phrase], english: str = ", ", chinese: str = "、") -> Phrase:
    def parts(language: int, between: str) -> list[Part]:
        return _merged([part for phrase in phrases for part in ({"text": between}, *phrase[language])][1:])

    return Phrase(parts(0, english), parts(1, chinese))


def counted(number: int, english: str, chinese: str) -> Phrase:
    return say(f"{number:,} {english}{'s' * (number != 1)}", f"{number:,} {chinese}")


def points(share: float) -> str:
    return f"{100 * share:z.1f}"


def percent(share: float) -> str:
    return f"{points(share)}%"


def bounds(interval: Sequence[float]) -> str:
    return f"[{points(interval[0])}, {points(interval[1])}]"


class Models:
    """Names models, each leading to its answers. The first finding explains the dagger."""

    def __init__(self, simulated: Iterable[str] = ()) -> None:
        self._simulated = set(simulated)

    def one(self, model: str, **filters: str) -> Phrase:
        named = name(model, "model").to("answers", model=model, **filters)
        if model in self._simulated:
            return say("{model}†", "{model}†", model=named)
        return named

    def some(self, models: Sequence[str], **filters: str) -> Phrase:
        if len(models) > MOST_NAMES + 1:
            first = joined([self.one(model, **filters) for model in models[:MOST_NAMES]])
            more, total = f"{len(models) - MOST_NAMES:,}", f"{len(models):,}"
            return say("{first} and {more} more", "{first} 等 {total} 个模型", first=first, more=more, total=total)
        *others, last = (self.one(model, **filters) for model in models)
        return joined([joined(others), last], " and ", " 和 ") if others else last


@dataclass
class Finding:
    topic: str
    title: Phrase
    lines: list[Phrase] = field(default_factory=list)
    more: list[Phrase] = field(default_factory=list)
    """Shown on request."""

    def add(self, english: str, chinese: str, **values: Phrase | str) -> None:
        self.lines.append(say(english, chinese, **values))

    def add_more(self, english: str, chinese: str, **values: Phrase | str) -> None:
        self.more.append(say(english, chinese, **values))

    def add_first(self, phrases: Sequence[Phrase], shown: int) -> None:
        self.lines += phrases[:shown]
        self.more += phrases[shown:]

    def plain(self) -> dict[str, Any]:
        lines, more = ([phrase._asdict() for phrase in phrases] for phrases in (self.lines, self.more))
        return {"topic": self.topic, "title": self.title._asdict(), "lines": lines, "more": more}
