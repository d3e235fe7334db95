"""What lies over a sheet's cells: merges, pictures and equations. The file lists them after the cells."""

import re
from collections.abc import Iterator
from xml.parsers.expat import ExpatError

from assay.readers.rows import Flag
from assay.readers.workbook.package import Attributes, DamageError, ExcessError, Listener, Package, parse

MERGES = 2_000_000
OBJECTS = 200_000
_COLUMN_SPAN, _ROW_SPAN = 2**15, 2**24
_CELL = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_END_OF_CELLS = re.compile(rb"</(\w{1,20}:|)sheetData>")
_ANCHORS = ("twoCellAnchor", "oneCellAnchor", "absoluteAnchor")
_LEGACY_OBJECT = re.compile(rb'ObjectType="Pict".{0,400}?Anchor>\s*(\d+),\s*\d+,\s*(\d+)', re.DOTALL)
# The height of a default row in the unit of drawings.
_ROW_HEIGHT = 190_500


def column_index(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise DamageError("a cell has an impossible address")
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - 64
    return index - 1


class Overlays(Listener):
    """Rows count from 1 and columns from 0."""

    def __init__(self) -> None:
        # A number each, since a large sheet may have a million.
        self._merges: list[int] = []
        self.objects: dict[tuple[int, int], Flag] = {}
        self.unplaced_objects = False
        self._flag: Flag | None = None
        self._corner: dict[str, int] = {}
        self._hidden = False

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "mergeCell":
            self._merge(attributes["ref"])
        elif name in _ANCHORS:
            self._flag, self._corner, self._hidden = Flag.PICTURE, {}, False
        elif name == "oleObject":
            equation = re.search("equation|mathtype|dsmt|math", attributes.get("progId", ""), re.IGNORECASE)
            self._flag, self._corner, self._hidden = Flag.EQUATION if equation else Flag.PICTURE, {}, False
        elif name == "oMath":
            self._flag = Flag.EQUATION
        elif name == "cNvPr":
            self._hidden = attributes.get("hidden") in ("1", "true")
        elif name == "pos":
            self._corner = {"row": max(0, int(attributes.get("y", 0))) // _ROW_HEIGHT, "col": 0}

    def end(self, name: str, text: str) -> None:
        if name in ("row", "col") and self._flag:
            self._corner.setdefault(name, int(text))
        elif (name in _ANCHORS or name == "oleObject") and self._flag:
            if not self._corner:
                self.unplaced_objects = True
            elif not self._hidden:
                self.place(self._corner["row"] + 1, self._corner["col"], self._flag)
            self._flag = None

    def place(self, row: int, column: int, flag: Flag) -> None:
        self.objects.setdefault((row, column), flag)
        if len(self.objects) > OBJECTS:
            raise ExcessError(f"a sheet has over {OBJECTS:,} pictures")

    def _merge(self, reference: str) -> None:
        corners = _CELL.findall(reference)
        if len(corners) != 2:
            return
        top, bottom = sorted(int(row) for _, row in corners)
        left, right = sorted(column_index(letters) for letters, _ in corners)
        self._merges.append(((top * _ROW_SPAN + bottom) * _COLUMN_SPAN + left) * _COLUMN_SPAN + right)
        if len(self._merges) > MERGES:
            raise ExcessError(f"a sheet has over {MERGES:,} merged ranges")

    def merges(self) -> Iterator[tuple[int, int, int, int]]:
        """Top, bottom, left and right of each, from the top down."""
        self._merges.sort()
        for packed in self._merges:
            rows, columns = divmod(packed, _COLUMN_SPAN**2)
            yield *divmod(rows, _ROW_SPAN), *divmod(columns, _COLUMN_SPAN)


def overlays_of(package: Package, sheet: str) -> Overlays:
    try:
        parse(_after_cells(package.chunks(sheet)), overlays := Overlays())
    except ExpatError:
        # The shortcut finds nothing in an empty sheet or in UTF-16.
        parse(package.chunks(sheet), overlays := Overlays())
    for link in package.links(sheet).values():
        if link.kind == "drawing":
            parse(package.chunks(link.part), overlays)
        elif link.kind == "vmlDrawing" and overlays.unplaced_objects:
            # Excel 2007 places embedded objects only here, in markup that is often not well-formed.
            for column, row in _LEGACY_OBJECT.findall(b"".join(package.chunks(link.part, small=True))):
                overlays.place(int(row) + 1, int(column), Flag.EQUATION)
    return overlays


def _after_cells(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The sheet without its cells: searching them takes a small part of the time that parsing would."""
    window = b""
    for chunk in chunks:
        window = window[-40:] + chunk
        if b"sheetData>" in window and (found := _END_OF_CELLS.search(window)):
            yield b"<" + found[1] + b"worksheet>" + window[found.end() :]
            yield from chunks
