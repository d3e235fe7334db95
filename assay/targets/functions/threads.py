"""Where the user's code runs: on daemon threads, so that a call that hangs holds up neither Assay nor its exit."""

import asyncio
import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar
from weakref import finalize

T = TypeVar("T")
_Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class Threads:
    """Calls made one at a time all run on one thread, which is what an SQLite connection needs."""

    def __init__(self) -> None:
        self._idle: list[tuple[threading.Thread, _Jobs]] = []
        self._abandoned: list[threading.Thread] = []
        finalize(self, _dismiss, self._idle)

    @property
    def stuck(self) -> int:
        """How many abandoned calls have yet to end."""
        self._abandoned = [thread for thread in self._abandoned if thread.is_alive()]
        return len(self._abandoned)

    async def run(self, job: Callable[[], T]) -> T:
        thread, jobs = self._idle.pop() if self._idle else _start()
        future = Future[T]()
        future.set_running_or_notify_cancel()
        jobs.put((job, future))
        try:
            return await asyncio.wrap_future(future)
        finally:
            if future.done():
                self._idle.append((thread, jobs))
            else:
                # A thread cannot be killed. This ends it at its next line of Python, so it cannot disturb later calls.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
                )
                jobs.put(None)
                self._abandoned.append(thread)


def _start() -> tuple[threading.Thread, _Jobs]:
    jobs: _Jobs = SimpleQueue()
    thread = threading.Thread(target=_work, args=(jobs,), name="assay-function", daemon=True)
    thread.start()
    return thread, jobs


def _work(jobs: _Jobs) -> None:
    with suppress(SystemExit):
        while taken := jobs.get():
            try:
                taken[1].set_result(taken[0]())
            except Exception as error:
                taken[1].set_exception(error)
            del taken


def _dismiss(idle: list[tuple[threading.Thread, _Jobs]]) -> None:
    for _, jobs in idle:
        jobs.put(None)


@cache
def functions_loop() -> asyncio.AbstractEventLoop:
    """Not a worker's, which a blocking call would stall. One for all runs, as an async client keeps to its first."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="assay-functions", daemon=True).start()
    return loop
