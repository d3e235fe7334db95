"""Child processes that are restarted when they die and never outlive their parent."""

import asyncio
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import structlog

from assay.errors import UnavailableError

log = structlog.get_logger()

START_SECONDS = 120.0
STOP_SECONDS = 30.0
MAX_RESTARTS = 5
RESTART_WINDOW_SECONDS = 300.0


@contextmanager
def guarded_group() -> Iterator[int]:
    """A process group that a terminal's Ctrl-C does not reach, killed when this process ends in any way.

    Its leader waits on a pipe that only we hold open, which works on macOS too and after `kill -9`.
    """
    command = ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as leader:
        yield leader.pid


@dataclass
class Child:
    name: str
    command: Sequence[str]
    ready: str
    """How the line ends that says it is working."""
    group: int
    environment: Mapping[str, str] | None = None
    quiet: bool = False
    """Its log is read for the ready line, and shown only if it dies."""
    stop_signal: int = signal.SIGTERM
    _process: asyncio.subprocess.Process | None = None
    _reader: asyncio.Task[None] | None = None
    _last_lines: deque[str] = field(default_factory=lambda: deque(maxlen=3))

    async def start(self) -> None:
        if not await self._launch():
            raise UnavailableError(f"Could not start {self.name}: {self._cause()}")

    async def keep_running(self) -> None:
        """Restart it whenever it dies, and raise UnavailableError once that has proved useless."""
        restarts: list[float] = []
        while self._process is not None:
            status = await self._process.wait()
            now = time.monotonic()
            restarts = [moment for moment in restarts if now - moment < RESTART_WINDOW_SECONDS]
            if len(restarts) >= MAX_RESTARTS:
                raise UnavailableError(f"Gave up on {self.name} after {MAX_RESTARTS} restarts: {self._cause()}")
            log.warning("process died, restarting", process=self.name, status=status)
            await asyncio.sleep(0.2 * len(restarts))
            restarts.append(now)
            await self._launch()

    async def stop(self) -> None:
        if self._process is None:
            return
        self.send(self.stop_signal)
        try:
            await asyncio.wait_for(self._process.wait(), STOP_SECONDS)
        except TimeoutError:
            log.warning("process did not stop in time, killing it", process=self.name)
            self.kill()
            await self._process.wait()

    def kill(self) -> None:
        self.send(signal.SIGKILL)

    def send(self, number: int) -> None:
        if self._process is not None and self._process.returncode is None:
            with suppress(ProcessLookupError):
                self._process.send_signal(number)

    async def _launch(self) -> bool:
        self._last_lines.clear()
        self._process = await asyncio.create_subprocess_exec(
            *self.command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if self.quiet else None,
            env=self.environment,
            process_group=self.group,
            umask=0o077,
            limit=2**24,
        )
        assert self._process.stdout is not None
        started: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._reader = asyncio.create_task(self._read(self._process.stdout, started))
        await asyncio.wait([started], timeout=START_SECONDS)
        if not started.done():
            self._last_lines.append(f"it was not ready within {START_SECONDS:.0f} seconds.")
            self.kill()
        elif started.result():
            return True
        await self._process.wait()
        return False

    async def _read(self, output: asyncio.StreamReader, started: asyncio.Future[bool]) -> None:
        async for raw in output:
            line = raw.decode(errors="replace").rstrip()
            if line.endswith(self.ready) and not started.done():
                started.set_result(True)
            elif self.quiet:
                self._last_lines.append(line)
            else:
                print(line, file=sys.stderr)
        if not started.done():
            started.set_result(False)

    def _cause(self) -> str:
        status = self._process.returncode if self._process else None
        return "\n".join(self._last_lines) or f"it exited with status {status}. Its log is above."
