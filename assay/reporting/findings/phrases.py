"""Sentences in both languages, kept as parts so that a name is never read as anything but a name."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import Any, NamedTuple

from assay.messages import by_id, msg, translate
from assay.reporting.tables import figures

MOST_NAMES = 3
_COMMA = msg(", ")
# Chinese templates leave a space around a name, which is one too many where the value ends or begins in Chinese.
_NEEDLESS_SPACE = re.compile("(?<=[一-鿿）]) (?=[一-鿿])")

Part = dict[str, Any]
"""One of `text`, `name` (with its `kind`) and `note`, which the page translates. It may have a `link`.

A text such as " and 3 more" has the parts that it stands for as its `rest`.
"""


class Phrase(NamedTuple):
    en: list[Part]
    zh: list[Part]

    def to(self, view: str, **parameters: str) -> "Phrase":
        link = {"view": view, "parameters": parameters}
        return Phrase(*([{**part, "link": link} for part in parts] for parts in self))


def say(template: str, /, **values: Phrase | str) -> Phrase:
    """Like `msg`, for values that may be names or links."""

    def parts(language: str) -> list[Part]:
        made: list[Part] = []
        for text, key, _, _ in Formatter().parse(translate(by_id(template), language)):
            made += [{"text": text}, *(_parts(values[key], language) if key else ())]
        return _merged(made)

    return Phrase(*map(parts, Phrase._fields))


def _parts(value: Phrase | str, language: str) -> list[Part]:
    return getattr(value, language) if isinstance(value, Phrase) else [{"text": translate(value, language)}]


def sentence(text: str) -> Phrase:
    """Of a message that is already filled in."""
    return Phrase(*(_parts(text, language) for language in Phrase._fields))


def link(text: str, view: str, **parameters: str) -> Phrase:
    return sentence(text).to(view, **parameters)


def folded(summary: str, rest: Phrase) -> Phrase:
    """The page puts `rest` in the place of `summary` when that is pressed, and on paper."""
    return Phrase(*([{"text": translate(summary, one), "rest": getattr(rest, one)}] for one in Phrase._fields))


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


def joined(phrases: Sequence[Phrase], between: str = _COMMA) -> Phrase:
    def parts(language: str) -> list[Part]:
        return _merged([part for phrase in phrases for one in (between, phrase) for part in _parts(one, language)][1:])

    return Phrase(*map(parts, Phrase._fields))


def points(share: float) -> str:
    return str(figures.points(share))


def percent(share: float) -> str:
    return str(figures.share(share))


def bounds(interval: Sequence[float]) -> str:
    return str(figures.share.interval(interval))


class Models:
    """Names models, each leading to its answers. The first finding explains the dagger."""

    def __init__(self, simulated: Iterable[str] = ()) -> None:
        self._simulated = set(simulated)

    def one(self, model: str, **filters: str) -> Phrase:
        named = name(model, "model").to("answers", model=model, **filters)
        if model in self._simulated:
            return say("{model}†", model=named)
        return named

    def some(self, models: Sequence[str], most: int = MOST_NAMES, /, **filters: str) -> Phrase:
        if len(models) > most + 1:
            first = joined([self.one(model, **filters) for model in models[:most]])
            rest = joined([sentence(""), self.every(models[most:], **filters)])
            return joined([first, folded(msg(" and {more:,} more", more=len(models) - most), rest)], "")
        return self.every(models, **filters)

    def every(self, models: Sequence[str], /, **filters: str) -> Phrase:
        *others, last = (self.one(model, **filters) for model in models)
        return joined([joined(others), last], msg(" and ")) if others else last


@dataclass
class Finding:
    topic: str
    title: Phrase
    lines: list[Phrase] = field(default_factory=list)
    more: list[Phrase] = field(default_factory=list)
    """Shown on request."""
    gist: list[Phrase] | None = None
    """What a terminal has room for, if not all of `lines`."""

    def say(self, template: str, /, **values: Phrase | str) -> None:
        self.lines.append(say(template, **values))

    def say_more(self, template: str, /, **values: Phrase | str) -> None:
        self.more.append(say(template, **values))

    def add_first(self, phrases: Sequence[Phrase], shown: int) -> None:
        self.lines += phrases[:shown]
        self.more += phrases[shown:]

    def plain(self) -> dict[str, Any]:
        lines, more = ([phrase._asdict() for phrase in phrases] for phrases in (self.lines, self.more))
        return {"topic": self.topic, "title": self.title._asdict(), "lines": lines, "more": more}
