"""Serves the page from a thread of its own."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from assay.client.calling import Call, calls_through
from assay.client.connection import Connection
from assay_analytics.web.app import application


@contextmanager
def serving(call: Call, address: str) -> Iterator[str]:
    """Gives the page's URL."""
    host, _, port = address.rpartition(":")
    loop, runner = asyncio.new_event_loop(), web.AppRunner(application(call), access_log=None, shutdown_timeout=1)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, host, int(port)).start())
    thread = threading.Thread(target=loop.run_forever, name="web", daemon=True)
    thread.start()
    try:
        yield f"http://{host}:{runner.addresses[0][1]}/"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextmanager
def viewing(client: Connection, address: str) -> Iterator[str]:
    """Serves what a client can see."""
    with serving(calls_through(client), address) as url:
        yield url
