"""A log's JSON, whole or a line at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from assay.domain.json_values import RowError
from assay.domain.limits import JSON_BYTES, MB
from assay.readers.logs.entries import Log

Record = dict[str, Any]

RECORD_BYTES = 64 * MB
TOO_LARGE = f"a record is over {RECORD_BYTES // MB} MB. Remove that sample from the log."
_USE_EVAL = f"the file is over {JSON_BYTES // MB:,} MB. For an Inspect log, run `inspect log convert --to eval`."
_BROKEN = "the JSON is damaged or cut short. Copy the log again, or wait until its evaluation has ended."


def parsed(data: bytes) -> Record:
    if len(data) > RECORD_BYTES:
        raise RowError(TOO_LARGE)
    return _object(data)


def whole_file(path: Path) -> Record:
    if path.stat().st_size > JSON_BYTES:
        raise RowError(_USE_EVAL)
    return _object(path.read_bytes())


def _object(data: bytes) -> Record:
    try:
        record = orjson.loads(data)
    except orjson.JSONDecodeError:
        # The tools write NaN, which orjson refuses.
        try:
            record = json.loads(data)
        except (ValueError, RecursionError):
            raise RowError(_BROKEN) from None
    if not isinstance(record, dict):
        raise RowError(_BROKEN)
    return record


def line_records(log: Log, path: Path, of_what: str = "") -> Iterator[tuple[int, Record]]:
    """The record on each line, after its offset."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(RECORD_BYTES + 1), b""), 1):
            if not line.isspace():
                log.part = f"line {number}{of_what}"
                yield file.tell() - len(line), parsed(line)
