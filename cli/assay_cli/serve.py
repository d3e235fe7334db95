"""One service in this process, on NATS JetStream."""

import asyncio
import signal
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import structlog

from assay.errors import AssayError, InputError
from assay.logs import configure_logs, log_everything
from assay.monitoring.health import Check, Health, database_check
from assay.monitoring.http_server import listening
from assay.private import restrict
from assay.settings import Settings
from assay_cli import workers

if TYPE_CHECKING:
    from assay.bus.base import Bus
    from assay.store.database import Database

log = structlog.get_logger()

GRACE_SECONDS = 25.0
"""How long work in hand gets after SIGTERM by default: just under the 30 seconds that Kubernetes allows."""


def serve(name: str, settings: Settings) -> None:
    as_json = not sys.stderr.isatty()
    configure_logs(settings.log_level or "info", as_json=as_json, service=name)
    log_everything()
    restrict(settings.folder)
    try:
        workers.run_loop(_Service(name, settings).run())
    except AssayError as error:
        if not as_json:
            raise
        log.error("service failed", cause=str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)


class _Service:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name, settings
        self._stop, self._stack = asyncio.Event(), AsyncExitStack()
        self._health = Health(self._stop)
        self._checks: dict[str, Check] = {}

    async def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stop.set)
        async with self._stack:
            if address := self._settings.metrics_listen:
                log.info("serving probes and metrics", port=self._stack.enter_context(listening(address, self._health)))
            await (self._serve_api() if self._name == "analytics" else self._work())

    async def _serve_api(self) -> None:
        from assay.models.config import load_config
        from assay_analytics.access.listen_address import listener
        from assay_analytics.analysis.frame_cache import Frames
        from assay_analytics.api.routes import routes
        from assay_analytics.control.rank_changes import RankWatcher
        from assay_cli.watched_api import WatchedServer

        settings, database = self._settings, self._open_database()
        load_config(settings.config)  # A broken file stops the start, not the first run.
        frames = Frames()
        self._stack.callback(RankWatcher(database, settings.config, frames).close, last_look=False)
        server = WatchedServer(listener(settings), routes(database, settings.config, frames=frames))
        self._stack.callback(server.stop)
        if settings.http_listen != "off":
            from assay_analytics.web.serving import serving

            url = self._stack.enter_context(serving(settings, server.guard, server.routes))
            log.info("serving the web page", url=url)
        await self._ready(server.set_ready)
        await self._stop.wait()

    async def _work(self) -> None:
        from assay.monitoring.bus import CountedBus

        database = None if self._name == "judge" else self._open_database()
        bus = await CountedBus.open(self._settings, self._name)
        self._stack.push_async_callback(bus.close)
        self._checks["broker"] = bus.check
        await self._ready()
        await workers.draining(self._worker(bus, database), self._stop, self._settings.drain_seconds or GRACE_SECONDS)

    async def _worker(self, bus: "Bus", database: "Database | None") -> None:
        if database and self._name == "scorer":
            from assay_scorer.service import Scorer

            await Scorer(bus, database, publish=True).serve(self._stop)
            return
        from assay.monitoring.models import CountedClient

        async with workers.sharing_rates(CountedClient(most_calls=self._settings.worker_calls), bus) as client:
            if database:
                from assay_generator.service import Generator

                await Generator(bus, database, client, is_alone=self._join_generators(database)).serve(self._stop)
            else:
                from assay_judge.service import JudgeService

                await JudgeService(bus, client, self._stop).serve()

    def _join_generators(self, database: "Database") -> Callable[[], bool]:
        if not database.local or sys.platform == "win32":
            return lambda: False
        from assay_generator.peers import joining

        is_alone = self._stack.enter_context(joining(database.name or ""))
        # One with a limit on its calls would hoard queries that a new replica could be asking.
        return lambda: not self._settings.worker_calls and is_alone()

    def _open_database(self) -> "Database":
        from assay.store.database import Database

        database = Database(self._settings.database)
        self._stack.callback(database.close)
        self._checks["database"] = database_check(database)
        return database

    async def _ready(self, on_check: Callable[[bool], None] = lambda ready: None) -> None:
        if self._settings.metrics_listen or self._name == "analytics":
            self._stack.callback(asyncio.create_task(self._health.watch(self._checks, on_check)).cancel)
            await asyncio.sleep(0)
        print(f"{self._name} ready", flush=True)
