"""An open workbook: its sheets, and what they share."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

from assay.readers.tables import Record
from assay.readers.workbook.cells import sheet_rows
from assay.readers.workbook.overlays import overlays_of
from assay.readers.workbook.package import DamageError, ExcessError, Package, parse
from assay.readers.workbook.records import records_of
from assay.readers.workbook.strings import SharedStrings
from assay.readers.workbook.styles import Styles
from assay.readers.workbook.text import unescaped

SHEETS = 1000


class Sheet(NamedTuple):
    name: str
    part: str
    hidden: bool


class Book:
    def __init__(self, package: Package, cleanup: ExitStack) -> None:
        self._package = package
        main = next((link.part for link in package.links("").values() if link.kind == "officeDocument"), "")
        elements = package.elements(main, "workbook", "workbookPr", "calcPr", "sheet") if main.endswith(".xml") else []
        if not elements:
            raise DamageError("it is a zip file that holds no XLSX workbook")
        links = package.links(main)
        self.sheets = [
            Sheet(unescaped(sheet["name"]), links[sheet["id"]].part, sheet.get("state", "visible") != "visible")
            for name, sheet in elements
            if name == "sheet" and links[sheet["id"]].kind == "worksheet"
        ]
        if len(self.sheets) > SHEETS:
            raise ExcessError(f"it has over {SHEETS:,} sheets")
        if len({sheet.part.lower() for sheet in self.sheets}) < len(self.sheets):
            raise DamageError("two sheets share their cells")
        self._strings = SharedStrings(cleanup)
        settings = {key for _, attributes in elements for key, value in attributes.items() if value in ("1", "true")}
        self._uncalculated = "fullCalcOnLoad" in settings
        self._styles = Styles("date1904" in settings)
        parts = {link.kind: link.part for link in links.values()}
        if "styles" in parts:
            parse(package.chunks(parts["styles"], small=True), self._styles)
        if parts.get("sharedStrings", "/") in package:
            parse(package.chunks(parts["sharedStrings"]), self._strings)

    def records(self, sheet: Sheet, on_hidden: Callable[[int], object]) -> Iterator[Record]:
        rows = sheet_rows(self._package.chunks(sheet.part), self._strings, self._styles.styles, self._uncalculated)
        return records_of(rows, overlays_of(self._package, sheet.part), on_hidden)
