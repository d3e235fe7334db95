"""Three NATS nodes, PostgreSQL and two processes of each service, all on loopback ports."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import psycopg

from tests.support.servers import NatsCluster, free_port, nats_cluster, postgres_server

ROOT = Path(__file__).parents[2]
SERVICES = ("analytics", "generator", "judge", "scorer")
PATIENCE_SECONDS = 120.0


class ChaosError(Exception):
    """The trial could not go on."""


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise ChaosError(f"Waited {PATIENCE_SECONDS:.0f} s for {what}.")
        time.sleep(0.05)


class Process:
    """A Python program on this checkout's code. Its log goes on over its restarts."""

    def __init__(self, log: Path, arguments: Sequence[object], settings: Mapping[str, str]) -> None:
        self.log = log
        self._command = [sys.executable, *map(str, arguments)]
        code = os.pathsep.join(map(str, [ROOT, ROOT / "cli", *(ROOT / "services" / name for name in SERVICES)]))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
        self._environment = {**inherited, **settings, "PYTHONPATH": code, "no_proxy": "127.0.0.1"}
        self.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def start(self) -> None:
        with self.log.open("ab") as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                self._command, cwd=self.log.parent, env=self._environment, stdout=output, stderr=output
            )

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def check_alive(self) -> None:
        if self._process.poll() is not None:
            tail = self.log.read_text(errors="replace")[-2000:]
            raise ChaosError(f"{self.log.stem} ended by itself. Its log ends:\n{tail}")

    def wait_ready(self) -> None:
        def ready() -> bool:
            self.check_alive()
            return b" ready\n" in self.log.read_bytes()[self._log_start :]

        wait_until(ready, f"{self.log.stem} to start")


class Postgres:
    """Stops a running server as a crash would, and starts it again with the same command."""

    def __init__(self, url: str) -> None:
        self.url = url
        with psycopg.connect(url) as connection:
            server = psutil.Process(connection.info.backend_pid).parent()
        assert server
        self._server: psutil.Process = server
        self._command, self._user, self._group = server.cmdline(), server.uids().real, server.gids().real

    def rows(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.url) as connection:
            return connection.execute(statement, values).fetchall()

    def stop(self) -> None:
        if self._server.is_running():
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()

    def start(self) -> None:
        owner = {"user": self._user, "group": self._group, "cwd": "/", "env": {**os.environ, "LC_ALL": "C"}}
        self._server = psutil.Popen(self._command, stderr=subprocess.DEVNULL, **owner)
        wait_until(self._answers, "PostgreSQL to recover")

    def _answers(self) -> bool:
        try:
            return bool(self.rows("SELECT 1"))
        except psycopg.OperationalError:
            return False


@dataclass
class Deployment:
    folder: Path
    cluster: NatsCluster
    postgres: Postgres
    services: dict[str, list[Process]]
    servers: list[str]
    """The gRPC address of each replica of analytics."""

    @property
    def config(self) -> Path:
        return self.folder / "assay.toml"

    @property
    def processes(self) -> list[Process]:
        return [process for replicas in self.services.values() for process in replicas]


@contextmanager
def deployed(folder: Path, lease: float | None = None) -> Iterator[Deployment]:
    """With `lease`, work is taken for lost after that many seconds."""
    assay = ["-m", "benchmarks.chaos.hurried", lease] if lease else ["-m", "assay_cli"]
    with ExitStack() as stack:
        cluster = stack.enter_context(nats_cluster(folder))
        postgres = Postgres(stack.enter_context(postgres_server()).new_database())
        stack.callback(postgres.stop)
        servers = [f"127.0.0.1:{free_port()}" for _ in range(2)]
        deployment = Deployment(folder, cluster, postgres, {name: [] for name in SERVICES}, servers)
        shared = {"ASSAY_HOME": str(folder), "ASSAY_NATS_URL": cluster.url, "ASSAY_DATABASE_URL": postgres.url}
        for name, replicas in deployment.services.items():
            for number, server in enumerate(servers):
                settings = shared | {"ASSAY_GRPC_LISTEN": server, "ASSAY_HTTP_LISTEN": "127.0.0.1:0"}
                replicas.append(Process(folder / f"{name}-{number}.log", [*assay, "serve", name], settings))
                stack.callback(replicas[-1].kill)
        for process in deployment.processes:
            process.wait_ready()
        yield deployment
