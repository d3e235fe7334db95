"""Three NATS nodes, PostgreSQL and two processes of each service, all on loopback ports.

Each process reaches the broker and the database through links of its own, which can fail.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
import psycopg

from assay.store.leases import LEASE_SECONDS
from benchmarks.chaos.disk import Disk, small_disk
from tests.support.links import Link, link
from tests.support.packages import register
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
        code = os.pathsep.join(
            map(str, [ROOT, log.parent / "site", ROOT / "cli", *(ROOT / "services" / name for name in SERVICES)])
        )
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

    def move_to(self, disk: Disk) -> None:
        """The tables go there. The write-ahead log stays, as if on a disk of its own."""
        os.chown(disk.path, self._user, self._group)
        server, _, name = self.url.rpartition("/")
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE TABLESPACE small LOCATION '{disk.path}'")
            connection.execute(f"ALTER DATABASE {name} SET TABLESPACE small")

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
    disk: Disk | None
    lease: float
    links: dict[tuple[Process, str], Link]
    """From each process to "NATS" and to "PostgreSQL"."""

    def versions(self) -> dict[str, str]:
        """As the servers give them, by the names of their images."""
        with socket.create_connection(("127.0.0.1", self.cluster.nodes[0].port)) as node, node.makefile() as lines:
            nats = json.loads(lines.readline().removeprefix("INFO"))["version"]
        return {"nats": nats, "postgres": self.postgres.rows("SHOW server_version")[0][0]}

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
        register(folder / "site", {"assay.environments": {"rig": "benchmarks.chaos.exam:Rig"}})
        disk = stack.enter_context(small_disk())
        cluster = stack.enter_context(nats_cluster(folder, advertise=False))
        postgres = Postgres(stack.enter_context(postgres_server()).new_database())
        stack.callback(postgres.stop)
        if disk:
            postgres.move_to(disk)
        servers, port = [f"127.0.0.1:{free_port()}" for _ in range(2)], urlsplit(postgres.url).port or 0
        services: dict[str, list[Process]] = {name: [] for name in SERVICES}
        deployment = Deployment(folder, cluster, postgres, services, servers, disk, lease or LEASE_SECONDS, {})
        for name, replicas in services.items():
            for number, server in enumerate(servers):
                broker, database = stack.enter_context(link()), stack.enter_context(link())
                settings = {
                    "ASSAY_HOME": str(folder),
                    "ASSAY_NATS_URL": ",".join(f"nats://127.0.0.1:{broker.to(node.port)}" for node in cluster.nodes),
                    "ASSAY_DATABASE_URL": postgres.url.replace(f":{port}/", f":{database.to(port)}/"),
                    "ASSAY_GRPC_LISTEN": server,
                    "ASSAY_HTTP_LISTEN": "127.0.0.1:0",
                }
                replicas.append(Process(folder / f"{name}-{number}.log", [*assay, "serve", name], settings))
                deployment.links |= {(replicas[-1], "NATS"): broker, (replicas[-1], "PostgreSQL"): database}
                stack.callback(replicas[-1].kill)
        for process in deployment.processes:
            process.wait_ready()
        yield deployment
