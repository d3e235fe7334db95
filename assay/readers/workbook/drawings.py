"""The pictures and equations that float over a sheet. openpyxl's own list has no shapes, equations or WMF pictures."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents, get_rels_path

from assay.readers.rows import Flag

_ANCHORS = ("twoCellAnchor", "oneCellAnchor", "absoluteAnchor")
_EQUATION_EDITOR = re.compile("equation|mathtype|dsmt|math", re.IGNORECASE)
_LEGACY_OBJECT = re.compile(rb'ObjectType="Pict".{0,400}?Anchor>\s*(\d+),\s*\d+,\s*(\d+)', re.DOTALL)
# The height of a default row in the unit of drawings.
_ROW_HEIGHT = 190_500


def objects_on(archive: ZipFile, sheet: str, embedded: Iterable[Element]) -> dict[tuple[int, int], Flag]:
    """By row, from 1, and column, from 0. `embedded` are the sheet's <oleObject> elements."""
    found = [
        (_corner(element), Flag.EQUATION if _EQUATION_EDITOR.search(element.get("progId", "")) else Flag.PICTURE)
        for element in embedded
    ]
    unplaced = any(corner is None for corner, _ in found)
    listing = get_rels_path(sheet)  # type: ignore[no-untyped-call]
    links = get_dependents(archive, listing) if listing in archive.NameToInfo else ()
    for link in links:
        if link.Type.endswith("/drawing"):
            drawing = fromstring(archive.read(link.target))
            for anchor in (anchor for name in _ANCHORS for anchor in drawing.iterfind(f".//{{*}}{name}")):
                named = anchor.find(".//{*}cNvPr")
                if named is None or named.get("hidden") not in ("1", "true"):
                    flag = Flag.PICTURE if anchor.find(".//{*}oMath") is None else Flag.EQUATION
                    found.append((_corner(anchor), flag))
        elif link.Type.endswith("/vmlDrawing") and unplaced:
            # Excel 2007 places embedded objects only here, in markup that is often not well-formed.
            corners = _LEGACY_OBJECT.findall(archive.read(link.target))
            found += [((int(row) + 1, int(column)), Flag.EQUATION) for column, row in corners]
    return {corner: flag for corner, flag in reversed(found) if corner}


def _corner(element: Element) -> tuple[int, int] | None:
    if (cell := element.find(".//{*}from")) is not None:
        return int(cell.findtext("{*}row", "")) + 1, int(cell.findtext("{*}col", ""))
    if (point := element.find("{*}pos")) is not None:
        return max(0, int(point.get("y", 0))) // _ROW_HEIGHT + 1, 0
    return None
