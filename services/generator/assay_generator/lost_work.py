"""Work that did not come back, and when to stop sending it."""

import time
from collections import Counter
from collections.abc import Callable

from assay.messages import msg
from assay.store.leases import LEASE_SECONDS, RENEW_SECONDS

TRIES = 8
"""Each waits out a lease, so work is given up after two minutes."""
HOPELESS = 16
"""So many given up with nothing coming back between them, and the rest would fare no better."""
_LONGEST_STEP_SECONDS = 1.0

WAY_OUT = msg(
    "`assay set-aside list` shows what could not be handled; if it shows nothing, check that every "
    "service is running. Then use `assay set-aside retry`, or run the same command again."
)


class Losses:
    """Of one model or grading, by slot."""

    def __init__(self) -> None:
        self.given_up: set[int] = set()
        self._misses: Counter[int] = Counter()
        self._in_a_row = 0

    @property
    def hopeless(self) -> bool:
        return self._in_a_row >= HOPELESS

    def missed(self, slot: int) -> None:
        self._misses[slot] += 1
        if self._misses[slot] == TRIES:
            self.given_up.add(slot)
            self._in_a_row += 1

    def arrived(self, slot: int) -> None:
        self._in_a_row = 0
        self._misses.pop(slot, None)
        self.given_up.discard(slot)

    def problems(self, work: str) -> list[str]:
        if not self.given_up:
            return []
        return [
            msg(
                "{count:,} of the {work} were set aside or never came back. {way_out}",
                count=len(self.given_up),
                work=work,
                way_out=WAY_OUT,
            )
        ]


class Outages:
    """Times when nothing could be written, in which the askers' claims lapse although they are alive."""

    def __init__(self, disk_full: Callable[[], bool]) -> None:
        self._disk_full = disk_full
        self._wrote_at, self._renewed_by = time.monotonic(), 0.0

    def lately(self) -> bool:
        """Whether the askers have yet to get their chance to renew. Ask at each of the planner's reports."""
        before, self._wrote_at = self._wrote_at, time.monotonic()
        if self._disk_full() or self._wrote_at - before > LEASE_SECONDS - 2 * RENEW_SECONDS:
            self._renewed_by = self._wrote_at + 2 * RENEW_SECONDS
        return self._wrote_at < self._renewed_by


class Silence:
    """How long nothing has been heard. It stands still while the planner itself waits for the database or broker."""

    def __init__(self) -> None:
        self._seconds, self._looked_at = 0.0, time.monotonic()

    def end(self) -> None:
        self._seconds, self._looked_at = 0.0, time.monotonic()

    def seconds(self) -> float:
        before, self._looked_at = self._looked_at, time.monotonic()
        self._seconds += min(self._looked_at - before, _LONGEST_STEP_SECONDS)
        return self._seconds
