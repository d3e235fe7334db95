"""A limit on work in progress, such as the calls in flight to one model."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from assay.models.fair_queue import FairQueue
from assay.models.faults import RetryPolicy, Withdrawn


class _Waiter(NamedTuple):
    limit: int
    wanted: Callable[[], bool]
    turn: asyncio.Future[bool]


class Slots:
    """A semaphore at which runs take turns. Each caller brings its limit, since runs may differ in theirs."""

    def __init__(self, poll: float = RetryPolicy.poll) -> None:
        self._poll = poll
        self._taken = 0
        self._waiting: FairQueue[_Waiter] = FairQueue()
        self._sweeping = False

    @asynccontextmanager
    async def one_of(self, limit: int, wanted: Callable[[], bool] = lambda: True) -> AsyncIterator[None]:
        await self.acquire(limit, wanted)
        try:
            yield
        finally:
            self.release()

    async def acquire(self, limit: int, wanted: Callable[[], bool]) -> None:
        """Raises `Withdrawn` if `wanted()` turns false meanwhile: the calls ahead may take minutes."""
        if self._taken < limit and not self._waiting:
            self._taken += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.join(_Waiter(limit, wanted, turn))
        self._sweep_soon()
        try:
            if not await turn:
                raise Withdrawn
        except asyncio.CancelledError:
            if not turn.cancelled() and turn.result():
                self._taken -= 1
            self._admit()
            raise

    def release(self) -> None:
        self._taken -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting:
            limit, _, turn = self._waiting.first
            if not turn.done():
                if self._taken >= limit:
                    return
                self._taken += 1
                turn.set_result(True)
            self._waiting.pop()

    def _sweep_soon(self) -> None:
        if self._waiting and not self._sweeping:
            self._sweeping = True
            asyncio.get_running_loop().call_later(self._poll, self._sweep)

    def _sweep(self) -> None:
        self._sweeping = False
        self._waiting.keep(_stays)
        self._admit()
        self._sweep_soon()


def _stays(waiter: _Waiter) -> bool:
    if not waiter.turn.done() and not waiter.wanted():
        waiter.turn.set_result(False)
    return not waiter.turn.done()
