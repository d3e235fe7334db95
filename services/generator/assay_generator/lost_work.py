"""Work that did not come back, and when to stop sending it."""

import time
from collections import Counter
from collections.abc import Callable, Collection
from typing import Generic, TypeVar

from assay.bus import topics
from assay.messages import msg
from assay.store.leases import LEASE_SECONDS, RENEW_SECONDS

TRIES = 8
"""Each waits out a lease, so work is given up after two minutes."""
HOPELESS = 16
"""So many given up with nothing coming back between them, and the rest would fare no better."""
_LONGEST_STEP_SECONDS = 1.0

Awaited = TypeVar("Awaited")

WAY_OUT = msg(
    "`assay set-aside list` shows what could not be handled; if it shows nothing, check that every "
    "service is running. Then use `assay set-aside retry`, or run the same command again."
)


class Lane(Generic[Awaited]):
    """The work that one model or grading has out, by slot, and what pauses it. `work` names it for the user."""

    def __init__(self, number: int, work: str, out: dict[int, Awaited]) -> None:
        self.number, self._work, self.out = number, work, out
        self.problem = ""
        self._given_up: set[int] = set()
        self._misses: Counter[int] = Counter()
        self._in_a_row = 0

    @property
    def _paused(self) -> bool:
        return bool(self.problem) or self._in_a_row >= HOPELESS

    @property
    def problems(self) -> list[str]:
        if not self._given_up:
            return [self.problem]
        lost = msg(
            "{count:,} of the {work} were set aside or never came back. {way_out}",
            count=len(self._given_up),
            work=self._work,
            way_out=WAY_OUT,
        )
        return [self.problem, lost]

    def give_up(self, slot: int) -> None:
        if self.out.pop(slot, None) is not None:
            self._given_up.add(slot)

    def _missed(self, slot: int) -> None:
        self._misses[slot] += 1
        if self._misses[slot] == TRIES:
            self._given_up.add(slot)
            self._in_a_row += 1

    def _arrived(self, slot: int) -> None:
        self._in_a_row = 0
        self._misses.pop(slot, None)
        self._given_up.discard(slot)


def report_seconds() -> float:
    """Time in which every living judge says what it holds."""
    return 3 * topics.JUDGING_SECONDS


class Holders:
    """Which judge has which slots. A redelivery, or a planner that could not hear a judge, gives one to a second."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[float, set[int]]] = {}

    def hear(self, judge: str, slots: set[int]) -> set[int]:
        """Those of the judge's slots that another had first."""
        now = time.monotonic()
        self._held = {name: held for name, held in self._held.items() if name != judge and now < held[0]}
        taken = {slot for _, theirs in self._held.values() for slot in slots & theirs}
        self._held[judge] = now + report_seconds(), slots - taken
        return taken

    def forget(self, slots: Collection[int]) -> None:
        for _, held in self._held.values():
            held.difference_update(slots)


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
