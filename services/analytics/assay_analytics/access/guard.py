"""Lets calls in, and keeps watch over those that last."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Lock

from assay.errors import LimitError
from assay.messages import msg
from assay.store.database import Database
from assay_analytics.access.roles import Auth, Role, authorize
from assay_analytics.caller import Caller, Limits

RECHECK_SECONDS = 1.0


class Guard:
    def __init__(self, database: Database, auth: Auth, limits: Limits, owners_secret: str = "") -> None:
        self._database, self._limits = database, limits
        self._authorize = partial(authorize, database, auth, owners_secret=owners_secret)
        self._lock = Lock()
        self._open: Counter[tuple[str, str]] = Counter()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def admitted(
        self, authorization: str, needs: Role, connected: Callable[[], bool], *, stream: bool
    ) -> Iterator[Caller]:
        caller = self._authorize(authorization, needs)
        checked = time.monotonic()

        def listening() -> bool:
            nonlocal checked
            if time.monotonic() - checked >= RECHECK_SECONDS:
                self._authorize(authorization, needs)
                checked = time.monotonic()
            return connected()

        # Counted apart, so that a team whose streams are all taken can still revoke the token that holds them.
        with self._counted(caller, "streams" if stream else "calls"):
            yield replace(caller, listening=listening, limits=self._limits)

    @contextmanager
    def _counted(self, caller: Caller, kind: str) -> Iterator[None]:
        key = caller.team, kind
        with self._lock:
            # The limit is for teams, not for the server's owner.
            if caller.token and self._open[key] >= self._limits.calls:
                raise LimitError(
                    msg(
                        'The team "{team}" has {open} {kind} open, which is this server\'s limit '
                        "(ASSAY_MAX_CALLS). End one, and try again.",
                        team=caller.team,
                        open=self._open[key],
                        kind=kind,
                    )
                )
            self._open[key] += 1
        try:
            yield
        finally:
            with self._lock:
                self._open[key] -= 1
