"""Signals a full disk to every worker, so that none pays for replies that cannot be stored."""

import asyncio
import time
from collections.abc import Callable

from assay.bus import topics
from assay.bus.base import Bus
from assay.tasks import wait_for
from assay.v1.work_pb2 import DiskFilled

_REPEAT_SECONDS = 0.2
_HOLDS_SECONDS = 1.0


async def announce_while(full: Callable[[], bool], bus: Bus, stop: asyncio.Event) -> None:
    while not await wait_for(stop, _REPEAT_SECONDS):
        if full():
            await bus.signal(topics.DISK_FULL, DiskFilled())


async def heard_on(bus: Bus) -> Callable[[], bool]:
    """Whether some worker has just said that the disk is full."""
    until = 0.0

    def hear(_: DiskFilled) -> None:
        nonlocal until
        until = time.monotonic() + _HOLDS_SECONDS

    await bus.listen(topics.DISK_FULL, hear)
    return lambda: time.monotonic() < until
