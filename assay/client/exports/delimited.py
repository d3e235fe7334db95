"""CSV, for a spreadsheet to open."""

import codecs
import csv
from collections.abc import Iterable
from itertools import chain
from typing import Any, BinaryIO

from assay.client.exports.cells import SHEET_ROWS, csv_text
from assay.client.exports.columns import Table
from assay.v1.events_pb2 import AnswerScored

_WHOLE_IN = "An export to .xlsx, .jsonl or .parquet"


def excel_writer(file: BinaryIO) -> Any:
    # Without the byte-order mark, Excel reads the file in the machine's code page. Every cell is quoted, since
    # in some countries it also splits at semicolons.
    return csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_ALL)


def write_csv(file: BinaryIO, table: Table, answers: Iterable[AnswerScored]) -> list[str]:
    writer = excel_writer(file)
    rows = cut_cells = 0
    for row in chain([list(table.headings)], map(table.row, answers)):
        for column, value in enumerate(row):
            if value and isinstance(value, str):
                row[column], cut = csv_text(value, _WHOLE_IN)
                cut_cells += cut
        writer.writerow(row)
        rows += 1
    notices = []
    if cut_cells:
        notices.append(
            f"Texts too long for a cell, which lack their middle: {cut_cells:,}. {_WHOLE_IN} has them whole."
        )
    if rows > SHEET_ROWS:
        notices.append(f"Excel shows only {SHEET_ROWS:,} of the file's {rows:,} rows. For Excel, export to .xlsx.")
    return notices
