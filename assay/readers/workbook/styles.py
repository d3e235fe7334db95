"""What each cell style does to a cell's text."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel
from openpyxl.xml.constants import ARC_STYLE

from assay.readers.workbook.numbers import general, number_writer
from assay.readers.workbook.text import LOWERED, RAISED, STRUCK, SYMBOL

# Formats that a file names by number alone. 27 to 36 and 50 to 58 are East Asian, such as 1月2日; 71 to 81 are Thai.
_DATES = frozenset((*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59), *range(71, 82)))
# Their currency sign is that of the reader's computer, so it is left out.
_MONEY = dict.fromkeys((5, 6, 41, 42), "#,##0") | dict.fromkeys((7, 8, 43, 44), "#,##0.00")
_LONGEST_FORMAT = 255


class Style(NamedTuple):
    font: int = 0
    date: bool = False
    write: Callable[[str], str] = general


def styles_of(archive: ZipFile, epoch: datetime) -> dict[int, Style]:
    """By the index that cells give."""
    if ARC_STYLE not in archive.NameToInfo:
        return {}
    sheet = fromstring(archive.read(ARC_STYLE))
    codes = {int(one.attrib["numFmtId"]): one.get("formatCode", "") for one in sheet.iterfind("{*}numFmts/{*}numFmt")}
    fonts = dict(enumerate(map(traits_of, sheet.iterfind("{*}fonts/{*}font"))))
    styles = {}
    for index, style in enumerate(sheet.iterfind("{*}cellXfs/{*}xf")):
        number, font = int(style.get("numFmtId", 0)), fonts.get(int(style.get("fontId", 0)), 0)
        code = (codes.get(number) or _MONEY.get(number) or BUILTIN_FORMATS.get(number, "General"))[:_LONGEST_FORMAT]
        if is_date_format(code) or (number in _DATES and number not in codes):
            styles[index] = Style(font, True, partial(_date, epoch, is_timedelta_format(code)))
        else:
            styles[index] = Style(font, False, general if code == "General" else number_writer(code))
    return styles


def traits_of(font: Element) -> int:
    """What changes a text's meaning in a cell's font, or in that of a run within a cell."""
    parts = {part.tag.rpartition("}")[2]: part.get("val", "true") for part in font}
    script = {"superscript": RAISED, "subscript": LOWERED}.get(parts.get("vertAlign", ""), 0)
    struck = STRUCK if parts.get("strike", "0") not in ("0", "false") else 0
    return script | struck | (SYMBOL if "Symbol" in (parts.get("name"), parts.get("rFont")) else 0)


def _date(epoch: datetime, duration: bool, stored: str) -> str:
    try:
        moment = from_excel(float(stored), epoch, duration)
    except OverflowError:
        return general(stored)
    if isinstance(moment, timedelta):
        minutes, seconds = divmod(round(abs(moment.total_seconds())), 60)
        return f"{'-' if moment.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(moment.date() if isinstance(moment, datetime) and moment.time() == time() else moment)
