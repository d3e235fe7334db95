"""YAML's documents as the values that JSON has. No type is guessed, so `no`, `010` and `1:30` stay as written."""

import re
from collections.abc import Iterator

import yaml

from assay.domain.json_values import TOO_DEEP, Number, object_of
from assay.domain.limits import ALIAS_ALLOWANCE, ALIAS_FACTOR
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.readers.rows import Flag

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_WORDS = {"": None, "~": Flag.NULL, "null": Flag.NULL, "true": True, "false": False}
_STANDARD = "tag:yaml.org,2002:"
_UNQUOTED = "unquoted"
_TAGS = {_UNQUOTED, *(_STANDARD + name for name in ("str", "int", "float", "bool", "null", "seq", "map", "timestamp"))}
_QUOTE_IT = "Check the indentation, and put single quotes around text that holds : # \\ or begins with a symbol."
# What a value counts for beside its text, so that empty values are not free.
_NODE_SIZE = 16


class _Loader(yaml.CBaseLoader):
    """Tags each unquoted scalar, which tells null from "null"."""


_Loader.add_implicit_resolver(_UNQUOTED, re.compile(""), None)


class YamlDocuments:
    def __init__(self, text: str, shown: str) -> None:
        self._text, self._shown = text, shown
        self._room = ALIAS_ALLOWANCE + ALIAS_FACTOR * len(text)
        # Each list and object with its size, so that an alias costs no work however far it expands.
        self._built: dict[yaml.Node, tuple[object, int]] = {}
        # The line on which each list and object of the current document begins, by its id().
        self.lines: dict[int, int] = {}

    def __iter__(self) -> Iterator[object]:
        try:
            for root in yaml.compose_all(self._text, _Loader):
                self._built.clear()
                self.lines.clear()
                yield self._value(root)
        except yaml.MarkedYAMLError as error:
            cause = f"invalid YAML ({printable(str(error.problem))}). {_QUOTE_IT}"
            line = error.problem_mark.line if error.problem_mark else 0
            raise self._error(line, TOO_DEEP if "nesting depth" in cause else cause) from None
        except yaml.reader.ReaderError as error:
            line = self._text.encode().count(b"\n", 0, error.position)
            raise self._error(line, "this line holds a control character. Remove it.") from None
        except RecursionError:
            raise InputError(f"{self._shown}: {TOO_DEEP}") from None

    def _value(self, node: yaml.Node) -> object:
        if node.tag not in _TAGS:
            cause = f"the tag {quoted(node.tag)} is not read. Remove it, or put the text in quotes."
            raise self._error(node.start_mark.line, cause)
        if type(node) is yaml.ScalarNode:
            self._room -= _NODE_SIZE + len(text := node.value)
            if node.tag == _STANDARD + "str":
                return text
            return Number(text) if _NUMBER.fullmatch(text) else _WORDS.get(text, text)
        if node in self._built:
            value, size = self._built[node]
            self._room -= size
        else:
            room = self._room
            self._room -= _NODE_SIZE
            value = self._object(node) if type(node) is yaml.MappingNode else list(map(self._value, node.value))
            self._built[node] = value, room - self._room
            self.lines[id(value)] = node.start_mark.line + 1
        if self._room < 0:
            cause = f"aliases expand to over {ALIAS_FACTOR} times the file's size. Write the values out."
            raise self._error(node.start_mark.line, cause)
        return value

    def _object(self, node: yaml.Node) -> dict[str, object]:
        own: list[tuple[str, object]] = []
        merged: dict[str, object] = {}
        for key, member in node.value:
            if type(key) is not yaml.ScalarNode:
                raise self._error(key.start_mark.line, f"a name is a list or an object. {_QUOTE_IT}")
            self._room -= len(key.value)
            value = self._value(member)
            parts = value if isinstance(value, list) else [value]
            if key.value == "<<" and all(isinstance(part, dict) for part in parts):
                merged = {name: shared for part in reversed(parts) for name, shared in part.items()} | merged
            else:
                own.append((key.value, value))
        return merged | object_of(own)

    def _error(self, line_from_0: int, message: str) -> InputError:
        return InputError(f"{self._shown}, line {line_from_0 + 1}: {message}")
