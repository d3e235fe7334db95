"""What a spreadsheet's cell can hold, and how text stays text in a CSV file."""

import re

from assay.domain.text import printable

SHEET_ROWS = 1_048_576
CELL_UNITS = 32_000
"""Excel takes 32,767 UTF-16 units. The rest is room for an apostrophe or a remark."""
FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")

_KEPT_AT_EACH_END = 7_900
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# What a spreadsheet would show as something else: 1/2 as a date, 1.50 as 1.5, 007 as 7.
_RETYPED = re.compile(r"(?!(?:0|[1-9]\d{0,10})\Z)(?=\D*\d)[\d\s.,:/%$¥()eE+\-]{1,40}\Z")


def fits(text: str) -> bool:
    return 2 * len(text) <= CELL_UNITS or len(text.encode("utf-16-le")) <= 2 * CELL_UNITS


def csv_text(text: str, whole_in: str) -> tuple[str, bool]:
    """The cell, and whether it was cut. `whole_in` says where a reader finds all of it."""
    text = _CONTROL.sub(lambda found: printable(found[0]), text)
    # Excel would spill the rest into a new row, where it could be read as a formula.
    if cut := not fits(text):
        remark = f"[{len(text) - 2 * _KEPT_AT_EACH_END:,} characters are left out. {whole_in} has them.]"
        text = f"{text[:_KEPT_AT_EACH_END]}\n{remark}\n{text[-_KEPT_AT_EACH_END:]}"
    return f"'{text}" if FORMULA.match(text) or _RETYPED.match(text) else text, cut
