"""Rows from JSON Lines."""

from collections.abc import Iterator
from pathlib import Path

from assay.domain.json_values import RowError, parse_json
from assay.domain.text import trimmed
from assay.encoding import lines_of
from assay.readers.rows import Row
from assay.readers.tables import Header


def jsonl_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    for number, line in enumerate(lines_of(path, shown, expected.hints.on_notice), 1):
        # This also takes the byte-order marks that joining files leaves in the middle.
        if not (text := trimmed(line)):
            continue
        place = f"{shown}, line {number}"
        try:
            values = parse_json(text)
            if not isinstance(values, dict):
                raise RowError("the line is not a JSON object. Write one object, {...}, on each line.")
        except RowError as error:
            yield Row(place, {}, fault=str(error))
        else:
            yield Row(place, values)
