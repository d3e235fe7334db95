"""Parquet, with the same schema for every run."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from google.protobuf.descriptor import FieldDescriptor

from assay.client.exports.columns import COLUMNS, FIELDS, flatten
from assay.domain.items import STANDARD_TAGS
from assay.v1.events_pb2 import AnswerScored

_GROUP_ROWS = 10_000
_GROUP_BYTES = 16 << 20
_TYPES = {
    FieldDescriptor.TYPE_STRING: pa.string(),
    FieldDescriptor.TYPE_MESSAGE: pa.string(),
    FieldDescriptor.TYPE_BOOL: pa.bool_(),
    FieldDescriptor.TYPE_DOUBLE: pa.float64(),
    FieldDescriptor.TYPE_UINT32: pa.int64(),
    FieldDescriptor.TYPE_UINT64: pa.int64(),
}
_TIME = COLUMNS.index("time")
_SCHEMA = pa.schema(
    [
        *((name, pa.timestamp("us", "UTC") if name == "time" else _TYPES[f.type]) for name, f in FIELDS.items()),
        *((name, pa.string()) for name in STANDARD_TAGS),
        ("tags", pa.map_(pa.string(), pa.string())),
    ]
)


def write_parquet(file: BinaryIO, answers: Iterable[AnswerScored]) -> None:
    with pq.ParquetWriter(file, _SCHEMA, compression="zstd") as writer:
        for rows in _groups(answers):
            columns = zip(zip(*rows, strict=True), _SCHEMA.types, strict=True)
            writer.write_batch(pa.record_batch([pa.array(values, kind) for values, kind in columns], schema=_SCHEMA))


def _groups(answers: Iterable[AnswerScored]) -> Iterator[list[list[Any]]]:
    rows, size = [], 0
    for answer in answers:
        size += answer.ByteSize()
        values, tags = flatten(answer)
        values[_TIME] = answer.time.ToMicroseconds()
        rows.append([*values, list(tags.items())])
        if len(rows) == _GROUP_ROWS or size > _GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows
