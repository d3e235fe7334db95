"""Wires the generator, the judge and the scorer to a bus and a database."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Container, Coroutine
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from assay.bus.base import Bus
from assay.tasks import wait_for

if TYPE_CHECKING:
    from assay.models.client import ModelClient
    from assay.store.database import Database

_clients: dict[Bus, list["ModelClient"]] = {}
"""A bus's model client, listed once for each service that is using it."""


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    factory: Callable[[], asyncio.AbstractEventLoop] | None = None
    if sys.platform != "win32":
        import uvloop

        factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.run(main)


@asynccontextmanager
async def _model_client(bus: Bus, new_client: "Callable[[], ModelClient] | None") -> AsyncIterator["ModelClient"]:
    """One for the services of a process, so that a model that both answers and judges has one set of limits."""
    from assay.models.client import ModelClient

    uses = _clients.setdefault(bus, [])
    client = uses[0] if uses else (new_client or ModelClient)()
    uses.append(client)
    try:
        if len(uses) == 1:
            await client.share_rates(bus)
        yield client
    finally:
        uses.pop()
        if not uses:
            del _clients[bus]
            await client.close()


async def generator(
    bus: Bus,
    database: "Database",
    stop: asyncio.Event,
    own_runs: Container[int] | None = None,
    *,
    new_client: "Callable[[], ModelClient] | None" = None,
) -> None:
    from assay_generator.service import Generator

    async with _model_client(bus, new_client) as client:
        await Generator(bus, database, client, own_runs).serve(stop)


async def judge(bus: Bus, stop: asyncio.Event, *, new_client: "Callable[[], ModelClient] | None" = None) -> None:
    from assay_judge.service import JudgeService

    async with _model_client(bus, new_client) as client:
        await JudgeService(bus, client, stop).serve()


async def scorer(bus: Bus, database: "Database", stop: asyncio.Event, *, publish: bool) -> None:
    from assay_scorer.service import Scorer

    await Scorer(bus, database, publish=publish).serve(stop)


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
