"""Small pieces of asyncio that every service needs."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

T = TypeVar("T")


async def wait_for(event: asyncio.Event, seconds: float) -> bool:
    """Wait until `event` is set or the time is up, and say whether it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def together(*coroutines: Coroutine[Any, Any, None]) -> None:
    """Run all to their end. The first to fail cancels the rest, and its own error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in coroutines:
                group.create_task(coroutine)
    except ExceptionGroup as errors:
        error = errors.exceptions[0]
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__


async def alongside(work: Coroutine[Any, Any, None], chore: Callable[[], Awaitable[None]], every: float) -> None:
    """Do `chore` at intervals for as long as `work` runs."""
    done = asyncio.Event()

    async def working() -> None:
        await work
        done.set()

    async def repeating() -> None:
        while not await wait_for(done, every):
            await chore()

    await together(working(), repeating())


class Batcher(Generic[T]):
    """Passes on together whatever is put while the last batch is on its way, and adds no delay."""

    def __init__(self, flush: Callable[[Sequence[T]], Awaitable[None]]) -> None:
        self._flush = flush
        self._values: list[T] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._flusher: asyncio.Task[None] | None = None

    async def put(self, value: T) -> None:
        """Return once `value` has been flushed. Cancelling the caller does not take the value back."""
        waiter = asyncio.get_running_loop().create_future()
        self._values.append(value)
        self._waiters.append(waiter)
        if self._flusher is None or self._flusher.done():
            self._flusher = asyncio.create_task(self._flush_all())
        await waiter

    async def drain(self) -> None:
        if self._flusher:
            await self._flusher

    async def _flush_all(self) -> None:
        while self._values:
            values, waiters = self._values, self._waiters
            self._values, self._waiters = [], []
            try:
                await self._flush(values)
            except Exception as error:
                for waiter in waiters:
                    if not waiter.done():
                        waiter.set_exception(error)
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(None)
