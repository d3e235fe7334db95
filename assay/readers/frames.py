"""Rows from a pandas DataFrame or a Hugging Face Dataset. Neither library is imported here."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from assay.domain.json_values import TOO_DEEP, Number, RowError
from assay.domain.limits import NESTING, TITLE_LINES
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.readers.rows import Row
from assay.readers.tables import Header, column_names, is_headerless
from assay.readers.values import is_blank

_BATCH_ROWS = 256


def _is(value: object, module: str, *classes: str) -> bool:
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in classes)


def frame_kind(source: object) -> str:
    """As a message names it. Empty for any other source."""
    if _is(source, "datasets", "DatasetDict", "IterableDatasetDict"):
        splits = [quoted(str(split)) for split in source]  # type: ignore[attr-defined]
        raise InputError(
            f"A DatasetDict holds splits, here {', '.join(splits) or 'none'}. "
            f"Give one of them, as in data[{splits[-1] if splits else 'SPLIT'}]."
        )
    if _is(source, "datasets", "Dataset", "IterableDataset"):
        return "Dataset"
    return "DataFrame" if _is(source, "pandas", "DataFrame") else ""


def frame_rows(frame: Any, shown: str, header: Header) -> list[Row]:
    """A row's place is its index, by which the user can look it up."""
    try:
        return list(_pandas_rows(frame, shown, header) if frame_kind(frame) == "DataFrame" else _hf_rows(frame, shown))
    except RowError as error:
        raise error.at(shown) from None


def _pandas_rows(frame: Any, shown: str, header: Header) -> Iterator[Row]:
    if frame.columns.nlevels > 1:
        raise RowError("the columns have several levels of names. Give each column one name.")
    named = [(str(name).strip(), column) for name, column in frame.items()]
    index = frame.index
    for level, name in reversed(list(enumerate(index.names))):
        values = index.get_level_values(level).to_series()
        # Unnamed numbers are left over from filtering or joining. Unnamed labels are read as `to_csv` writes them.
        if name is None and index.nlevels == 1 and values.dtype.kind not in "iu":
            named.insert(0, ("", values))
        elif name is not None and name not in frame.columns:
            named.insert(0, (str(name), values))
    names = column_names([name for name, _ in named], shown)
    rows = list(zip(*(_whole_numbers(_cells(column)) for _, column in named), strict=True))
    top = [["" if cell is None else str(cell) for cell in row] for row in rows[: TITLE_LINES + 1]]
    if names == list(map(str, range(len(names)))) and len(names) <= 28 and is_headerless(top, header):
        names = ["question", *ascii_uppercase[: len(names) - 2], "answer"]
    # Without a list in any cell it may have come from a spreadsheet, where options and blanks share a cell as text.
    tabular = not any(isinstance(cell, list | dict) for row in rows for cell in row)
    for label, row in zip(index, rows, strict=False):
        if not all(map(is_blank, row)):
            yield Row(f"{shown}, index {printable(str(label))}", dict(zip(names, row, strict=True)), tabular)


def _cells(column: Any) -> list[object]:
    # As a Python float, a float32 of 0.1 would read 0.10000000149011612.
    values = column.to_numpy() if column.dtype.kind == "f" else column
    return [None if blank else _plain(value, 1) for value, blank in zip(values, column.isna(), strict=True)]


def _plain(value: Any, depth: int) -> object:
    """What JSON would hold. Pictures stay as they are."""
    if type(value) in (str, int, bool):
        return value
    if depth > NESTING:
        raise RowError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {str(key): _plain(member, depth + 1) for key, member in value.items()}
    if isinstance(value, list | tuple) or (_is(value, "numpy", "ndarray") and value.ndim):
        return [_plain(member, depth + 1) for member in value]
    if sys.modules["pandas"].isna(value) is True:
        return None
    if isinstance(value, float) or _is(value, "numpy", "floating"):
        return Number(str(value))
    if hasattr(value, "isoformat") or _is(value, "numpy", "datetime64") or _is(value, "pandas", "Interval", "Period"):
        return str(value).removesuffix(" 00:00:00")
    return value.item() if _is(value, "numpy", "generic", "ndarray") else value


def _whole_numbers(cells: Sequence[object]) -> Sequence[object]:
    """One blank turns a column of integers into floats, and they stay so after its row is dropped."""
    if all(cell is None or (isinstance(cell, Number) and cell.text.endswith(".0")) for cell in cells):
        return [int(cell.text[:-2]) if isinstance(cell, Number) else None for cell in cells]
    return cells


def _hf_rows(dataset: Any, shown: str) -> Iterator[Row]:
    from assay.readers.parquet import arrow_rows

    if _is(dataset, "datasets", "IterableDataset"):
        dataset = sys.modules["datasets"].Dataset.from_list(list(dataset), features=dataset.features)
    if dataset.format["type"] == "custom":
        raise RowError("it has a transform, which changes rows only as they are fetched. Apply it with `map` instead.")
    batches = dataset.with_format("arrow").iter(_BATCH_ROWS)
    rows = list(arrow_rows(dataset.features.arrow_schema, batches, lambda number: f"{shown}, index {number - 1}"))
    columns = {name: _whole_numbers([row.values[name] for row in rows]) for name in dataset.column_names}
    for at, row in enumerate(rows):
        pictures = tuple((name, _with_paths(held)) for name, held in row.pictures)
        yield row._replace(values={name: cells[at] for name, cells in columns.items()}, pictures=pictures)


def _with_paths(held: object) -> object:
    """An Image feature that was made from files holds only their paths, which may be anywhere on this machine."""
    if isinstance(held, list):
        return list(map(_with_paths, held))
    return Path(held["path"]) if isinstance(held, dict) and held.get("path") and not held.get("bytes") else held
