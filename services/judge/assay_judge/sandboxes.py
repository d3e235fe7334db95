"""The judge's sandboxes: one at a time for each core."""

import asyncio
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from assay.errors import InputError
from assay.models.fair_queue import FairSemaphore
from assay.models.faults import Withdrawn
from assay.sandbox.bubblewrap import Report, SandboxError, run_tests, sandbox_problem


class Sandboxes:
    def __init__(self) -> None:
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
        self._threads = ThreadPoolExecutor(self._cores, thread_name_prefix="sandbox")
        self._turn = FairSemaphore()
        self._closed = False

    async def run(self, job: Mapping[str, object], wanted: Callable[[], bool]) -> Report:
        """Raises `SandboxError` if this one failed, and `InputError`, which pauses the grading, if any would."""
        loop = asyncio.get_running_loop()
        async with self._turn.one_of(self._cores, wanted):
            if not wanted():
                raise Withdrawn
            try:
                return await loop.run_in_executor(self._threads, run_tests, job, lambda: not self._closed and wanted())
            except SandboxError:
                if not wanted():
                    raise Withdrawn from None
                if problem := await loop.run_in_executor(self._threads, sandbox_problem):
                    raise InputError(problem) from None
                raise

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False)
