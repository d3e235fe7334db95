"""What each cell style does to a cell's text."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import lru_cache, partial
from typing import NamedTuple

from assay.readers.workbook.numbers import general, number_writer
from assay.readers.workbook.package import Attributes, Listener
from assay.readers.workbook.text import trait_of

# Formats that a file names by number alone. 27 to 36 and 50 to 58 are East Asian, such as 1月2日; 71 to 81 are Thai.
_DATES = frozenset((*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59), *range(71, 82)))
# Their currency sign is that of the reader's computer, so it is left out.
_MONEY = dict.fromkeys((5, 6, 41, 42), "#,##0") | dict.fromkeys((7, 8, 43, 44), "#,##0.00")
_LONGEST_FORMAT = 255


class Style(NamedTuple):
    font: int = 0
    date: bool = False
    write: Callable[[str], str] = general


class Styles(Listener):
    def __init__(self, from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._codes: dict[int, str] = {}
        self._fonts: list[int] = []
        self._list = ""
        # By the index as cells write it.
        self.styles: dict[str, Style] = {}

    def start(self, name: str, attributes: Attributes) -> None:
        if name in ("numFmts", "fonts", "cellXfs"):
            self._list = name
        elif self._list == "numFmts" and name == "numFmt":
            self._codes[int(attributes["numFmtId"])] = attributes.get("formatCode", "")[:_LONGEST_FORMAT]
        elif self._list == "fonts" and name == "font":
            self._fonts.append(0)
        elif self._list == "fonts":
            self._fonts[-1] |= trait_of(name, attributes)
        elif self._list == "cellXfs" and name == "xf":
            number, font = int(attributes.get("numFmtId", 0)), int(attributes.get("fontId", 0))
            traits = self._fonts[font] if font < len(self._fonts) else 0
            self.styles[str(len(self.styles))] = _style(traits, number, self._codes.get(number), self._from_1904)

    def end(self, name: str, text: str) -> None:
        if name == self._list:
            self._list = ""


@lru_cache(maxsize=1024)
def _style(font: int, number: int, code: str | None, from_1904: bool) -> Style:
    if code is None and number in _DATES:
        return Style(font, True, partial(_date, from_1904, number == 46))
    if (code is None and number == 0) or code == "General":
        return Style(font)
    # Importing openpyxl takes longer than reading most workbooks.
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format

    code = code or _MONEY.get(number) or BUILTIN_FORMATS.get(number, "General")
    if is_date_format(code):
        return Style(font, True, partial(_date, from_1904, is_timedelta_format(code)))
    return Style(font, False, number_writer(code))


def _date(from_1904: bool, duration: bool, stored: str) -> str:
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    try:
        moment = from_excel(float(stored), MAC_EPOCH if from_1904 else WINDOWS_EPOCH, duration)
    except OverflowError:
        return general(stored)
    if isinstance(moment, timedelta):
        minutes, seconds = divmod(round(abs(moment.total_seconds())), 60)
        return f"{'-' if moment.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(moment.date() if isinstance(moment, datetime) and moment.time() == time() else moment)
