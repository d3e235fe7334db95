"""Reports each attempt at a model call to the run's planner. Under a budget, a call first waits for approval."""

import asyncio
import itertools
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from assay.bus import topics
from assay.bus.base import Bus
from assay.domain.cutoffs import reply_limits
from assay.domain.ids import model_key
from assay.domain.vocabulary import MeterState
from assay.models.faults import Unfunded
from assay.models.meter import Meter
from assay.models.prices import charges_for_calls
from assay.models.usage import WritingSpeed
from assay.tasks import wait_for
from assay.v1.domain_pb2 import Endpoint
from assay.v1.work_pb2 import AnswerRef, CallsFunded, MeterReading, MetersRead, Usage

REPEAT_SECONDS = 1.0
"""Signals may be lost, and planners replaced, so every meter is reported again this often."""
GATHER_SECONDS = 0.02
"""How long readings are held back to be batched, unless a call is waiting for approval."""
WAIT_SECONDS = 60.0
"""After so long without approval, a call is given back to the planner, which may have died."""
_POLL_SECONDS = 0.2
_YOUNG_SECONDS = 0.25
"""A younger call's age is mostly overhead, and says nothing of its length."""
_PER_SIGNAL = 1000


class RunMeter(Meter):
    def __init__(
        self,
        run_id: int,
        reading: MeterReading,
        changed: Callable[["RunMeter"], None],
        budgeted: bool,
        pace: WritingSpeed,
        limit: int | None,
    ) -> None:
        self._pace, self._limit, self._since = pace, limit, 0.0
        self.run_id, self.reading, self.used = run_id, reading, reading.used
        self._changed, self._budgeted = changed, budgeted
        self._answered = asyncio.Event()

    async def begin(self, request_bytes: int, wanted: Callable[[], bool]) -> bool:
        self.reading.attempt += 1
        self.reading.request_bytes = request_bytes
        self._enter(MeterState.WAITING if self._budgeted else MeterState.CALLING)
        if not self._budgeted:
            return True
        self._answered.clear()
        deadline = time.monotonic() + WAIT_SECONDS
        while not await wait_for(self._answered, _POLL_SECONDS) and wanted() and time.monotonic() < deadline:
            pass
        if self.reading.state == MeterState.CALLING and wanted():
            return True
        self._enter(MeterState.IDLE)
        if wanted():
            raise Unfunded
        return False

    def hold_up(self, *, queued: bool) -> None:
        self._enter(MeterState.QUEUED if queued else MeterState.CALLING)

    def end(self, usage: Usage | None) -> None:
        super().end(usage)
        if usage is not None and not usage.estimated:
            self._pace.add(usage.completion_tokens, time.monotonic() - self._since)
        self._enter(MeterState.IDLE)

    def answer(self, granted: int | None) -> None:
        if self.reading.state == MeterState.WAITING and granted in (None, self.reading.attempt):
            self.reading.state = MeterState.CALLING if granted else MeterState.IDLE
            self._since = time.monotonic()
            self._answered.set()

    def read(self) -> MeterReading:
        """The reading as of now, for the planner to charge if this process is killed."""
        seconds = time.monotonic() - self._since if self.reading.state == MeterState.CALLING else 0.0
        self.reading.likely_tokens = self._pace.likely_tokens(seconds, self._limit) if seconds > _YOUNG_SECONDS else 0
        return self.reading

    def _enter(self, state: MeterState) -> None:
        self.reading.state, self._since = state, time.monotonic()
        self._changed(self)


class Meters:
    """One worker's open meters. Each lasts from a call's first attempt until its reply or verdict is sent on."""

    def __init__(self, bus: Bus) -> None:
        self._bus, self.worker, self._numbers = bus, secrets.token_hex(6), itertools.count(1)
        self._open: dict[int, RunMeter] = {}
        self._changed: dict[int, RunMeter] = {}
        self._paces: defaultdict[str, WritingSpeed] = defaultdict(WritingSpeed)
        self._any_changed, self._awaited = asyncio.Event(), asyncio.Event()

    @asynccontextmanager
    async def reporting(self) -> AsyncIterator[None]:
        await self._bus.listen(topics.FUNDED, self._hear)
        reporter = asyncio.create_task(self._report_all())
        try:
            yield
        finally:
            reporter.cancel()
        await self._report(self._changed.values())

    def open(
        self,
        answer: AnswerRef,
        endpoint: Endpoint,
        *,
        budgeted: bool,
        grading: int | None = None,
        of_user: bool = False,
    ) -> Meter:
        if not charges_for_calls(endpoint):
            return Meter()
        reading = MeterReading(worker=self.worker, meter=next(self._numbers), slot=answer.slot, grading=grading)
        reading.item_type, reading.endpoint, reading.of_user = answer.item_type, endpoint.name, of_user
        pace, limit = self._paces[model_key(endpoint)], reply_limits(endpoint.body_json).highest
        return RunMeter(answer.run_id, reading, self._note, budgeted, pace, limit)

    def close(self, meters: Iterable[Meter], state: MeterState | None = None) -> None:
        """Without a `state`, the planner will find their charges in the database, and need not be told."""
        for meter in meters:
            if isinstance(meter, RunMeter) and meter.reading.attempt:
                self._changed.pop(meter.reading.meter, None)
                if state:
                    meter.reading.state = state
                    self._note(meter)
                del self._open[meter.reading.meter]

    async def abandon(self, meters: Iterable[Meter]) -> None:
        """Report these meters at once, so that the planner has their usage before it hears that the work failed."""
        self.close(meters, MeterState.ABANDONED)
        due, self._changed = self._changed, {}
        await self._report(due.values())

    def _note(self, meter: RunMeter) -> None:
        self._open[meter.reading.meter] = self._changed[meter.reading.meter] = meter
        self._any_changed.set()
        if meter.reading.state == MeterState.WAITING:
            self._awaited.set()

    def _hear(self, funded: CallsFunded) -> None:
        if funded.worker == self.worker:
            for number, attempt in [*funded.granted.items(), *dict.fromkeys(funded.refused).items()]:
                if meter := self._open.get(number):
                    meter.answer(attempt)

    async def _report_all(self) -> None:
        repeated = time.monotonic()
        while True:
            await wait_for(self._any_changed, REPEAT_SECONDS)
            await wait_for(self._awaited, GATHER_SECONDS)
            self._any_changed.clear()
            self._awaited.clear()
            due, self._changed = self._changed, {}
            if time.monotonic() - repeated >= REPEAT_SECONDS:
                due, repeated = self._open | due, time.monotonic()
            await self._report(due.values())

    async def _report(self, meters: Iterable[RunMeter]) -> None:
        by_run = defaultdict(list)
        for meter in meters:
            by_run[meter.run_id].append(meter.read())
        for run_id, readings in by_run.items():
            for start in range(0, len(readings), _PER_SIGNAL):
                read = MetersRead(run_id=run_id, readings=readings[start : start + _PER_SIGNAL])
                await self._bus.signal(topics.METERED, read)
