"""A cell as the text that a person sees in it."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.utils.datetime import from_ISO8601
from openpyxl.xml.constants import SHEET_MAIN_NS

from assay.domain.text import quoted, trimmed
from assay.readers.rows import PICTURE_TEXT, Embedded, Flag
from assay.readers.workbook.styles import Style, traits_of
from assay.readers.workbook.text import flattened, unescaped

# Plain text, or runs of text that each have their own font, or None for the cell's.
Text = str | list[tuple[str, int | None]]

_VALUE, _FORMULA, _INLINE = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("v", "f", "is"))
_TEXT, _RUN, _FONT = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("t", "r", "rPr"))
_PICTURE_FORMULA = re.compile(r"=?\s*(?:_xlfn\.)?(?:DISPIMG|IMAGE)\(", re.IGNORECASE)
_RETYPE = "or format the cell as text and type it again."
_STRUCK = "has struck-through text, which may or may not count. Delete that text, or remove the line."


class Shown(NamedTuple):
    text: str
    flag: Flag | None = None
    # What is wrong and the way out, to follow the cell's address.
    fault: str = ""
    pictures: tuple[Embedded, ...] = ()


_PICTURE = Shown(PICTURE_TEXT, Flag.PICTURE)


def text_in(string: Element) -> Text:
    """Of a shared or an inline string."""
    return unescaped(string.findtext(_TEXT, "")) or [
        (unescaped(run.findtext(_TEXT, "")), None if (font := run.find(_FONT)) is None else traits_of(font))
        for run in string.iterfind(_RUN)
    ]


def shown_in(cell: Element, strings: list[Text], style: Style, uncalculated: bool) -> Shown:
    """In an `uncalculated` workbook, a formula's 0 is what a script wrote in place of its result."""
    kind, value, formula = cell.get("t", "n"), cell.findtext(_VALUE), cell.findtext(_FORMULA)
    # A picture placed in a cell is stored as #VALUE! with a reference to it.
    if (value == "#VALUE!" and "vm" in cell.attrib) or (formula and _PICTURE_FORMULA.match(formula)):
        return _PICTURE
    if kind == "inlineStr" and (inline := cell.find(_INLINE)) is not None:
        return _shown(text_in(inline), style)
    # An empty text is a result, and is told from none by having a <v>.
    unsaved = value is None or (not value and kind != "str")
    if formula is not None and (unsaved or (uncalculated and kind == "n" and float(value or 0) == 0)):
        fault = f"has the formula {quoted(f'={formula}')} but no saved result."
        return Shown(f"={formula}", None, f"{fault} Recalculate the workbook in a spreadsheet and save it, {_RETYPE}")
    if not value:
        return Shown("")
    if kind == "e":
        return Shown(value, None, f"holds the error {quoted(value)}. Correct its formula, {_RETYPE}")
    if kind == "n":
        return _shown(style.write(value), style, Flag.DATE if style.date else None)
    if kind == "d":
        return _shown(str(from_ISO8601(value)).removesuffix(" 00:00:00"), style, Flag.DATE)
    if kind == "b":
        return _shown("TRUE" if int(value) else "FALSE", style)
    return _shown(strings[int(value)] if kind == "s" else unescaped(value), style)


def _shown(text: Text, style: Style, flag: Flag | None = None) -> Shown:
    struck = False
    if style.font or not isinstance(text, str):
        text, struck = flattened([(text, None)] if isinstance(text, str) else text, style.font)
    # WPS's formula survives as text when another program saves the file.
    if text.startswith("=") and _PICTURE_FORMULA.match(text) and "ID_" in text:
        return _PICTURE
    return Shown(trimmed(text), flag, _STRUCK if struck else "")
