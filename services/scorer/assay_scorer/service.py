"""Runs the scorer."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

import structlog

from assay.bus import full_disk, topics
from assay.bus.base import Bus
from assay.store.database import Database
from assay.tasks import together, wait_for
from assay.v1.work_pb2 import RunEnded, VerdictReached, WorkStored
from assay_scorer.relay import Relay
from assay_scorer.revisions import runs_with_overrides, store_overrides, store_verdicts
from assay_scorer.totals import count_ending, store_ending

log = structlog.get_logger()

OVERRIDE_POLL_SECONDS = 0.2


class Scorer:
    """Without `publish`, events stay in the outbox, where `assay watch` still finds them."""

    def __init__(self, bus: Bus, database: Database, *, publish: bool) -> None:
        self._bus, self._database = bus, database
        self._relay = Relay(bus, database) if publish else None
        self._totalling: set[tuple[int, int]] = set()

    async def serve(self, stop: asyncio.Event) -> None:
        await together(
            self._bus.consume(topics.VERDICTS, self._score, capacity=1024, stop=stop),
            self._bus.consume(topics.ENDINGS, self._total, capacity=16, stop=stop),
            self._take_overrides(stop),
            full_disk.announce_while(lambda: self._database.full, self._bus, stop),
            *([self._relay.serve(stop)] if self._relay else []),
        )

    async def _score(self, events: Sequence[VerdictReached]) -> None:
        by_grading: dict[tuple[int, int], list[VerdictReached]] = defaultdict(list)
        for event in events:
            by_grading[event.answer.run_id, event.basis.grading].append(event)
        for (run_id, grading), verdicts in by_grading.items():
            stored = await self._database.write(store_verdicts, run_id, grading, verdicts)
            log.debug("verdicts stored", run=verdicts[0].answer.run, stored=stored, repeated=len(verdicts) - stored)
            await self._stored(run_id)

    async def _take_overrides(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            for run_id in await self._database.read(runs_with_overrides):
                await self._database.write(store_overrides, run_id)
                await self._stored(run_id)
            await wait_for(stop, OVERRIDE_POLL_SECONDS)

    async def _total(self, endings: Sequence[RunEnded]) -> None:
        for ended in endings:
            # The planner repeats itself while a large run is counted, and each copy would take up a thread.
            if (key := (ended.run_id, ended.epoch)) in self._totalling:
                continue
            self._totalling.add(key)
            try:
                if counted := await self._database.read(count_ending, ended):
                    await self._database.write(store_ending, ended, counted)
            finally:
                self._totalling.remove(key)
            await self._stored(ended.run_id)

    async def _stored(self, run_id: int) -> None:
        await self._bus.signal(topics.STORED, WorkStored(run_id=run_id))
        if self._relay:
            self._relay.wake()
