"""Starting, asking and ending the worker process."""

import asyncio
import json
import os
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from assay_judge.symbolic.comparison import Pair
from assay_judge.symbolic.tree import Result

PROCESSOR_SECONDS = 3.0
# Only for a worker that is stopped or starved: the limit that decides a verdict is the one above.
_TIMEOUT_SECONDS = 300
_INHERITED = ("PATH", "HOME", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE")


class WorkerError(RuntimeError):
    """The worker failed for a reason that has nothing to do with the answer."""


class Worker:
    """A thread talks to the process, since not every event loop can watch a child from outside the main thread."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="symbolic")
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._closed = False

    async def compare(self, pair: Pair) -> Result:
        return await asyncio.wrap_future(self._thread.submit(self._compare, pair))

    async def close(self) -> None:
        with self._starting:
            self._closed = True
            if process := self._process:
                process.kill()
        await asyncio.wrap_future(self._thread.submit(self._end))
        self._thread.shutdown()

    def _compare(self, pair: Pair) -> Result:
        status = None
        for _ in range(2):
            if line := self._ask(self._running(), pair):
                return Result(line)
            if (status := self._end()) == -signal.SIGPROF:
                return Result.UNKNOWN
        raise WorkerError(f"The process that runs SymPy ended twice, last with status {status}.")

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise WorkerError("The verifier is closed.")
            self._process = self._process or _start()
            return self._process

    @staticmethod
    def _ask(process: subprocess.Popen[bytes], pair: Pair) -> str:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(pair).encode() + b"\n")
            process.stdin.flush()
        replies = select.poll()
        replies.register(process.stdout, select.POLLIN)
        return process.stdout.readline().decode().strip() if replies.poll(_TIMEOUT_SECONDS * 1000) else ""

    def _end(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(BrokenPipeError), process:
            process.kill()
        return process.wait()


def _start() -> subprocess.Popen[bytes]:
    # The worker gets no API keys, and a session of its own, so that Ctrl-C reaches only the parent.
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "PYTHONHASHSEED": "0",
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = [sys.executable, "-P", "-m", "assay_judge.symbolic.worker", str(os.getpid()), str(PROCESSOR_SECONDS)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
    )
