"""Starting, asking and ending the worker process."""

import asyncio
import json
import os
import signal
import subprocess
import sys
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
    """Takes one pair at a time, on a thread, since not every event loop can watch a child from outside the main one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    async def compare(self, pair: Pair) -> Result:
        for _ in range(2):
            if self._closed:
                raise WorkerError("The verifier is closed.")
            process = self._process = self._process or _start()
            line = ""
            try:
                with suppress(TimeoutError, BrokenPipeError):
                    line = await asyncio.wait_for(asyncio.to_thread(_ask, process, pair), _TIMEOUT_SECONDS)
            finally:
                # Also after a cancellation, or the late reply would be taken for the next pair's.
                if not line:
                    self._end()
            if line or process.returncode == -signal.SIGPROF:
                return Result(line or Result.UNKNOWN)
        raise WorkerError(f"The process that runs SymPy ended twice, last with status {process.returncode}.")

    def close(self) -> None:
        self._closed = True
        self._end()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


def _ask(process: subprocess.Popen[bytes], pair: Pair) -> str:
    assert process.stdin and process.stdout
    process.stdin.write(json.dumps(pair).encode() + b"\n")
    process.stdin.flush()
    return process.stdout.readline().decode().strip()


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
