"""Each service as an `assay serve` process, on a nats-server and a PostgreSQL of their own."""

import json
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from prometheus_client.parser import text_string_to_metric_families

import assay
from benchmarks.speed.endpoint import Endpoint
from benchmarks.speed.meter import Shell
from tests.support.servers import free_port, nats_server, postgres_server

POSTGRES_SETTINGS = ("shared_buffers=1GB", "max_wal_size=8GB")
"""As in deploy/compose.yaml."""


class Service(NamedTuple):
    process: psutil.Process
    metrics_port: int

    def calls(self) -> int:
        families = text_string_to_metric_families(_get(self.metrics_port, "/metrics"))
        return int(sum(s.value for family in families for s in family.samples if s.name == "assay_model_calls_total"))


class Backbone:
    """Without a generator, since how many there are is for the benchmark to say."""

    def __init__(self, folder: Path, stack: ExitStack, models: Mapping[str, Endpoint], concurrency: int) -> None:
        self._monitor_port, address = free_port(), f"127.0.0.1:{free_port()}"
        self.database = stack.enter_context(postgres_server(POSTGRES_SETTINGS)).new_database()
        broker = stack.enter_context(nats_server(folder, f'http: "127.0.0.1:{self._monitor_port}"'))
        # A configured concurrency needs no ramp.
        tables = (
            f'[models.{name}]\nbase_url = "{at.url}"\nconcurrency = {concurrency}\n' for name, at in models.items()
        )
        (folder / "assay.toml").write_text("".join(tables))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
        self._shell = Shell(folder, inherited).with_variables(
            ASSAY_HOME=str(folder),
            ASSAY_DATABASE_URL=self.database,
            ASSAY_NATS_URL=broker.url,
            ASSAY_MAX_ANSWERS=str(2**40),
            ASSAY_GRPC_LISTEN=address,
            ASSAY_HTTP_LISTEN="127.0.0.1:0",
        )
        self.processes = {
            child.name(): child for child in psutil.Process().children() if child.name() in ("postgres", "nats-server")
        }
        for name in ("analytics", "judge", "scorer"):
            self.processes[name] = stack.enter_context(self.service(name)).process
        self.client = stack.enter_context(assay.Client(address, home=folder, on_notice=lambda _: None))

    @contextmanager
    def service(self, name: str, **variables: str) -> Iterator[Service]:
        port = free_port()
        shell = self._shell.with_variables(ASSAY_METRICS_LISTEN=f"127.0.0.1:{port}", **variables)
        command, label = [Path(sys.executable).with_name("assay"), "serve", name], f"{name}-{port}"
        with shell.start(command, label) as process:
            try:
                while "ready" not in shell.output(label).read_text():
                    if process.poll() is not None:
                        raise shell.failure(command, label)
                    time.sleep(0.05)
                yield Service(psutil.Process(process.pid), port)
            finally:
                process.terminate()

    def broker_state(self, path: str) -> Any:
        return json.loads(_get(self._monitor_port, path))


def _get(port: int, path: str) -> str:
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode()


def cpu_seconds(root: psutil.Process) -> float:
    """Children that have ended count in their parent's times."""
    while True:
        try:
            return float(sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True))))
        except psutil.NoSuchProcess:
            if not root.is_running():
                raise
