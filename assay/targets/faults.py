"""Why an attempt gave no reply, and how to quote it safely."""

import re
from dataclasses import dataclass
from enum import StrEnum

from assay.redaction import without_key
from assay.v1.domain_pb2 import Reply

EXAMINED_CHARS = 4000
_QUOTED_CHARS = 300


class FaultKind(StrEnum):
    # Worth another try.
    TRANSIENT = "passing"  # The values are labels in operators' dashboards.
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    THROTTLED = "throttled"
    UNREACHABLE = "unreachable"
    # Final for this request.
    MODERATED = "moderated"
    CUT_OFF = "cut_off"
    REQUEST = "request"
    REJECTED = "rejected"
    NO_TEXT = "no_text"
    # Final for the endpoint, unless other requests succeed.
    FORBIDDEN = "forbidden"
    PARAMETERS = "parameters"
    TLS = "tls"
    NOT_AN_API = "not_an_api"
    # Final for the endpoint.
    SETUP = "setup"
    UNFIT = "unfit"
    NO_KEY = "no_key"
    KEY = "key"
    BALANCE = "balance"
    ACCOUNT = "account"
    MODEL = "model"
    OTHER_API = "other_api"
    REDIRECT = "redirect"
    PROXY = "proxy"


@dataclass
class Fault(Exception):
    """Why one attempt gave no reply. `detail` may hold the key or a server's text: show it only through `quote`."""

    kind: FaultKind
    detail: str
    retry_after: float | None = None
    partial: Reply | None = None
    """The usage and the text that came all the same."""
    lost: bool = False
    """The model set to work, and its reply did not arrive whole."""

    def __post_init__(self) -> None:
        self.kind, self.detail = FaultKind(self.kind), str(self.detail)
        self.retry_after = None if self.retry_after is None else float(self.retry_after)


def quote(text: str, key: str) -> str:
    """One short printable line, without the key, any long part of it, or credentials in a URL."""
    text = without_key(text[:EXAMINED_CHARS], key)
    text = re.sub(r"://[^/\s]*@", "://", text)
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= _QUOTED_CHARS else line[:_QUOTED_CHARS] + "…"
