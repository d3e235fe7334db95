"""Rows from JSON and YAML, wherever in a document they are nested."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import TextIO

from assay.domain.json_values import RowError
from assay.domain.limits import NESTING, ROW_CHARACTERS
from assay.domain.text import quoted, trimmed
from assay.errors import InputError
from assay.readers.columns import column_word
from assay.readers.cursors import TOO_DEEP, Cursor, Kind
from assay.readers.encoding import encoding_of
from assay.readers.json_cursor import JsonCursor
from assay.readers.jsonl import jsonl_rows
from assay.readers.names import ITEM_COLUMNS
from assay.readers.rows import Flag, Row
from assay.readers.sections import rows_within
from assay.readers.survey import Keys, Survey
from assay.readers.tables import Header


def json_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    encoding = encoding_of(path, shown)
    with path.open(encoding=encoding) as file:
        lines = filter(None, map(trimmed, iter(lambda: file.readline(ROW_CHARACTERS // 4), "")))
        first = next(lines, "")
        by_line = first.startswith("{") and first.endswith("}") and next(lines, "").startswith("{")
    return jsonl_rows(path, shown) if by_line else _rows(JsonCursor, path, encoding, shown, expected)


def yaml_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    from assay.readers.yaml_cursor import YamlCursor

    return _rows(YamlCursor, path, encoding_of(path, shown), shown, expected)


def _rows(
    opened: Callable[[TextIO, str], Cursor], path: Path, encoding: str, shown: str, expected: Header
) -> Iterator[Row]:
    """What an object holds is known only at its end, so a scout goes through it first."""
    with path.open(encoding=encoding) as file, path.open(encoding=encoding) as again:
        cursor, scout = opened(file, shown), opened(again, shown)
        ahead, passed = scout.documents(), 0
        reader = _Reader(cursor, shown, expected)
        for _ in cursor.documents():
            if cursor.kind() is not Kind.OBJECT:
                passed += 1
                yield from reader.group("") if cursor.kind() is Kind.LIST else reader.stray()
                continue
            for _ in islice(ahead, passed):
                reader.skip(scout)
            next(ahead)
            passed = 0
            if (themes := Survey(scout, shown, expected).chosen()) is None:
                yield from reader.rows("")
            else:
                yield from reader.groups((), themes, {keys[:n] for keys in themes for n in range(len(keys) + 1)})


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {name: _without_nulls(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_without_nulls(part) for part in value]
    return None if value is Flag.NULL else value


class _Reader:
    def __init__(self, cursor: Cursor, shown: str, expected: Header) -> None:
        self._cursor, self._shown, self._hints = cursor, shown, expected.hints
        self._numbers = count(1)
        self._has_id = lru_cache(64)(self._names_an_id)

    def groups(self, keys: Keys, themes: dict[Keys, str], on_the_way: set[Keys]) -> Iterator[Row]:
        if keys in themes:
            yield from self.group(themes[keys])
        elif keys in on_the_way and self._cursor.kind() is Kind.OBJECT:
            for key in self._cursor.members():
                yield from self.groups((*keys, key), themes, on_the_way)
        else:
            self.skip(self._cursor)

    def group(self, theme: str) -> Iterator[Row]:
        if self._cursor.kind() is Kind.LIST:
            for _ in self._cursor.elements():
                yield from self.rows(theme)
        elif self._cursor.kind() is Kind.OBJECT:
            for key in self._cursor.members():
                yield from self.rows(theme, key)
        else:
            yield from self.stray()

    def rows(self, theme: str, key: str | None = None) -> Iterator[Row]:
        line = self._cursor.line()
        try:
            entry = self._cursor.value()
        except RowError as error:
            yield Row(self._place(line), {}, fault=str(error))
            return
        for values in rows_within(entry, self._hints) if isinstance(entry, dict) else [entry]:
            yield self._row(self._place(line), values, theme, key if values is entry else None)

    def _place(self, line: int) -> str:
        # A whole file may be on one line.
        return f"{self._shown}, line {line}, row {next(self._numbers)}"

    def _row(self, place: str, values: object, theme: str, key: str | None) -> Row:
        if not isinstance(values, dict):
            what = "the row" if key is None else f"the row {quoted(key)}"
            return Row(place, {}, fault=f'{what} is not an object. Give it names, such as "question" and "answer".')
        if key is not None and not self._has_id(tuple(values)):
            values = {"id": key} | values
        if isinstance(self._cursor, JsonCursor):
            return Row(place, values, False, theme)
        emptied = {name: _without_nulls(value) for name, value in values.items()}
        flags = tuple((name, Flag.NULL) for name in values if emptied[name] != values[name])
        return Row(place, emptied, False, theme, flags=flags)

    def stray(self) -> Iterator[Row]:
        """An empty document is no row, and any other scalar is a bad one."""
        line = self._cursor.line()
        if _without_nulls(self._cursor.value()) is not None:
            yield Row(f"{self._shown}, line {line}", {}, fault="this is not a list of rows. Write one object for each.")

    def skip(self, cursor: Cursor, depth: int = 0) -> None:
        if depth > NESTING:
            raise InputError(f"{self._shown}, line {cursor.line()}: {TOO_DEEP}")
        if cursor.kind() is Kind.OBJECT:
            for _ in cursor.members():
                self.skip(cursor, depth + 1)
            return
        for _ in cursor.elements() if cursor.kind() is Kind.LIST else [None]:
            with suppress(RowError):
                cursor.value()

    def _names_an_id(self, columns: Keys) -> bool:
        words = {self._hints.meaning_of(column) or column_word(column) for column in columns}
        return not words.isdisjoint(ITEM_COLUMNS["id"].split())
