"""Starting, asking and ending a worker process."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from assay.models.fair_queue import FairSemaphore

PROCESSOR_SECONDS = 3.0
# Only for a worker that is stopped or starved: the limit that decides a verdict is the one above.
_TIMEOUT_SECONDS = 300
_INHERITED = ("PATH", "HOME", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE")


class WorkerError(RuntimeError):
    """The worker failed for a reason that has nothing to do with the answer."""


class Worker:
    """Takes one request at a time, on a thread, as not every event loop can watch a child outside the main one."""

    def __init__(self, module: str) -> None:
        """The module calls `worker_loop.serve`. Whoever asks must hold `turn`."""
        self._module, self.turn = module, FairSemaphore()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    async def ask(self, request: Sequence[object]) -> str:
        """Empty if the worker ran out of time or memory."""
        for _ in range(2):
            if self._closed:
                raise WorkerError("The worker is closed.")
            process = self._process = self._process or _start(self._module)
            line = ""
            try:
                with suppress(TimeoutError, BrokenPipeError):
                    line = await asyncio.wait_for(asyncio.to_thread(_ask, process, request), _TIMEOUT_SECONDS)
            finally:
                # Also after a cancellation, or the late reply would be taken for the next request's.
                if not line:
                    self._end()
            if line or process.returncode == -signal.SIGPROF:
                return line
        raise WorkerError(f"The process that runs {self._module} ended twice, last with status {process.returncode}.")

    def close(self) -> None:
        self._closed = True
        self._end()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


def _ask(process: subprocess.Popen[bytes], request: Sequence[object]) -> str:
    assert process.stdin and process.stdout
    process.stdin.write(json.dumps(request).encode() + b"\n")
    process.stdin.flush()
    return process.stdout.readline().decode().strip()


def _start(module: str) -> subprocess.Popen[bytes]:
    # The worker gets no API keys, and a session of its own, so that Ctrl-C reaches only the parent.
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "PYTHONHASHSEED": "0",
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = [sys.executable, "-P", "-m", module, str(os.getpid()), str(PROCESSOR_SECONDS)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
    )
