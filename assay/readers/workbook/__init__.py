"""Rows from XLSX and XLSM.

The XML is streamed here because openpyxl holds every shared string in memory, and when it streams it gives no merges,
pictures or shared rich text.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

from assay.domain.text import printable
from assay.errors import InputError
from assay.readers.rows import Row
from assay.readers.tables import Header
from assay.readers.workbook.book import Book
from assay.readers.workbook.package import DAMAGE, DamageError, ExcessError, Package, check_kind
from assay.readers.workbook.sheets import book_rows


def workbook_rows(path: Path, shown: str, header: Header) -> Iterator[Row]:
    check_kind(path, shown)
    try:
        with ExitStack() as cleanup:
            package = Package(cleanup.enter_context(ZipFile(path)))
            yield from book_rows(Book(package, cleanup), shown, header)
    except ExcessError as error:
        raise InputError(f"{shown}: the workbook is too large: {error}. Split it, or save it as CSV.") from None
    except DAMAGE as error:
        cause = str(error) if isinstance(error, DamageError) else f"it is damaged or cut short ({str(error)[:80]})"
        raise InputError(
            f"{shown}: cannot read the workbook: {printable(cause)}. "
            "Open it in a spreadsheet and save it as .xlsx, or get another copy."
        ) from None
