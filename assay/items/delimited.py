"""Rows from CSV and TSV, numbered as a spreadsheet numbers them."""

import csv
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from assay.errors import InputError
from assay.items.columns import is_header
from assay.items.encoding import lines_of
from assay.items.hints import NO_HINTS, Hints
from assay.items.limits import COLUMNS, KB, MB, ROW_CHARACTERS, TITLE_LINES
from assay.items.rows import Row
from assay.items.values import quoted, trimmed

_DELIMITERS = ",\t;|"


class Header(NamedTuple):
    """How to tell a table's header from a title above it, and what to say of a table without one."""

    test: Callable[[Iterable[str]], bool]
    names: str
    example: str
    hints: Hints = NO_HINTS


ITEM_HEADER = Header(is_header, "the question and the answer", '"question,A,B,C,D,answer" or "题目,答案"')


def delimited_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    lines = lines_of(path, shown)
    head = list(islice(lines, TITLE_LINES + 1))
    if not any(map(trimmed, head)) and not any(map(trimmed, lines)):
        return
    above, delimiter = _find_header(head, shown, expected)
    records = _records(chain(head[above:], lines), delimiter, shown, above)
    place, header = next(records)
    names = _column_names(header, place)
    for place, cells in records:
        # Joining files repeats the header.
        if not any(cells) or cells == header:
            continue
        if len(cells) == 1 and cells[0].startswith("```"):
            raise InputError(f"{place}: this is a Markdown fence, not a row. Remove it.")
        if len(cells) != len(names):
            way_out = (
                f"Put quotes around any cell that holds {quoted(delimiter)}."
                if len(cells) > len(names)
                else "Add the missing cells, and put quotes around any cell that holds a line break."
            )
            raise InputError(f"{place}: the header has {len(names)} cells but this row has {len(cells)}. {way_out}")
        yield Row(place, dict(zip(names, cells, strict=True)), True)


def _find_header(head: list[str], shown: str, expected: Header) -> tuple[int, str]:
    """The number of lines above the header, and the delimiter that makes it one."""
    for above, line in enumerate(head):
        for delimiter in _DELIMITERS:
            if expected.test(next(csv.reader([line[: 64 * KB]], delimiter=delimiter, skipinitialspace=True))):
                return above, delimiter
    first = next(filter(None, map(trimmed, head)), "")
    raise InputError(
        f"{shown}: found no header that names {expected.names}; "
        f"the file begins {quoted(first)}. "
        f"Start it with a row such as {expected.example}."
    )


def _records(lines: Iterable[str], delimiter: str, shown: str, above: int) -> Iterator[tuple[str, list[str]]]:
    # The limit is one for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))
    number = above
    try:
        # Unless strict, an unclosed quote swallows the rows after it without a word.
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            number += 1
            yield f"{shown}, row {number}", list(map(trimmed, cells))
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"a cell is over {ROW_CHARACTERS // MB} MB long, or its quote is never closed"
        elif "end of data" in str(error):
            cause = "a quote is never closed"
        else:
            cause = "a quote is not closed at the end of its cell"
        raise InputError(
            f'{shown}, row {number + 1}: {cause}. Put quotes around the whole cell, and write "" for one inside it.'
        ) from None


def _column_names(header: list[str], place: str) -> list[str]:
    if len(header) > COLUMNS:
        raise InputError(f"{place}: the header has over {COLUMNS} columns. Remove those that are not needed.")
    # A first column with no name stays so: it is the index that pandas and R write.
    names = [name or (f"column {n}" if n > 1 else "") for n, name in enumerate(header, 1)]
    for n, name in enumerate(names):
        if name in names[:n]:
            raise InputError(f"{place}: two columns are named {quoted(name)}. Rename one.")
    return names
