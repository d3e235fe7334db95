"""A sheet's cells as the text that a person sees in them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from assay.domain.limits import COLUMNS, MB, ROW_CHARACTERS
from assay.domain.text import quoted, trimmed
from assay.readers.rows import Flag
from assay.readers.workbook.overlays import column_index
from assay.readers.workbook.package import Attributes, DamageError, ExcessError, parse_in_steps
from assay.readers.workbook.strings import SharedStrings
from assay.readers.workbook.styles import Style
from assay.readers.workbook.text import RichText, Runs, flattened, unescaped

_PICTURE_FORMULA = re.compile(r"=?\s*(?:_xlfn\.)?(?:DISPIMG|IMAGE)\(", re.IGNORECASE)
_PLAIN = Style()
_LONG_ROW = f"a row is over {ROW_CHARACTERS // MB} MB long"


class Shown(NamedTuple):
    text: str
    flag: Flag | None = None
    # What is wrong and the way out, to follow the cell's address.
    fault: str = ""


class SheetRow(NamedTuple):
    number: int
    hidden: bool
    # Only the cells that hold something, by column.
    cells: dict[int, Shown]


# A cell's column, attributes, value and formula.
_Stored = tuple[int, Attributes, str | Runs | None, str | None]


class _StoredRows(RichText):
    """Goes by the cells that are there, since the size that a sheet states is often wrong."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[int, bool, list[_Stored]]] = []
        self._columns: dict[str, int] = {}
        self._cells: list[_Stored] = []
        self._attributes: Attributes = {}
        self._value: str | Runs | None = None
        self._formula: str | None = None
        self._number = self._column = self._characters = 0
        self._within = self._hidden = self._inline = False

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "c":
            self._attributes = attributes
            self._value = self._formula = None
        elif name in ("is", "sheetData"):
            self._within, self._inline = True, name == "is"
        elif self._inline:
            super().start(name, attributes)
        elif name == "row" and self._within:
            number = int(attributes.get("r", self._number + 1))
            if number <= self._number:
                raise DamageError("its rows are out of order")
            self._number, self._column, self._characters, self._cells = number, -1, 0, []
            self._hidden = attributes.get("hidden") in ("1", "true")

    def end(self, name: str, text: str) -> None:
        self._characters += len(text)
        if name == "v":
            self._value = text
        elif name == "c":
            self._close_cell()
        elif name == "is":
            self._value, self._inline = self.take(), False
        elif self._inline:
            super().end(name, text)
        elif name == "f":
            self._formula = text
        elif name == "row" and self._within and self._cells:
            self.rows.append((self._number, self._hidden, self._cells))
        elif name == "sheetData":
            self._within = False

    def _close_cell(self) -> None:
        column = self._column + 1
        if letters := self._attributes.get("r", "").rstrip("0123456789"):
            if letters not in self._columns:
                self._columns[letters] = column_index(letters)
            column = self._columns[letters]
        if not self._column < column < 2**15:
            raise DamageError("its cells are out of order")
        if self._characters > ROW_CHARACTERS:
            raise ExcessError(_LONG_ROW)
        self._column = column
        if self._value or self._formula is not None:
            self._cells.append((column, self._attributes, self._value, self._formula))


def sheet_rows(
    chunks: Iterable[bytes], strings: SharedStrings, styles: Mapping[str, Style], uncalculated: bool
) -> Iterator[SheetRow]:
    """In an `uncalculated` workbook, a formula's 0 is what a script wrote in place of its result."""
    stored = _StoredRows()
    for _ in parse_in_steps(chunks, stored):
        for number, hidden, row in stored.rows:
            cells = {}
            characters = 0
            for column, attributes, value, formula in row:
                saved = None if uncalculated and formula is not None and value == "0" else value
                cell = _shown(attributes, saved, formula, strings, styles.get(attributes.get("s", "0"), _PLAIN))
                characters += len(cell.text)
                if characters > ROW_CHARACTERS:
                    raise ExcessError(_LONG_ROW)
                if cell.text and column >= COLUMNS:
                    cells[COLUMNS] = Shown("…", None, f"or one after it is past column {COLUMNS:,}. Clear it.")
                elif cell.text:
                    cells[column] = cell
            if cells:
                yield SheetRow(number, hidden, cells)
        stored.rows.clear()


def _shown(
    attributes: Attributes, value: str | Runs | None, formula: str | None, strings: SharedStrings, style: Style
) -> Shown:
    kind = attributes.get("t", "n")
    # A picture placed in a cell is stored as #VALUE! with a reference to it.
    if (kind == "e" and "vm" in attributes and value == "#VALUE!") or (formula and _PICTURE_FORMULA.match(formula)):
        return Shown("[picture]", Flag.PICTURE)
    if value is None or (not value and kind != "str"):
        return Shown(
            f"={formula}",
            None,
            f"has the formula {quoted(f'={formula}')} but no saved result. "
            "Recalculate the workbook in a spreadsheet and save it, or format the cell as text and type it again.",
        )
    flag = None
    if isinstance(value, str):
        if kind == "s":
            value = strings[int(value)]
        elif kind == "n":
            value, flag = style.write(value), Flag.DATE if style.date else None
        elif kind == "b":
            value = "TRUE" if value in ("1", "true") else "FALSE"
        elif kind == "d":
            value, flag = value.removesuffix("T00:00:00").replace("T", " "), Flag.DATE
        elif kind == "e":
            way_out = "Correct its formula, or format the cell as text and type it again."
            return Shown(value, None, f"holds the error {quoted(value)}. {way_out}")
        elif kind == "str":
            value = unescaped(value)
    fault = ""
    if style.font or not isinstance(value, str):
        value, struck = flattened([(value, None)] if isinstance(value, str) else value, style.font)
        if struck:
            fault = "has struck-through text, which may or may not count. Delete that text, or remove the line."
    # WPS's formula survives as text when another program saves the file.
    if value.startswith("=") and _PICTURE_FORMULA.match(value) and "ID_" in value:
        return Shown("[picture]", Flag.PICTURE)
    return Shown(trimmed(value), flag, fault)
