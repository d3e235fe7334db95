"""Rows from CSV and TSV, numbered as a spreadsheet numbers them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path

from assay.domain.limits import KB, MB, ROW_CHARACTERS, TITLE_LINES
from assay.domain.text import trimmed
from assay.encoding import lines_of
from assay.errors import InputError
from assay.readers.rows import Row
from assay.readers.tables import Header, Record, header_index, is_headerless, no_header, table_rows

_DELIMITERS = ",\t;|"
_STATED = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n?', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"\n?')
# A table without a header shows its shape only over several rows, each of which may span many lines.
_HEAD_LINES = 200


def delimited_rows(path: Path, shown: str, expected: Header) -> Iterator[Row]:
    lines = lines_of(path, shown, expected.hints.on_notice)
    head = _head(lines)
    # Excel obeys this line and does not count it as a row.
    stated = _STATED.fullmatch(head[0]) if head else None
    if stated:
        del head[0]
    if not any(map(trimmed, head)) and not any(map(trimmed, lines)):
        return
    above, delimiter = _start(head, stated[1] if stated else _DELIMITERS, shown, expected)
    bare = delimiter == "\t" and _has_bare_quotes(islice(lines_of(path, shown), above + bool(stated), None))
    records = _records(chain(head[above:], lines), delimiter, shown, above, bare)
    yield from table_rows(records, shown, expected, delimiter=delimiter)


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in islice(lines, _HEAD_LINES):
        head.append(line)
        if (size := size + len(line)) > ROW_CHARACTERS:
            break
    return head


def _start(head: list[str], delimiters: str, shown: str, expected: Header) -> tuple[int, str]:
    """The number of lines above the table, and its delimiter."""
    # The limit is one for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))
    short = [line if len(line) <= 64 * KB else line[: 64 * KB] + "\n" for line in head]
    found = []
    for delimiter in delimiters:
        # A title may open a quote and never close it, so the header is sought line by line.
        by_line = [_split([line], delimiter)[0] for line in short[: TITLE_LINES + 1]]
        by_row = _split(short, delimiter)
        if is_headerless(by_row, expected) or (delimiter == "\t" and is_headerless(by_line, expected)):
            return 0, delimiter
        if (above := header_index(by_line, expected)) is not None:
            found.append((above, delimiter))
        elif header_index(_split(short[: TITLE_LINES + 1], delimiter)[:1], expected) is not None:
            # Its headings hold line breaks.
            found.append((0, delimiter))
    if not found:
        raise no_header(shown, next(filter(None, map(trimmed, head)), ""), expected)
    return min(found, key=lambda start: start[0])


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    rows = (list(map(trimmed, cells)) for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    return list(islice(filter(any, rows), TITLE_LINES + 1)) or [[]]


def _has_bare_quotes(lines: Iterable[str]) -> bool:
    """Excel quotes a TSV's cells and scripts do not. Theirs has a row on each line, and quotes that enclose no cell."""
    tabs, bare = None, False
    for line in filter(trimmed, lines):
        tabs = line.count("\t") if tabs is None else tabs
        if line.count("\t") != tabs:
            return False
        if not bare and '"' in line:
            cells = map(trimmed, line.split("\t"))
            bare = any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
    return bare


def _records(lines: Iterable[str], delimiter: str, shown: str, above: int, bare: bool) -> Iterator[Record]:
    # Unless strict, an unclosed quote swallows the rows after it without a word.
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
    )
    for number in count(above + 1):
        try:
            yield Record(number, list(map(trimmed, next(reader))))
        except StopIteration:
            return
        except csv.Error as error:
            if endless := "limit" in str(error):
                cause = f"a cell is over {ROW_CHARACTERS // MB} MB long, or its quote is never closed"
            elif "end of data" in str(error):
                cause = "a quote is never closed"
            else:
                cause = "a quote is not closed at the end of its cell"
            fault = f'{cause}. Put quotes around the whole cell, and write "" for one inside it.'
            if endless or number == above + 1:
                raise InputError(f"{shown}, row {number}: {fault}") from None
            yield Record(number, [], fault=fault)
