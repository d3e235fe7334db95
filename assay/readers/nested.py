"""Rows from JSON and YAML, wherever in a document they are nested."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from assay.domain.column_names import ITEM_COLUMNS, column_word
from assay.domain.json_values import RowError, check_row, json_documents
from assay.domain.limits import JSON_BYTES, YAML_BYTES
from assay.domain.text import quoted
from assay.encoding import text_of
from assay.readers.jsonl import jsonl_rows
from assay.readers.row_groups import Group, GroupFinder
from assay.readers.rows import Flag, Row
from assay.readers.sections import rows_within
from assay.readers.tables import Header

_USE_JSON_LINES = "Save it as JSON Lines (.jsonl), with one row on each line, which may be of any size."
_OBJECT_ON_EACH_LINE = re.compile(r"\s*+\{.*+(?<=\})\s++\{")


def json_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    text = text_of(path, shown, JSON_BYTES, _USE_JSON_LINES, expected.hints.on_notice)
    if _OBJECT_ON_EACH_LINE.match(text):
        return jsonl_rows(path, shown, expected)
    lines: dict[int, int] = {}
    return _Reader(shown, expected, lines).rows(json_documents(text, shown, lines))


def yaml_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    from assay.readers.yaml_documents import YamlDocuments

    documents = YamlDocuments(text_of(path, shown, YAML_BYTES, _USE_JSON_LINES, expected.hints.on_notice), shown)
    return map(_with_nulls_flagged, _Reader(shown, expected, documents.lines).rows(documents))


def _with_nulls_flagged(row: Row) -> Row:
    emptied = {name: _without_nulls(value) for name, value in row.values.items()}
    flags = tuple((name, Flag.NULL) for name, value in row.values.items() if emptied[name] != value)
    return row._replace(values=emptied, flags=flags)


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {name: _without_nulls(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_without_nulls(part) for part in value]
    return None if value is Flag.NULL else value


class _Reader:
    def __init__(self, shown: str, expected: Header, lines: Mapping[int, int]) -> None:
        """`lines` has the line on which a value begins, by its id(), where the parser tells it."""
        self._shown, self._hints, self._lines = shown, expected.hints, lines
        self._finder = GroupFinder(shown, expected)
        self._has_id = lru_cache(64)(self._names_an_id)

    def rows(self, documents: Iterable[object]) -> Iterator[Row]:
        for document in documents:
            place = self._place(document)
            if isinstance(document, list):
                yield from self._group(Group((), document))
            elif isinstance(document, dict):
                try:
                    groups = self._finder.groups_in(document)
                except RowError as error:
                    raise error.at(place) from None
                for group in groups:
                    yield from self._group(group)
                if not groups:
                    yield from self._entry(document, place)
            elif _without_nulls(document) is not None:
                yield Row(place, {}, fault="this is not a list of rows. Write one object for each.")

    def _group(self, group: Group) -> Iterator[Row]:
        under = f" under {quoted('.'.join(group.keys))}" if group.keys else ""
        if isinstance(group.rows, list):
            for number, entry in enumerate(group.rows, 1):
                yield from self._entry(entry, f"{self._place(entry)}, row {number}{under}", group.theme)
        else:
            for key, entry in group.rows.items():
                yield from self._entry(entry, f"{self._place(entry)}, row {quoted(key)}{under}", group.theme, key)

    def _entry(self, entry: Any, place: str, theme: str = "", key: str | None = None) -> Iterator[Row]:
        """A row, or a section's rows."""
        try:
            check_row(entry)
        except RowError as error:
            yield Row(place, {}, fault=str(error))
            return
        for number, values in enumerate(rows_within(entry, self._hints) if isinstance(entry, dict) else [entry], 1):
            own_place = place if values is entry else f"{place}, inner row {number}"
            if not isinstance(values, dict):
                fault = 'the row is not an object. Give it names, such as "question" and "answer".'
                yield Row(own_place, {}, fault=fault)
            elif key is not None and values is entry and not self._has_id(tuple(values)):
                yield Row(own_place, {"id": key} | values, theme=theme)
            else:
                yield Row(own_place, values, theme=theme)

    def _place(self, value: object) -> str:
        line = self._lines.get(id(value))
        return f"{self._shown}, line {line}" if line else self._shown

    def _names_an_id(self, columns: tuple[str, ...]) -> bool:
        words = {self._hints.meaning_of(column) or column_word(column) for column in columns}
        return not words.isdisjoint(ITEM_COLUMNS["id"].split())
