"""Rows from Parquet, a batch at a time."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from assay.domain.json_values import TOO_DEEP, Number, RowError
from assay.domain.limits import COLUMNS, MB, NESTING, PARQUET_ALLOWANCE, PARQUET_FACTOR, ROW_CHARACTERS
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.readers.rows import Row
from assay.readers.tables import Header

Convert = Callable[[Any], object]

_BATCH_ROWS = 1024
_BATCH_BYTES = 128 * MB


class _BinaryError(Exception):
    """The cell holds a picture, or other bytes that are not text."""


def parquet_rows(path: Path, shown: str, _: Header) -> Iterator[Row]:
    with path.open("rb") as source:
        try:
            yield from _rows(pq.ParquetFile(source, buffer_size=MB, pre_buffer=False), shown)
        except RowError as error:
            raise error.at(shown) from None
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = printable(str(error)[:120])
            raise InputError(f"{shown}: cannot read it as Parquet ({cause}). Save or download it again.") from None


def _rows(file: Any, shown: str) -> Iterator[Row]:
    sizes = [_batch_rows(file.metadata.row_group(group)) for group in range(file.num_row_groups)]
    groups = (file.iter_batches(size, row_groups=[group], use_threads=False) for group, size in enumerate(sizes))
    return arrow_rows(file.schema_arrow, chain.from_iterable(groups), lambda number: f"{shown}, row {number}")


def arrow_rows(schema: Any, batches: Iterable[Any], place: Callable[[int], str]) -> Iterator[Row]:
    """`place` names a row by its number, from 1."""
    names = schema.names
    if len(names) > COLUMNS:
        raise RowError(f"the file has over {COLUMNS} columns. Remove those that are not needed.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise RowError(f"two columns are named {quoted(twice[0])}. Rename one.")
    features = _features(schema)
    converters = {field.name: _converter(field.type, features.get(field.name), 1) for field in schema}
    converted = [(name, convert) for name, convert in converters.items() if convert]
    number = 0
    for batch in batches:
        columns = [(c.cast(pa.string()) if _is_moment(c.type) else c).to_pylist() for c in map(batch.column, names)]
        for cells in zip(*columns, strict=True):
            number += 1
            values, pictures = dict(zip(names, cells, strict=True)), []
            for name, convert in converted:
                try:
                    values[name] = convert(values[name])
                except _BinaryError:
                    pictures.append((name, values[name]))
                    values[name] = None
            yield Row(place(number), values, pictures=tuple(pictures))


def _batch_rows(group: Any) -> int:
    """As many rows as are sure to fit in memory, going by what the file says of itself."""
    chunks = [group.column(n) for n in range(group.num_columns)]
    rows, whole = max(1, group.num_rows), sum(chunk.total_uncompressed_size for chunk in chunks)
    packed = sum(chunk.total_compressed_size for chunk in chunks)
    # Arrow gives each value at least an offset, however little it takes in the file.
    per_row = (whole + 8 * sum(chunk.num_values for chunk in chunks)) // rows
    if per_row > ROW_CHARACTERS:
        raise RowError(f"the rows are over {ROW_CHARACTERS // MB} MB each. Remove the columns that are not needed.")
    if whole > max(PARQUET_ALLOWANCE, PARQUET_FACTOR * packed):
        raise RowError(f"the file expands to over {PARQUET_FACTOR:,} times its size. Save it without compression.")
    for chunk in chunks:
        # Every row may repeat the longest entry of a dictionary, which is stored once.
        if chunk.has_dictionary_page and chunk.physical_type == "BYTE_ARRAY":
            share = (chunk.data_page_offset - chunk.dictionary_page_offset) / max(1, chunk.total_compressed_size)
            per_row += int(max(0, share) * chunk.total_uncompressed_size)
    return int(max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(1, per_row))))


def _features(schema: Any) -> dict[str, Any]:
    """Hugging Face's account of the columns."""
    with suppress(KeyError, TypeError, ValueError):
        return dict(orjson.loads(schema.metadata[b"huggingface"])["info"]["features"])
    return {}


def _is_moment(kind: Any) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_time(kind))


def _converter(kind: Any, feature: Any, depth: int) -> Convert | None:
    """How a value of this type becomes what JSON would hold, or None if it is that already."""
    if depth > NESTING:
        raise RowError(TOO_DEEP)
    feature = {"feature": feature[0]} if isinstance(feature, list) and feature else feature
    convert = _conversion(kind, feature if isinstance(feature, dict) else {}, depth)
    return convert and (lambda value: None if value is None else convert(value))


def _conversion(kind: Any, feature: dict[str, Any], depth: int) -> Convert | None:
    types = pa.types
    if feature.get("_type") in ("Image", "Audio", "Video", "Pdf"):
        return _refuse
    if feature.get("_type") == "ClassLabel" and types.is_integer(kind) and isinstance(feature.get("names"), list):
        # The label -1 marks an answer that is withheld.
        return dict(enumerate(feature["names"])).get
    if types.is_dictionary(kind):
        return _conversion(kind.value_type, feature, depth)
    if types.is_struct(kind):
        fields = {field.name: _converter(field.type, feature.get(field.name), depth + 1) or _same for field in kind}
        return lambda value: {name: fields[name](member) for name, member in value.items()}
    if types.is_map(kind):
        entry = _converter(kind.item_type, None, depth + 1) or _same
        return lambda pairs: {str(key): entry(member) for key, member in pairs}
    if types.is_nested(kind):
        element = _converter(kind.value_type, feature.get("feature"), depth + 1)
        return element and (lambda values: list(map(element, values)))
    if types.is_floating(kind):
        # The shortest digits that give the same float at its own width: 0.1, not 0.10000000149011612.
        width = np.dtype(f"float{kind.bit_width}").type
        return lambda value: None if math.isnan(value) else Number(str(width(value)))
    if types.is_decimal(kind):
        return lambda value: Number(f"{value:f}")
    if types.is_binary(kind) or types.is_large_binary(kind) or types.is_fixed_size_binary(kind):
        return _text
    plain = types.is_string(kind) or types.is_large_string(kind) or types.is_integer(kind) or types.is_boolean(kind)
    return None if plain else str


def _same(value: object) -> object:
    return value


def _refuse(_: object) -> object:
    raise _BinaryError


def _text(value: bytes) -> str:
    """Older writers store text as bytes."""
    if b"\0" not in value:
        with suppress(UnicodeDecodeError):
            return value.decode()
    raise _BinaryError
