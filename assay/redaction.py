"""Takes keys, addresses and a machine's paths out of what is meant to be passed on."""

import json
import re
from typing import Any

LEFT_OUT = "…"

_ADDRESS = re.compile(r"""\b[a-z][a-z0-9+.-]{0,20}://[^\s"'<>]*[^\s"'<>.,;:)]""", re.IGNORECASE)
_PATH_START = r"(?:[~.]{0,2}/|[A-Za-z]:[\\/]|\\\\)"
_WHOLE_PATH = re.compile(rf"{_PATH_START}(?:.*[\\/])?([^\\/]+)[\\/]*")
_FOLDERS_IN_TEXT = re.compile(rf"""(?<![^\s"'(=]){_PATH_START}[^\s"']+[\\/]""")
_SECRET_NAME = re.compile(r"(?:^|[-_]|api)(?:key|token|secret|password|authorization|cookie|credentials?)$", re.I)


def redacted_name(name: str) -> str:
    """A model is often served under the path of its weights."""
    path = _WHOLE_PATH.fullmatch(name)
    return f"{LEFT_OUT}/{path[1]}" if path else _ADDRESS.sub(LEFT_OUT, name)


def redacted_text(text: str) -> str:
    return _FOLDERS_IN_TEXT.sub(f"{LEFT_OUT}/", _ADDRESS.sub(LEFT_OUT, text))


def redacted_json(text: str) -> str:
    return text and json.dumps(_redacted(json.loads(text)), ensure_ascii=False)


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: LEFT_OUT if _SECRET_NAME.search(name) else _redacted(one) for name, one in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redacted_name(value) if isinstance(value, str) else value
