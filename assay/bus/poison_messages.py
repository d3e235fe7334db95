"""Finding the message that kills its consumer among those that were merely in hand with it.

The broker's count of deliveries cannot tell a crash from a hand-back or an election. So from its second delivery
on, a message is written down as a death before it is handled, and that is taken back if the process lives. With
each death it gets less company, and the last one happens alone.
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

_COMPANY = {1: 32, 2: 1}
"""How many messages with so many deaths are handled at once, beside ordinary work."""
_ALONE = 3
CONVICTED = 4


@dataclass(eq=False, slots=True)
class Work(Generic[M]):
    delivery: Delivery
    payload: bytes
    event: M
    deaths: int | None = None
    """None unless it is a suspect."""


class Suspects:
    def __init__(self, deaths: BlobStore) -> None:
        self._deaths = deaths
        self._in_hand: dict[bytes, int] = {}
        self._lanes = {count: asyncio.Semaphore(width) for count, width in _COMPANY.items()}
        self._door = asyncio.Lock()
        self._running = 0
        self._quiet = asyncio.Event()

    async def look_up(self, works: Sequence[Work[M]]) -> None:
        again = [work for work in works if work.delivery.count > 1]
        for work, deaths in zip(again, await asyncio.gather(*(self._read(w.delivery) for w in again)), strict=True):
            self._in_hand[work.payload] = max(deaths, self._in_hand.get(work.payload, 0))
        # A planner's fresh copy of a suspect would otherwise kill each new process before the suspect had its turn.
        for work in works if self._in_hand else ():
            work.deaths = self._in_hand.get(work.payload)

    def release(self, works: Sequence[Work[M]]) -> None:
        for work in works:
            if work.deaths is not None:
                self._in_hand.pop(work.payload, None)

    @asynccontextmanager
    async def turn(self, deaths: int) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if deaths in self._lanes:
                await stack.enter_async_context(self._lanes[deaths])
            if deaths >= _ALONE:
                await stack.enter_async_context(self._door)
                while self._running:
                    self._quiet.clear()
                    await self._quiet.wait()
            else:
                async with self._door:
                    self._running += 1
                stack.callback(self._leave)
            yield

    @asynccontextmanager
    async def watching(self, works: Sequence[Work[M]]) -> AsyncIterator[None]:
        before = {work.delivery.key: work.deaths for work in works if work.deaths is not None}
        try:
            await self._deaths.put({key: b"%d" % (count + 1) for key, count in before.items()})
            yield
        finally:
            # Bounded, since a process that is stopping cannot wait for a broker.
            with suppress(TimeoutError, UnavailableError):
                async with asyncio.timeout(REQUEST_SECONDS):
                    await self._deaths.put({key: b"%d" % count for key, count in before.items()})

    def _leave(self) -> None:
        self._running -= 1
        if not self._running:
            self._quiet.set()

    async def _read(self, delivery: Delivery) -> int:
        blob = await self._deaths.get(delivery.key)
        return int(blob.value) if blob else 0
