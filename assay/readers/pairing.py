"""Replies in one file and their items in another, as benchmarks' authors publish them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.readers.columns import Layout, doubtful_points, layout_of
from assay.readers.hints import Hints
from assay.readers.rows import Row
from assay.readers.sources import Origin
from assay.readers.values import is_blank, text_or_json

_Index = dict[tuple[str, str], list[Row]]
"""Rows of items, by the name and the text of the column that holds their id, and of that with their question."""


def paired(origins: list[Origin], hints: Hints) -> list[Origin]:
    """The files of replies, each row with its item's columns. Where a file names no model, its own name is taken."""
    of_items = [origin for origin in origins if len(origins) > 1 and _has_only_items(origin, hints)]
    if len(of_items) in (0, len(origins)):
        return origins
    index: _Index = {}
    columns: dict[str, dict[str, None]] = {"id": {}, "question": {}}
    for origin in of_items:
        for row in origin.rows():
            try:
                layout = _layout(row, hints, replies=False)
                fields, values = layout.fields, dict(row.values)
                if marks := doubtful_points(layout, hints):  # Beside no reply, they are what the item is worth.
                    values["points"] = values.pop(marks)
                for field in columns.keys() & fields.keys():
                    columns[field][fields[field]] = None
                    themed = row._replace(values=values, theme=row.theme or origin.default_theme)
                    index.setdefault(_key(row, fields[field]), []).append(themed)
            except RowError as error:
                raise error.at(row.place) from None
    rows = partial(_rows, index=index, columns=[*columns["id"], *columns["question"]], hints=hints)
    return [replace(origin, rows=partial(rows, origin)) for origin in origins if origin not in of_items]


def _layout(row: Row, hints: Hints, *, replies: bool) -> Layout:
    if row.fault:
        raise RowError(row.fault)
    return layout_of(tuple(row.values), replies, tuple(hints.columns.items()), None)


def _has_only_items(origin: Origin, hints: Hints) -> bool:
    with suppress(RowError):
        for row in origin.rows():
            fields = _layout(row, hints, replies=True).fields
            return "question" in fields and fields.keys().isdisjoint(("reply", "model", "tool_calls"))
    return False


def _key(row: Row, column: str) -> tuple[str, str]:
    return column, "" if is_blank(value := row.values.get(column)) else text_or_json(value, column).strip()


def _rows(origin: Origin, index: _Index, columns: list[str], hints: Hints) -> Iterator[Row]:
    strays = []
    for row in origin.rows():
        try:
            model = {} if "model" in _layout(row, hints, replies=True).fields else {"model": origin.default_theme}
            key = next((key for column in columns if (key := _key(row, column))[1]), None)
            if key is None:
                raise RowError(f"nothing says which item it answers. Add a column {quoted(columns[0])}.")
            if len(items := index.get(key, [])) > 1:
                raise RowError(f"its {key[0]} is that of both {items[0].place} and {items[1].place}. Keep one.")
        except RowError as error:
            raise error.at(row.place) from None
        if items:
            own = {
                name: value for name, value in row.values.items() if name not in items[0].values or not is_blank(value)
            }
            yield items[0]._replace(
                place=row.place, values={**model, **items[0].values, **own}, call_error=row.call_error
            )
        else:
            strays.append(f"{row.place}: no item has the {key[0]} {quoted(key[1])}.")
    if strays:
        hints.on_notice(f"{strays[0]} Such replies are left out: {len(strays):,} in this file.")
