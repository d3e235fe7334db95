"""A cell as the text that a person sees in it."""

import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.worksheet._reader import FORMULA_TAG

from assay.domain.text import quoted, trimmed
from assay.readers.rows import Flag
from assay.readers.workbook.styles import Style, traits_of
from assay.readers.workbook.text import flattened, unescaped

_PICTURE_FORMULA = re.compile(r"=?\s*(?:_xlfn\.)?(?:DISPIMG|IMAGE)\(", re.IGNORECASE)
_RETYPE = "or format the cell as text and type it again."
_STRUCK = "has struck-through text, which may or may not count. Delete that text, or remove the line."


class Shown(NamedTuple):
    text: str
    flag: Flag | None = None
    # What is wrong and the way out, to follow the cell's address.
    fault: str = ""


_PICTURE = Shown("[picture]", Flag.PICTURE)


def shown_in(cell: Element, stored: dict[str, Any], style: Style, uncalculated: bool) -> Shown:
    """`stored` is openpyxl's reading of the cell.

    In an `uncalculated` workbook, a formula's 0 is what a script wrote in place of its result.
    """
    value, kind, formula = stored["value"], stored["data_type"], cell.findtext(FORMULA_TAG)
    # A picture placed in a cell is stored as #VALUE! with a reference to it.
    if (value == "#VALUE!" and "vm" in cell.attrib) or (formula and _PICTURE_FORMULA.match(formula)):
        return _PICTURE
    # An empty text is a result, and is told from none by having a <v>.
    unsaved = value is None and (kind != "str" or cell.find("{*}v") is None)
    if formula is not None and (unsaved or (uncalculated and kind == "n" and value == 0)):
        fault = f"has the formula {quoted(f'={formula}')} but no saved result."
        return Shown(f"={formula}", None, f"{fault} Recalculate the workbook in a spreadsheet and save it, {_RETYPE}")
    if value is None:
        return Shown("")
    flag = None
    if kind == "e":
        return Shown(value, None, f"holds the error {quoted(value)}. Correct its formula, {_RETYPE}")
    if kind == "n":
        value, flag = style.write(str(value)), Flag.DATE if style.date else None
    elif kind == "b":
        value = str(value).upper()
    elif kind == "d":
        value, flag = str(value).removesuffix(" 00:00:00"), Flag.DATE
    elif cell.get("t") == "str":
        value = unescaped(value)
    struck = False
    if style.font or not isinstance(value, str):
        runs = [value] if isinstance(value, str) else value
        fonts = ((run, None) if isinstance(run, str) else (run.text, traits_of(run.font)) for run in runs)
        value, struck = flattened(fonts, style.font)
    # WPS's formula survives as text when another program saves the file.
    if value.startswith("=") and _PICTURE_FORMULA.match(value) and "ID_" in value:
        return _PICTURE
    return Shown(trimmed(value), flag, _STRUCK if struck else "")
