"""Rows from XLSX and XLSM."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from assay.readers.rows import Row
from assay.readers.tables import Header
from assay.readers.workbook.book import Book
from assay.readers.workbook.sheets import book_rows


def workbook_rows(path: Path, shown: str, header: Header) -> Iterator[Row]:
    with closing(Book(path, shown)) as book:
        yield from book_rows(book, shown, header)
