"""Criteria as people read and name them."""

import re
import unicodedata

from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.v1.domain_pb2 import MetCriteria, ReplyCheck

_NONE = ("0", "none", "无", "[]")
_NUMBERS = re.compile(r"\[?(?:[0-9]{1,6}+[\s,;、]*+)++\]?")


def check_text(check: ReplyCheck) -> str:
    points = f"({check.points:+g}) " if check.HasField("points") else ""
    return points + check.name + f" — {check.reason}" * bool(check.reason)


def read_met(typed: str) -> MetCriteria:
    """From "1 3", "1, 3" or "none"."""
    text = unicodedata.normalize("NFKC", typed).strip().casefold()
    if text in _NONE:
        return MetCriteria()
    if not _NUMBERS.fullmatch(text):
        raise RowError(f'the criteria met are {quoted(typed)}. Write their numbers, as in "1 3", or "none".')
    return MetCriteria(numbers=map(int, re.findall("[0-9]+", text)))
