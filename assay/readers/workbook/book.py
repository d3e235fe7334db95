"""An open workbook.

openpyxl finds its parts, but the cells are read here. `load_workbook` gives a formula or its result but not both, drops
equations and pictures inside cells, and refuses a file over a filter or a fill that it does not understand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from assay.domain.limits import COLUMNS, KB, MB, WORKBOOK_ALLOWANCE, WORKBOOK_BYTES, WORKBOOK_FACTOR
from assay.domain.text import printable
from assay.errors import InputError
from assay.readers.rows import Flag
from assay.readers.workbook.cells import Shown, shown_in, text_in
from assay.readers.workbook.drawings import CHARACTER, POINT, Axis, objects_on
from assay.readers.workbook.pictures import Pictures
from assay.readers.workbook.records import SheetContent, add_pictures
from assay.readers.workbook.styles import Style, styles_of
from assay.readers.workbook.text import unescaped

_STRING, _ROW, _MERGE, _EMBEDDED = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("si", "row", "mergeCell", "oleObject"))
_COLUMN, _DEFAULTS = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("col", "sheetFormatPr"))
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PAST_LAST_COLUMN = Shown("…", None, f"or one after it is past column {COLUMNS:,}. Clear it.")
_PLAIN = Style()


class Sheet(NamedTuple):
    name: str
    part: str
    hidden: bool


class Book:
    def __init__(self, path: Path, shown: str) -> None:
        _check_kind(path, shown)
        self._shown = shown
        self._contents: dict[Sheet, SheetContent] = {}
        # Many cells may share one long text, so the size of the XML does not bound that of the cells.
        self._characters = 0
        with self._reporting_damage():
            reader: Any = ExcelReader(path, keep_links=False)
            self._archive: ZipFile = reader.archive
            self._pictures = Pictures(self._archive)
            self._check_size(path.stat().st_size)
            reader.read_manifest()
            reader.read_workbook()
            self.sheets = [
                Sheet(unescaped(sheet.name), link.target, sheet.state != "visible")
                for sheet, link in reader.parser.find_sheets()
                if link.Type.endswith("/worksheet")
            ]
            if not self.sheets or len({sheet.part for sheet in self.sheets}) < len(self.sheets):
                raise ValueError("no sheets, or two in one part")
            # openpyxl takes this setting to be on wherever a file leaves it out.
            settings = self._elements(reader.parser.workbook_part_name)
            self._uncalculated = any(one.get("fullCalcOnLoad") in ("1", "true") for one in settings)
            self._styles = styles_of(self._archive, reader.wb.epoch)
            listed = reader.package.find(SHARED_STRINGS)
            strings = self._elements(listed.PartName[1:]) if listed else ()
            self._strings = [text_in(one) for one in strings if one.tag == _STRING]

    def close(self) -> None:
        self._archive.close()

    def content(self, sheet: Sheet) -> SheetContent:
        """A sheet is read whole, because the file lists its merges and pictures after its cells."""
        if sheet not in self._contents:
            with self._reporting_damage():
                self._contents[sheet] = self._read(sheet.part)
        return self._contents[sheet]

    def _read(self, part: str) -> SheetContent:
        rows: dict[int, dict[int, Shown]] = {}
        hidden, merges, embedded, number = [], [], [], 0
        heights, widths = Axis(15 * POINT), Axis(9.14 * CHARACTER)
        for element in self._elements(part):
            if element.tag == _ROW:
                number = int(float(element.get("r", number + 1)))
                if rows and number <= next(reversed(rows)):
                    raise ValueError("rows out of order")
                if height := element.get("ht"):
                    heights.sizes[number - 1] = float(height) * POINT
                if cells := self._cells(element):
                    rows[number] = cells
                    if element.get("hidden") in ("1", "true"):
                        hidden.append(number)
            elif element.tag == _MERGE:
                merged = CellRange(element.attrib["ref"])
                merges.append((merged.min_row, merged.max_row, merged.min_col - 1, merged.max_col - 1))
            elif element.tag == _EMBEDDED:
                embedded.append(element)
            elif element.tag == _COLUMN and (width := element.get("width")):
                columns = range(max(0, int(element.get("min", 1)) - 1), min(int(element.get("max", 0)), COLUMNS))
                widths.sizes |= dict.fromkeys(columns, float(width) * CHARACTER)
            elif element.tag == _DEFAULTS:
                heights.default = float(element.get("defaultRowHeight", 0)) * POINT or heights.default
                widths.default = float(element.get("defaultColWidth", 0)) * CHARACTER or widths.default
        objects, pictures = objects_on(self._archive, part, embedded, self._pictures, heights, widths)
        return SheetContent(add_pictures(rows, merges, pictures) if pictures else rows, hidden, merges, objects)

    def _cells(self, row: Element) -> dict[int, Shown]:
        cells, column = {}, 0
        for element in row:
            address = element.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            style = self._styles.get(int(element.get("s") or 0), _PLAIN)
            cell = shown_in(element, self._strings, style, self._uncalculated)
            if cell.flag == Flag.PICTURE and (picture := self._pictures.in_cell(element, self._written(element))):
                cell = Shown(cell.text, pictures=(picture,))
            self._characters += len(cell.text)
            if self._characters > WORKBOOK_BYTES:
                raise self._too_large(f"its cells hold over {WORKBOOK_BYTES // MB:,} MB of text")
            if cell.text:
                cells[min(column - 1, COLUMNS)] = cell if column <= COLUMNS else _PAST_LAST_COLUMN
        return cells

    def _written(self, cell: Element) -> str:
        text = "".join(cell.itertext())
        return str(self._strings[int(text)]) if cell.get("t") == "s" and text.isdecimal() else text

    def _elements(self, part: str) -> Iterator[Element]:
        with self._archive.open(part) as stream:
            for _, element in iterparse(stream):
                yield element
                if element.tag in (_ROW, _STRING):
                    element.clear()

    def _check_size(self, packed: int) -> None:
        # The sizes can be trusted: zipfile stops at the size that an entry states.
        unpacked = sum(entry.file_size for entry in self._archive.infolist())
        if unpacked > WORKBOOK_BYTES:
            raise self._too_large(f"it unpacks to over {WORKBOOK_BYTES // MB:,} MB")
        if unpacked > max(WORKBOOK_ALLOWANCE, WORKBOOK_FACTOR * packed):
            raise self._too_large(f"it unpacks to over {WORKBOOK_FACTOR} times its size")

    def _too_large(self, excess: str) -> InputError:
        return InputError(f"{self._shown}: the workbook is too large: {excess}. Split it, or save it as CSV.")

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        # The zip, XML and openpyxl layers each have errors of their own.
        except Exception as error:
            raise InputError(
                f"{self._shown}: cannot read the workbook: it is damaged or cut short ({printable(str(error)[:80])}). "
                "Open it in a spreadsheet and save it as an ordinary .xlsx, or get another copy."
            ) from None


def _check_kind(path: Path, shown: str) -> None:
    """Tells apart the files that are named like a workbook and are none."""
    with path.open("rb") as file:
        head = file.read(MB)
        file.seek(max(0, file.seek(0, 2) - 64 * KB))
        tail = file.read()
    if head.startswith(b"PK"):
        return
    if not head.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{shown}: this is {'not a workbook, whatever its name says' if head else 'an empty file'}. "
            "Open it in a spreadsheet and save it as .xlsx, or rename it to .csv if it is text."
        )
    if "EncryptedPackage".encode("utf-16-le") in head + tail:
        raise InputError(f"{shown}: the workbook is encrypted. Open it, remove its password and save it again.")
    raise InputError(f"{shown}: this is the old .xls format. Open it and save it as .xlsx, without a password.")
