"""Finds a poison message, one that crashes its consumer, among the others that were in progress with it.

The broker's delivery count cannot tell a crash from a redelivery or a leader election. So from a message's second
delivery on, its crash count is raised before it is handled, and lowered again if the process survives. After each
crash, fewer messages are handled beside it, and for its last try it runs alone.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Generic

from assay.bus.base import M
from assay.bus.blob_store import BlobStore
from assay.bus.broker import REQUEST_SECONDS
from assay.bus.puller import Delivery
from assay.errors import UnavailableError

_AT_ONCE = {1: 32, 2: 1}
"""By crash count, how many suspected messages are handled at once, beside ordinary work."""
_ALONE = 3
POISONOUS = 4


@dataclass(eq=False, slots=True)
class Work(Generic[M]):
    delivery: Delivery
    payload: bytes
    event: M
    crashes: int | None = None
    """None unless it, or a copy of it, has been delivered before."""


class PoisonDetector:
    def __init__(self, crashes: BlobStore) -> None:
        self._crashes = crashes
        self._in_hand: dict[bytes, int] = {}
        self._lanes = {count: asyncio.Semaphore(width) for count, width in _AT_ONCE.items()}
        self._admission = asyncio.Lock()
        self._running = 0
        self._idle = asyncio.Event()

    async def look_up(self, works: Sequence[Work[M]]) -> None:
        again = [work for work in works if work.delivery.times > 1]
        for work, crashes in zip(again, await asyncio.gather(*(self._read(w.delivery) for w in again)), strict=True):
            self._in_hand[work.payload] = max(crashes, self._in_hand.get(work.payload, 0))
        # A planner's fresh copy of a suspect would otherwise kill each new process before the suspect had its turn.
        for work in works if self._in_hand else ():
            work.crashes = self._in_hand.get(work.payload)

    def release(self, works: Sequence[Work[M]]) -> None:
        for work in works:
            if work.crashes is not None:
                self._in_hand.pop(work.payload, None)

    @asynccontextmanager
    async def turn(self, crashes: int) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if crashes in self._lanes:
                await stack.enter_async_context(self._lanes[crashes])
            if crashes >= _ALONE:
                await stack.enter_async_context(self._admission)
                while self._running:
                    self._idle.clear()
                    await self._idle.wait()
            else:
                async with self._admission:
                    self._running += 1
                stack.callback(self._leave)
            yield

    @asynccontextmanager
    async def counting_crash(self, works: Sequence[Work[M]]) -> AsyncIterator[None]:
        before = {work.delivery.key: work.crashes for work in works if work.crashes is not None}
        try:
            await self._crashes.put({key: b"%d" % (count + 1) for key, count in before.items()})
            yield
        finally:
            # Bounded, since a process that is stopping cannot wait for a broker.
            with suppress(TimeoutError, UnavailableError):
                async with asyncio.timeout(REQUEST_SECONDS):
                    await self._crashes.put({key: b"%d" % count for key, count in before.items()})

    def _leave(self) -> None:
        self._running -= 1
        if not self._running:
            self._idle.set()

    async def _read(self, delivery: Delivery) -> int:
        blob = await self._crashes.get(delivery.key)
        return int(blob.value) if blob else 0
