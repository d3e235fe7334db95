"""Liveness and readiness checks."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import structlog

from assay.tasks import together

if TYPE_CHECKING:
    from assay.store.database import Database

log = structlog.get_logger()

CHECK_SECONDS = 1.0
PATIENCE_SECONDS = 3.0
STALLED_SECONDS = 60.0
"""Longer than SQLite's wait for its write lock, which holds up the loop."""

Check = Callable[[], Awaitable[None]]
"""Raises while something that the service needs is away."""


class Health:
    """Checked on the service's loop, and read from any thread, so that a probe costs the database nothing."""

    def __init__(self, stop: asyncio.Event) -> None:
        self._stop = stop
        self._beat = time.monotonic()
        self._away: dict[str, bool] | None = None

    @property
    def alive(self) -> bool:
        # A migration may take long, and a restart would only begin it again.
        return self._away is None or time.monotonic() - self._beat < STALLED_SECONDS

    @property
    def obstacles(self) -> list[str]:
        """Why the service is not ready. No cause is given, as it may hold an address."""
        if self._away is None:
            return ["starting"]
        away = [f"{name} unreachable" for name, is_away in self._away.items() if is_away]
        return ["draining"] * self._stop.is_set() + ["stalled"] * (not self.alive) + away

    async def watch(self, checks: dict[str, Check], on_check: Callable[[bool], None] = lambda ready: None) -> None:
        """Run the checks until cancelled. The service begins ready, as start-up has just reached what it needs."""
        self._beat = time.monotonic()
        away = self._away = dict.fromkeys(checks, False)

        async def beat() -> None:
            while True:
                self._beat = time.monotonic()
                on_check(not self.obstacles)
                await asyncio.sleep(CHECK_SECONDS)

        await together(beat(), *(_follow(name, check, away) for name, check in checks.items()))


async def _follow(name: str, check: Check, away: dict[str, bool]) -> None:
    def note(cause: str | None) -> None:
        if cause is not None and not away[name]:
            log.warning("not ready", needs=name, cause=cause)
        elif cause is None and away[name]:
            log.info("ready again", needs=name)
        away[name] = cause is not None

    while True:
        # A check that hangs is waited for, not repeated, or its threads would pile up.
        overdue = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, note, "no answer")
        try:
            await check()
        except Exception as error:
            note(str(error) or "no answer")
        else:
            note(None)
        finally:
            overdue.cancel()
        await asyncio.sleep(CHECK_SECONDS)


def database_check(database: "Database") -> Check:
    def reach() -> None:
        with database.reading() as connection:
            connection.exec_driver_sql("SELECT 1 FROM runs LIMIT 1").all()

    return lambda: asyncio.to_thread(reach)
