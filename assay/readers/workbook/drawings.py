"""The pictures and equations that float over a sheet. openpyxl's own list has no shapes, equations or WMF pictures."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from assay.readers.rows import Embedded, Flag
from assay.readers.workbook.pictures import Pictures, links_of

# A row, from 1, and a column, from 0.
Place = tuple[int, int]

_ANCHORS = ("twoCellAnchor", "oneCellAnchor", "absoluteAnchor")
_EQUATION_EDITOR = re.compile("equation|mathtype|dsmt|math", re.IGNORECASE)
_LEGACY_OBJECT = re.compile(rb'ObjectType="Pict".{0,400}?Anchor>\s*(\d+),\s*\d+,\s*(\d+)', re.DOTALL)
# In the unit of drawings: a point of a row's height, and a character of a column's width.
POINT, CHARACTER = 12_700, 66_675
_FARTHEST = 10_000


@dataclass
class Axis:
    """The heights of a sheet's rows, or the widths of its columns, from 0."""

    default: float
    sizes: dict[int, float] = field(default_factory=dict)

    def cell_of(self, cell: int, offset: float, length: float) -> int:
        """Where a picture begins, unless it only reaches back into the end of that cell, as a dragged one may."""
        size = self.sizes.get(cell, self.default)
        return cell + (0 <= size - offset < min(size / 4, length / 2))

    def at(self, offset: float) -> tuple[int, float]:
        """The cell at that distance from the sheet's edge, and what is left of the distance."""
        cell = 0
        while offset >= (size := self.sizes.get(cell, self.default)) and cell < _FARTHEST:
            cell, offset = cell + 1, offset - size
        return cell, offset

    def between(self, first: int, last: int) -> float:
        return sum(self.sizes.get(cell, self.default) for cell in range(first, min(last, first + 3)))


def objects_on(
    archive: ZipFile, sheet: str, embedded: Iterable[Element], pictures: Pictures, rows: Axis, columns: Axis
) -> tuple[dict[Place, Flag], list[tuple[Place, Embedded]]]:
    """What cannot be read, and the pictures in reading order. `embedded` are the sheet's <oleObject> elements."""
    found = [
        (_corner(element), Flag.EQUATION if _EQUATION_EDITOR.search(element.get("progId", "")) else Flag.PICTURE)
        for element in embedded
    ]
    unplaced = any(corner is None for corner, _ in found)
    drawn = []
    for link in links_of(archive, sheet):
        if link.Type.endswith("/drawing"):
            drawing = fromstring(archive.read(link.target))
            for anchor in (anchor for name in _ANCHORS for anchor in drawing.iterfind(f".//{{*}}{name}")):
                named = anchor.find(".//{*}cNvPr")
                if named is not None and named.get("hidden") in ("1", "true"):
                    continue
                (row, down, height), (column, across, width) = _span(anchor, "row", rows), _span(anchor, "col", columns)
                place = rows.cell_of(row, down, height) + 1, columns.cell_of(column, across, width)
                if (plain := anchor.find("{*}pic")) is not None and (picture := pictures.drawn(plain, link.target)):
                    # Two pictures in one cell are seldom quite level, so the distance from its corner orders them.
                    distance = down - rows.between(row, place[0] - 1) + across - columns.between(column, place[1])
                    drawn.append((distance, place, picture))
                else:
                    found.append((place, Flag.PICTURE if anchor.find(".//{*}oMath") is None else Flag.EQUATION))
        elif link.Type.endswith("/vmlDrawing") and unplaced:
            # Excel 2007 places embedded objects only here, in markup that is often not well-formed.
            corners = _LEGACY_OBJECT.findall(archive.read(link.target))
            found += [((int(row) + 1, int(column)), Flag.EQUATION) for column, row in corners]
    drawn.sort(key=lambda one: (one[1], one[0]))
    return {corner: flag for corner, flag in reversed(found) if corner}, [one[1:] for one in drawn]


def _span(anchor: Element, name: str, axis: Axis) -> tuple[int, float, float]:
    """The first cell, the offset from its edge, and the length, of which only the first few cells matter."""
    first, last = (int(anchor.findtext(f"{{*}}{end}/{{*}}{name}") or 0) for end in ("from", "to"))
    offset, past = (float(anchor.findtext(f"{{*}}{end}/{{*}}{name}Off") or 0) for end in ("from", "to"))
    letter = "y" if name == "row" else "x"
    if (point := anchor.find("{*}pos")) is not None:
        first, offset = axis.at(max(0, int(point.get(letter, 0))))
    if (extent := anchor.find("{*}ext")) is not None:
        return first, offset, int(extent.get(f"c{letter}", 0))
    return first, offset, max(0, axis.between(first, last) + past - offset)


def _corner(element: Element) -> Place | None:
    if (cell := element.find(".//{*}from")) is not None:
        return int(cell.findtext("{*}row", "")) + 1, int(cell.findtext("{*}col", ""))
    return None
