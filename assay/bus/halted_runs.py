"""Tracks cancelled and stopped runs, so that a worker can skip their queued work and abort their calls."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from assay.bus import topics
from assay.bus.base import Bus
from assay.models.faults import Withdrawn
from assay.v1.work_pb2 import AnswerRef, RunHalted

T = TypeVar("T")


class HaltedRuns:
    def __init__(self, stop: asyncio.Event) -> None:
        self._stop = stop
        self._halted: dict[int, int] = {}
        self._calls: dict[asyncio.Timeout, AnswerRef] = {}

    async def follow(self, bus: Bus) -> None:
        await bus.listen(topics.HALTED, self._note)

    def wanted(self, answer: AnswerRef) -> bool:
        return not self._stop.is_set() and answer.epoch > self._halted.get(answer.run_id, 0)

    async def unless_abandoned(self, answer: AnswerRef, call: Awaitable[T]) -> T:
        """Raises `Withdrawn`, with the call cut off, once a forced cancel has ended its run."""
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._calls[deadline] = answer
                return await call
        except TimeoutError:
            if deadline.expired():
                raise Withdrawn from None
            raise
        finally:
            del self._calls[deadline]

    def _note(self, halt: RunHalted) -> None:
        self._halted[halt.run_id] = max(halt.epoch, self._halted.get(halt.run_id, 0))
        for deadline, answer in self._calls.items() if halt.abandoned else ():
            if answer.run_id == halt.run_id and answer.epoch <= halt.epoch and not deadline.expired():
                deadline.reschedule(0)
