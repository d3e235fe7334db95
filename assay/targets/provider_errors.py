"""What a provider's error means."""

import re
import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any

from assay.targets.faults import EXAMINED_CHARS, Fault, FaultKind


@dataclass(frozen=True)
class _Rule:
    kind: FaultKind
    provider: str | None
    statuses: list[int] | None
    cue: re.Pattern[str]


_TABLE = tomllib.loads(Path(__file__).with_name("errors.toml").read_text(encoding="utf-8"))
_RULES = [
    _Rule(FaultKind(row["kind"]), row.get("provider"), row.get("status"), re.compile(row.get("cue", ""), re.I))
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
        details = str(error.get("details") or "")[:EXAMINED_CHARS]
        if status == 200 and isinstance(code := error.get("code"), int) and 400 <= code < 600:
            meant = code
    said = said[:EXAMINED_CHARS]
    # OpenRouter's 402 passes by itself when it says how long to wait.
    passes = provider == "openrouter" and meant == 402 and retry_after is not None
    kind = FaultKind.THROTTLED if passes else _kind(provider, meant, f"{said} {details}")
    return Fault(kind, f"HTTP {status}: {said}" if said else f"HTTP {status}", retry_after)


def _kind(provider: str, status: int, said: str) -> FaultKind:
    for rule in _RULES:
        applies = rule.provider in (None, provider) and (not rule.statuses or status in rule.statuses)
        if applies and rule.cue.search(said):
            return rule.kind
    return FaultKind.REJECTED if 400 <= status < 500 else FaultKind.TRANSIENT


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
