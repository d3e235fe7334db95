"""An item's points, as people type them: 5, 2.5, "5分", "2 marks" or "(3 pts)"."""

import re
import unicodedata
from collections.abc import Mapping

from assay.domain.json_values import RowError
from assay.domain.scores import POINTS_RANGE, are_points
from assay.domain.text import quoted
from assay.readers.values import text_or_json

_POINTS = re.compile(
    r"[(【]?\s*(?:共|每题|本题)?(\d{0,9}\.?\d{1,20}(?:e-?\d\d?)?|\d{1,9},\d\d?)\s*(?:分|marks?|points?|pts?\.?)?\s*[)】]?"
)


def read_points(value: object, field: str = "points") -> float | None:
    """None stands for the default of 1, so that writing it out changes no item."""
    if isinstance(value, Mapping) and "final" in value:  # The `marks` that a judge gave, in an export.
        return None
    text = text_or_json(value, field)
    found = _POINTS.fullmatch(unicodedata.normalize("NFKC", text[:60]).strip().lower())
    if not found or not are_points(points := float(found[1].replace(",", "."))):
        raise RowError(
            f"the points are {quoted(text)}. Write what the item is worth, as one number {POINTS_RANGE}, or leave it "
            "empty for 1. If the column means something else, such as the marks that a reply got, give "
            "--column NAME=tag."
        )
    return None if points == 1 else points
