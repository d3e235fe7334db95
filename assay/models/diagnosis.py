"""What a provider's error means, and how to quote it safely."""

import re
import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import StrEnum
from pathlib import Path
from typing import Any

from assay.v1.domain_pb2 import Reply

_QUOTED_CHARS = 300
_EXAMINED_CHARS = 4000
_KEY_FRAGMENT = 8


class Kind(StrEnum):
    # Worth another try.
    PASSING = "passing"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    THROTTLED = "throttled"
    UNREACHABLE = "unreachable"
    # Final for this request.
    MODERATED = "moderated"
    CUT_OFF = "cut_off"
    REQUEST = "request"
    REJECTED = "rejected"
    # Final for the endpoint, unless other requests succeed.
    FORBIDDEN = "forbidden"
    PARAMETERS = "parameters"
    TLS = "tls"
    NOT_AN_API = "not_an_api"
    # Final for the endpoint.
    NO_KEY = "no_key"
    KEY = "key"
    BALANCE = "balance"
    ACCOUNT = "account"
    MODEL = "model"
    REDIRECT = "redirect"
    PROXY = "proxy"


@dataclass(frozen=True)
class Fault:
    """Why one attempt gave no reply. `detail` is the server's text: show it only through `quote`."""

    kind: Kind
    detail: str
    retry_after: float | None = None
    partial: Reply | None = None
    """The usage and the text that came all the same."""
    lost: bool = False
    """The model set to work, and its reply did not arrive whole."""


@dataclass(frozen=True)
class _Rule:
    kind: Kind
    provider: str | None
    statuses: list[int] | None
    cue: re.Pattern[str]


_TABLE = tomllib.loads(Path(__file__).with_name("errors.toml").read_text(encoding="utf-8"))
_RULES = [
    _Rule(Kind(row["kind"]), row.get("provider"), row.get("status"), re.compile(row.get("cue", ""), re.I))
    for row in _TABLE["rules"]
]
_FINISH_REASONS: Mapping[str, str] = _TABLE["finish_reasons"]


def meaning_of(finish_reason: str) -> str | None:
    """One of "cut_off", "refused" and "failed", or None for an ordinary end."""
    return _FINISH_REASONS.get(finish_reason.partition(":")[0].strip().lower())


def diagnose(provider: str, status: int, body: Any, retry_after: float | None = None) -> Fault:
    """Classify an error from its status and its body, which is parsed JSON or else text."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    said, details, meant = str(error or ""), "", status
    if isinstance(error, dict):
        fields = (str(error[field]) for field in ("code", "type", "message") if error.get(field))
        said = " ".join(dict.fromkeys(fields)) or said
        # OpenRouter's own message is only "Provider returned error".
        if isinstance(metadata := error.get("metadata"), dict) and metadata.get("raw"):
            said += f" ({metadata.get('provider_name') or 'cause'}: {metadata['raw']})"
        # Only here does Gemini say which of its quotas is used up.
        details = str(error.get("details") or "")[:_EXAMINED_CHARS]
        if status == 200 and isinstance(code := error.get("code"), int) and 400 <= code < 600:
            meant = code
    said = said[:_EXAMINED_CHARS]
    # OpenRouter's 402 passes by itself when it says how long to wait.
    passes = provider == "openrouter" and meant == 402 and retry_after is not None
    kind = Kind.THROTTLED if passes else _kind(provider, meant, f"{said} {details}")
    return Fault(kind, f"HTTP {status}: {said}" if said else f"HTTP {status}", retry_after)


def _kind(provider: str, status: int, said: str) -> Kind:
    for rule in _RULES:
        applies = rule.provider in (None, provider) and (not rule.statuses or status in rule.statuses)
        if applies and rule.cue.search(said):
            return rule.kind
    return Kind.REJECTED if 400 <= status < 500 else Kind.PASSING


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait, if it says so legibly."""
    for header, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(header, "").strip()):
            return float(value) * scale
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def quote(text: str, key: str) -> str:
    """One short printable line, without the key, any long part of it, or credentials in a URL."""
    text = text[:_EXAMINED_CHARS]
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
    text = re.sub(r"://[^/\s]*@", "://", text)
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= _QUOTED_CHARS else line[:_QUOTED_CHARS] + "…"
