"""Who is calling."""

from collections.abc import Callable
from dataclasses import dataclass

from assay.domain.vocabulary import DEFAULT_TEAM


@dataclass(frozen=True)
class Limits:
    upload_mb: int
    items: int
    answers: int
    runs: int
    calls: int


@dataclass(frozen=True)
class Caller:
    team: str = DEFAULT_TEAM
    listening: Callable[[], bool] = lambda: True
    """False once a streaming call should end. It raises if the token has been revoked."""
    operator: bool = True
    """May act across teams: an operator's token, or the server's owner, or no authentication."""
    token: str = ""
    """The token's name, if there was one."""
    may_write: bool = True
    """False for a token of the role read."""
    anonymous: bool = False
    """Let in by a server that asks for nothing."""
    limits: Limits | None = None
    """None in an embedded process."""
