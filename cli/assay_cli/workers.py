"""What the generator, the judge and the scorer need around them, embedded or served."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from assay.bus.base import Bus
from assay.tasks import wait_for

if TYPE_CHECKING:
    from assay.models.client import ModelClient


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    factory: Callable[[], asyncio.AbstractEventLoop] | None = None
    if sys.platform != "win32":
        import uvloop

        factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.run(main)


@asynccontextmanager
async def sharing_rates(client: "ModelClient", bus: Bus) -> AsyncIterator["ModelClient"]:
    try:
        await client.share_rates(bus)
        yield client
    finally:
        await client.close()


async def draining(
    work: Coroutine[Any, Any, None], stop: asyncio.Event, grace: float, hurry: asyncio.Event | None = None
) -> None:
    """Run `work`, and cancel it if it has not ended `grace` seconds after `stop`, or by the time of `hurry`."""
    task = asyncio.create_task(work)
    over = hurry or asyncio.Event()
    task.add_done_callback(lambda _: over.set())
    task.add_done_callback(lambda _: stop.set())
    await stop.wait()
    await wait_for(over, grace)
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
