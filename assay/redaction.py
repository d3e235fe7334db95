"""Takes keys, addresses and a machine's paths out of what is meant to be passed on."""

import json
import os
import re
from typing import Any

LEFT_OUT = "…"

_ADDRESS = re.compile(r"""\b[a-z][a-z0-9+.-]{0,20}://[^\s"'<>]*[^\s"'<>.,;:)]""", re.IGNORECASE)
_PATH_START = r"(?:[~.]{0,2}/|[A-Za-z]:[\\/]|\\\\)"
_WHOLE_PATH = re.compile(rf"{_PATH_START}(?:.*[\\/])?([^\\/]+)[\\/]*")
_FOLDERS_IN_TEXT = re.compile(rf"""(?<![^\s"'(=]){_PATH_START}[^\s"']+[\\/]""")
_SECRET_NAME = re.compile(r"(?:^|[-_]|api)(?:key|token|secret|password|authorization|cookie|credentials?)$", re.I)
_SECRET_VARIABLE = re.compile(r"KEY|TOKEN(?!S|IZER)|SECRET|PASS(WORD|WD|$)|CREDENTIAL|AUTH(?!OR$)|COOKIE", re.I)
_WRITTEN_KEY = re.compile(
    r"""\b(?:sk|pk|hf|gsk|ghp)[-_][\w*.-]{8,}|(?<=Bearer )[\w.~+/=-]{8,}"""
    r"""|((?:key|token|secret|password)['"]?\s?[=:]\s?['"])[^'"\s]{8,}""",
    re.IGNORECASE,
)
_KEY_FRAGMENT = 8
_KEPT_START = 8000


def without_key(text: str, key: str) -> str:
    if len(key) >= _KEY_FRAGMENT:
        # Providers echo keys whole, shortened or with the middle starred out.
        parts = {key[start : start + _KEY_FRAGMENT] for start in range(len(key) - _KEY_FRAGMENT + 1)}
        text = re.sub(
            r"[\w*./+=~-]+",
            lambda word: "[key]" if any(part in word[0] for part in parts) else word[0],
            text.replace(key, "[key]"),
            flags=re.ASCII,
        )
    elif key:
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(key)}(?![A-Za-z0-9])", "[key]", text)
    return text


def without_secrets(text: str) -> str:
    """Assay cannot know which keys a function uses, so it removes all that the environment holds or that look so."""
    if len(text) > 4 * _KEPT_START:
        text = f"{text[:_KEPT_START]}…{text[-3 * _KEPT_START :]}"
    text = text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    for name, value in list(os.environ.items()):
        if _SECRET_VARIABLE.search(name) and len(value.strip()) >= 6 and not value.startswith("/"):
            text = without_key(text, value.strip())
    return redacted_text(_WRITTEN_KEY.sub(r"\1[key]", text))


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
