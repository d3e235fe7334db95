"""YAML, from the parser's events. Nothing is constructed or resolved, so `no`, `010` and `1:30` stay as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

import yaml

from assay.domain.json_values import Number, RowError
from assay.domain.limits import ALIAS_ALLOWANCE, ALIAS_FACTOR, ANCHOR_SIZE, ANCHORS_SIZE, MB, NESTING, ROW_CHARACTERS
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.readers.cursors import TOO_DEEP, TOO_LONG, Kind
from assay.readers.rows import Flag

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_WORDS = {"": None, "~": Flag.NULL, "null": Flag.NULL, "true": True, "false": False}
_STANDARD = "tag:yaml.org,2002:"
_TAGS = {None, "!", *(_STANDARD + name for name in ("str", "int", "float", "bool", "null", "seq", "map", "timestamp"))}
_KINDS = {yaml.SequenceStartEvent: Kind.LIST, yaml.MappingStartEvent: Kind.OBJECT}
_ENDS = (yaml.SequenceEndEvent, yaml.MappingEndEvent)
_QUOTE_IT = "Check the indentation, and put single quotes around text that holds : # \\ or begins with a symbol."
# What an event counts for beside its text, so that empty values are not free.
_EVENT_SIZE = 16


@dataclass
class _Anchor:
    name: str
    depth: int
    events: list[Any] = field(default_factory=list)
    size: int = 0


class YamlCursor:
    def __init__(self, file: TextIO, shown: str) -> None:
        self._shown, self._line = shown, 1
        self._size = self._written = 0
        self._fault = ""
        self._events = self._expanded(file)
        self._event = next(self._events)

    def documents(self) -> Iterator[None]:
        self._take()
        while type(self._event) is yaml.DocumentStartEvent:
            self._take()
            yield
            self._take()

    def kind(self) -> Kind:
        return _KINDS.get(type(self._event), Kind.SCALAR)

    def line(self) -> int:
        return self._line

    def elements(self) -> Iterator[None]:
        self._take()
        while type(self._event) not in _ENDS:
            yield
        self._take()

    def members(self) -> Iterator[str]:
        for _ in self.elements():
            if type(self._event) is not yaml.ScalarEvent:
                raise self._error(f"a name is a list or an object. {_QUOTE_IT}")
            yield self._take().value

    def value(self) -> object:
        self._fault = ""
        value = self._built(self._size + ROW_CHARACTERS)
        if self._fault:
            raise RowError(self._fault)
        return value

    def _built(self, most: int) -> object:
        if self._size > most:
            raise self._error(TOO_LONG)
        if type(self._event) is yaml.ScalarEvent:
            event = self._take()
            if event.style or event.tag in ("!", _STANDARD + "str"):
                return event.value
            return Number(event.value) if _NUMBER.fullmatch(event.value) else _WORDS.get(event.value, event.value)
        if type(self._event) is yaml.SequenceStartEvent:
            return [self._built(most) for _ in self.elements()]
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        for key in self.members():
            value = self._built(most)
            parts = value if key == "<<" and isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(part, dict) for part in parts):
                merged = {name: shared for part in reversed(parts) for name, shared in part.items()} | merged
            elif own.setdefault(key, value) != value:
                self._fault = f"{quoted(key)} is given twice, with different values. Keep one."
        return merged | own

    def _take(self) -> Any:
        event, self._event = self._event, next(self._events)
        return event

    def _expanded(self, file: TextIO) -> Iterator[Any]:
        """The events, with each alias replaced by those of its anchor."""
        anchors: dict[str, _Anchor] = {}
        growing: list[_Anchor] = []
        depth = kept = 0
        for written in self._parsed(file):
            self._line = written.start_mark.line + 1
            self._written += _EVENT_SIZE + len(getattr(written, "value", ""))
            events = [written]
            if type(written) is yaml.AliasEvent:
                events = self._replayed(str(written.anchor), anchors)
            elif type(written) is yaml.DocumentStartEvent:
                anchors, kept = {}, 0
            elif name := getattr(written, "anchor", None):
                anchors.pop(name, None)
                growing.append(_Anchor(name, depth))
            if getattr(written, "tag", None) not in _TAGS:
                raise self._error(f"the tag {quoted(written.tag)} is not read. Remove it, or put the text in quotes.")
            for event in events:
                self._size += (size := _EVENT_SIZE + len(getattr(event, "value", "")))
                depth += (type(event) in _KINDS) - (type(event) in _ENDS)
                if depth > NESTING:
                    raise self._error(TOO_DEEP)
                for anchor in growing:
                    anchor.size += size
                    if anchor.size <= ANCHOR_SIZE:
                        anchor.events.append(event)
                        kept += size
                while growing and growing[-1].depth == depth:
                    anchors[growing[-1].name] = growing[-1]
                    growing.pop()
                if kept > ANCHORS_SIZE:
                    raise self._error(f"the anchors hold over {ANCHORS_SIZE // MB} MB. Write the values out.")
                yield event

    def _replayed(self, name: str, anchors: dict[str, _Anchor]) -> list[Any]:
        if not (anchor := anchors.get(name)):
            raise self._error(f"the alias {quoted('*' + name)} has no finished anchor above it. Put text in quotes.")
        if anchor.size > ANCHOR_SIZE or self._size + anchor.size > ALIAS_ALLOWANCE + ALIAS_FACTOR * self._written:
            raise self._error(
                f"aliases expand to over {ANCHOR_SIZE // MB} MB each or {ALIAS_FACTOR} times the file's size. "
                "Write the values out."
            )
        return anchor.events

    def _parsed(self, file: TextIO) -> Iterator[Any]:
        try:
            yield from yaml.parse(file, _LOADER)
        except yaml.MarkedYAMLError as error:
            self._line = error.problem_mark.line + 1 if error.problem_mark else self._line
            if "nesting depth" in str(error.problem):
                raise self._error(TOO_DEEP) from None
            raise self._error(f"invalid YAML ({printable(str(error.problem))}). {_QUOTE_IT}") from None
        except yaml.YAMLError:
            raise self._error("a control character lies here or further on. Remove it.") from None

    def _error(self, message: str) -> InputError:
        return InputError(f"{self._shown}, line {self._line}: {message}")
