"""Lists and objects that were written into a cell, as JSON or as Python prints them."""

import ast
import re
import warnings

from assay.domain.json_values import RowError, parse_json
from assay.domain.limits import ITEM_BYTES

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_STRINGS = re.compile(rf"\[\s*+{_STRING}(?:[\s,]++{_STRING})*+\s*+\]")
# Python reads '\frac' as a form feed and "rac", so a person's LaTeX must not pass for its output.
_FOREIGN_ESCAPE = re.compile(r"""\\[^\\'"ntrxuU]""")


def literal_of(text: str) -> object:
    """None if the text is neither a list nor an object."""
    if not text.startswith(("[", "{")) or len(text) > ITEM_BYTES:
        return None
    try:
        return parse_json(text)
    except RowError:
        if _FOREIGN_ESCAPE.search(text.replace("\\\\", "")):
            return None
    if _STRINGS.fullmatch(text):
        # NumPy prints no commas, and Python would join the strings.
        text = f"[{','.join(re.findall(_STRING, text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return value if isinstance(value, list | dict) else None
