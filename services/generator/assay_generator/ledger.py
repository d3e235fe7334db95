"""The calls of a run that are not charged yet, and which further ones its budget pays for. No I/O.

An attempt is funded only while the money would outlast the worst case of every call in flight. So only the last one
can pass the budget. Since funds go to attempts that are ready to start, whoever waits is waiting for a call to end.
"""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from assay.domain.vocabulary import MeterState
from assay.store.costs import Costs, Payer, payer_of
from assay.store.leases import LEASE_SECONDS
from assay.v1.work_pb2 import CallsFunded, MeterReading
from assay_generator.costs import worst_case

ROUNDING = 1e-9
_FUNDED = (MeterState.QUEUED, MeterState.CALLING)

Work = tuple[int | None, int]
"""A grading, or None for the asking of a model, and a slot."""


def work_of(reading: MeterReading) -> Work:
    return reading.grading if reading.HasField("grading") else None, reading.slot


@dataclass(slots=True)
class _Entry:
    reading: MeterReading
    heard: float
    untold: bool = False
    """It is funded, and its worker is still waiting to hear so."""


class Ledger:
    """On a server, workers can die alone. A meter that `lapses` is lost once it has been silent for a lease."""

    def __init__(self, *, lapses: bool) -> None:
        self._lapses = lapses
        self._open: dict[Work, dict[tuple[str, int], _Entry]] = {}
        self._lost: list[MeterReading] = []
        self.changed = False

    def readings(self) -> list[MeterReading]:
        return [entry.reading for entry in self._entries()]

    @property
    def used(self) -> float:
        return sum(reading.used.cost for reading in (*self.readings(), *self._lost))

    def knows(self, reading: MeterReading) -> bool:
        return (reading.worker, reading.meter) in self._open.get(work_of(reading), ())

    def hear(self, heard: MeterReading) -> None:
        entries, key = self._open.setdefault(work_of(heard), {}), (heard.worker, heard.meter)
        entry, old = _Entry(MeterReading(), time.monotonic()), entries.get(key)
        entry.reading.CopyFrom(heard)
        granted = old and (old.reading.attempt, old.reading.state) == (heard.attempt, MeterState.CALLING)
        if granted and heard.state == MeterState.WAITING:
            entry.reading.state, entry.untold = MeterState.CALLING, True
        self.changed |= old is None or old.reading != entry.reading
        entries[key] = entry

    def forget(self, stepped: Mapping[tuple[int, str], int]) -> None:
        """Drop the meters that were charged with a step: by slot and worker, those up to that number."""
        for (slot, worker), latest in stepped.items():
            entries = self._open.get((None, slot), {})
            for key in [key for key in entries if key[0] == worker and key[1] <= latest]:
                del entries[key]
                self.changed = True

    def settle(self, work: Work, *, charged: bool = True) -> None:
        """Where several workers had it, the result is taken to be that of the last one heard."""
        if entries := self._open.pop(work, {}).values():
            last = max(entries, key=lambda entry: entry.heard).reading.worker
            self._lost += [
                reading
                for reading in (entry.reading for entry in entries)
                if not charged or reading.worker != last or reading.state == MeterState.ABANDONED
            ]
            self.changed = True

    def take_lost(self) -> list[MeterReading]:
        """The meters that nobody else will charge."""
        silent = time.monotonic() - LEASE_SECONDS if self._lapses else float("-inf")
        for work, entries in list(self._open.items()):
            for key, entry in list(entries.items()):
                state = entry.reading.state
                if state == MeterState.ABANDONED or (entry.heard < silent and state != MeterState.DELIVERED):
                    self._lost.append(entries.pop(key).reading)
                    self.changed = True
            if not entries:
                del self._open[work]
        lost, self._lost = self._lost, []
        return lost

    def fund(self, budget: float, costs: Costs) -> tuple[list[CallsFunded], list[Work]]:
        """The answers to the waiting meters, and the work that no money is left for."""
        entries, longest = self._entries(), defaultdict[Payer, int](int)
        for entry in entries:
            payer = payer_of(entry.reading)
            longest[payer] = max(longest[payer], costs.tally(payer).longest, entry.reading.used.longest)
        seen = {payer: replace(costs.tally(payer), longest=tokens) for payer, tokens in longest.items()}

        def worst(reading: MeterReading) -> float:
            return worst_case(costs.endpoint_of(reading), reading.request_bytes, seen[payer_of(reading)])

        answers: dict[str, CallsFunded] = {}

        def answer(reading: MeterReading) -> CallsFunded:
            return answers.setdefault(reading.worker, CallsFunded(worker=reading.worker))

        refused = []
        if waiting := [entry for entry in entries if entry.reading.state == MeterState.WAITING]:
            left = budget * (1 - ROUNDING) - costs.spent - self.used
            free = left - sum(worst(entry.reading) for entry in entries if entry.reading.state in _FUNDED)
            # What was paid for gets its verdict before more is asked.
            for entry in sorted(waiting, key=lambda entry: not entry.reading.HasField("grading")):
                if left <= 0:
                    answer(entry.reading).refused.append(entry.reading.meter)
                    refused.append(work_of(entry.reading))
                    entry.reading.state = MeterState.IDLE
                elif free > 0:
                    free -= worst(entry.reading)
                    entry.reading.state, entry.untold, self.changed = MeterState.CALLING, True, True
        for entry in entries:
            if entry.untold:
                answer(entry.reading).granted[entry.reading.meter] = entry.reading.attempt
                entry.untold = False
        return list(answers.values()), refused

    def _entries(self) -> list[_Entry]:
        return [entry for entries in self._open.values() for entry in entries.values()]
