"""The consumer loop that every bus shares: take a batch, handle it, and limit the work in progress."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MAX_BATCH = 256


async def handle_batches(
    take: Callable[[int], Awaitable[Sequence[T]]],
    handle: Callable[[Sequence[T]], Awaitable[None]],
    *,
    capacity: int,
    stop: asyncio.Event,
) -> None:
    """Handle batches concurrently until `stop` is set. `take(n)` waits for work and gives at most n of it.

    The first failure cancels the other batches and is raised as it is.
    """
    if capacity < 1:
        raise ValueError(f"A consumer needs a capacity of at least 1, not {capacity}.")
    free = capacity
    freed = asyncio.Event()

    async def finish(batch: Sequence[T]) -> None:
        nonlocal free
        await handle(batch)
        free += len(batch)
        freed.set()

    async def feed() -> None:
        nonlocal free
        while not stop.is_set():
            if free:
                batch = await take(min(free, MAX_BATCH))
                free -= len(batch)
                group.create_task(finish(batch))
            else:
                freed.clear()
                await freed.wait()

    try:
        async with asyncio.TaskGroup() as group:
            feeder = group.create_task(feed())
            await stop.wait()
            feeder.cancel()
    except ExceptionGroup as failures:
        first = failures.exceptions[0]
    else:
        return
    raise first
