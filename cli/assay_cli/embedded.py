"""All four services in this process, on an in-memory bus."""

import asyncio
import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import grpc

from assay.bus.memory import MemoryBus
from assay.settings import Settings
from assay.store.database import Database
from assay.tasks import together
from assay_analytics.access.roles import Role, needs_of
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.api.routes import routes
from assay_analytics.caller import Caller
from assay_analytics.control.rank_changes import RankWatcher
from assay_cli import workers

GRACE_SECONDS = 3.0
"""How long calls in flight, which are already paid for, get to arrive after Ctrl-C."""

_WAIT_FOR_THE_SCORER = ("/OverrideVerdict", "/PutLabels")


class Embedded:
    """A client's backend. The workers start, in a thread, once the client has work for them."""

    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings.database)
        self._own_runs: set[int] = set()
        frames = Frames()
        served = routes(self._database, settings.config, self._own_runs, frames)
        self._new_watcher = partial(RankWatcher, self._database, settings.config, frames)
        self._ranks: RankWatcher | None = None
        self._routes = {f"/{r.rpc.containing_service.full_name}/{r.rpc.name}": r for r in served}
        self._caller = Caller(listening=self._is_open)
        self._thread = threading.Thread(target=self._work, name="assay", daemon=True)
        self._starting = threading.Lock()
        self._closed = threading.Event()
        self._ended = threading.Event()
        self._wake: Callable[[], object] = lambda: None
        self._hurry: Callable[[], object] = lambda: None
        self._failure: BaseException | None = None

    @property
    def channel(self) -> grpc.Channel:
        """Stubs use only a channel's four kinds of call, which here go straight to the API's methods."""
        return cast(grpc.Channel, self)

    def unary_unary(self, path: str, **_codecs: Any) -> Callable[..., Any]:
        def call(request: Any, timeout: float | None = None) -> Any:
            if path.endswith(_WAIT_FOR_THE_SCORER):
                self._start()
            # A command that only reads moves no rank, and must not wait for every board to be summarised.
            if needs_of(self._routes[path].rpc) != Role.READ:
                with self._starting:
                    self._ranks = self._ranks or self._new_watcher()
            response = self._routes[path].answer(request, self._caller)
            if self._own_runs:
                self._start()
            return response

        return call

    unary_stream = stream_unary = stream_stream = unary_unary

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed.set()
        try:
            self._end_work(self._wake)
            if self._ranks:
                self._ranks.close()
        except KeyboardInterrupt:
            if self._ranks:
                self._ranks.close(last_look=False)
            self._end_work(self._hurry)
            raise
        finally:
            self._database.close()

    def _end_work(self, tell: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The loop has already ended.
            tell()
        # An interrupted `join` takes the thread for ended, so it could not be waited for a second time.
        if self._thread.ident is not None:
            self._ended.wait()

    def _start(self) -> None:
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()
                atexit.register(self.close)

    def _is_open(self) -> bool:
        if self._failure:
            raise self._failure
        return not self._closed.is_set()

    def _work(self) -> None:
        try:
            workers.run_loop(self._serve())
        except BaseException as error:
            self._failure = error
        finally:
            self._ended.set()

    async def _serve(self) -> None:
        from assay.models.client import ModelClient
        from assay_generator.service import Generator
        from assay_judge.service import JudgeService
        from assay_scorer.service import Scorer

        loop, bus, database = asyncio.get_running_loop(), MemoryBus(), self._database
        stop, hurry, stop_scoring = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._hurry = lambda: [loop.call_soon_threadsafe(event.set) for event in (stop, hurry)]
        self._wake = lambda: loop.call_soon_threadsafe(stop.set)
        if self._closed.is_set():
            return

        async def ask_and_judge() -> None:
            # One client, so that a model that both answers and judges has one set of limits.
            async with workers.sharing_rates(ModelClient(), bus) as client:
                generator, judge = Generator(bus, database, client, self._own_runs), JudgeService(bus, client, stop)
                await workers.draining(together(generator.serve(stop), judge.serve()), stop, GRACE_SECONDS, hurry)
            # The scorer goes last, so that it stores the verdicts that were still on their way.
            await asyncio.sleep(0.01)
            stop_scoring.set()

        await together(ask_and_judge(), Scorer(bus, database, publish=False).serve(stop_scoring))
