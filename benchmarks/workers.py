"""Throughput with one generator and with four, and what an answer costs in CPU and bytes.

python -m benchmarks.workers [--calls N] [--latency SECONDS] [--rounds N] [--answers N]

Every service is an `assay serve` process, on its own nats-server and PostgreSQL. The replies are simulated.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import psutil
import psycopg
from prometheus_client.parser import text_string_to_metric_families

import assay
from benchmarks.speed.endpoint import Script, serving
from benchmarks.speed.items import first
from benchmarks.speed.meter import BenchError, Shell
from tests.support.servers import free_port, nats_server, postgres_server

TARGET = 3.5
MODELS = ("a", "b", "c", "d")
_TABLES = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"


class Service(NamedTuple):
    process: psutil.Process
    metrics_port: int

    def calls(self) -> int:
        families = text_string_to_metric_families(_get(self.metrics_port, "/metrics"))
        return int(sum(s.value for family in families for s in family.samples if s.name == "assay_model_calls_total"))


class Site:
    def __init__(self, folder: Path, stack: ExitStack, latency: float) -> None:
        self._slow, self._fast = (stack.enter_context(serving(Script(seconds))) for seconds in (latency, 0))
        self._monitor_port, address = free_port(), f"127.0.0.1:{free_port()}"
        self._database = stack.enter_context(postgres_server()).new_database()
        broker = stack.enter_context(nats_server(folder, f'http: "127.0.0.1:{self._monitor_port}"'))
        # A configured concurrency needs no ramp, and this one never binds.
        tables = [("slow", self._slow, 256), *((name, self._fast, 256) for name in MODELS)]
        (folder / "assay.toml").write_text(
            "".join(f'[models.{name}]\nbase_url = "{at.url}"\nconcurrency = {most}\n' for name, at, most in tables)
        )
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
        self._shell = Shell(folder, inherited).with_variables(
            ASSAY_HOME=str(folder),
            ASSAY_DATABASE_URL=self._database,
            ASSAY_NATS_URL=broker.url,
            ASSAY_GRPC_LISTEN=address,
            ASSAY_HTTP_LISTEN="127.0.0.1:0",
        )
        self.processes = {
            child.name(): child for child in psutil.Process().children() if child.name() in ("postgres", "nats-server")
        }
        for name in ("analytics", "judge", "scorer"):
            self.processes[name] = stack.enter_context(self.service(name)).process
        self._client = stack.enter_context(assay.Client(address, home=folder, on_notice=lambda _: None))

    @contextmanager
    def service(self, name: str, **variables: str) -> Iterator[Service]:
        port = free_port()
        shell = self._shell.with_variables(ASSAY_METRICS_LISTEN=f"127.0.0.1:{port}", **variables)
        command, label = [Path(sys.executable).with_name("assay"), "serve", name], f"{name}-{port}"
        process: subprocess.Popen[bytes]
        with shell.start(command, label) as process:
            try:
                while "ready" not in shell.output(label).read_text():
                    if process.poll() is not None:
                        raise shell.failure(command, label)
                    time.sleep(0.05)
                yield Service(psutil.Process(process.pid), port)
            finally:
                process.terminate()

    def run(self, name: str, items: int, models: Sequence[str]) -> float:
        """Seconds from the submission to the end."""
        rows, asked = [item.row() for item in first(items)], self._asked()
        began = time.perf_counter()
        progress = self._client.run(rows, models, name=name, fresh=True).progress
        seconds, asked = time.perf_counter() - began, self._asked() - asked
        if progress.state != "complete" or not progress.scored == asked == items * len(models):
            raise BenchError(f"{name} ended {progress.state}, with {progress.scored} scored after {asked} calls.")
        return seconds

    def _asked(self) -> int:
        return self._slow.stats().answered + self._fast.stats().answered

    def bytes_used(self) -> dict[str, int]:
        """Once every event has been published."""
        with psycopg.connect(self._database, autocommit=True) as connection:
            while connection.execute("SELECT 1 FROM outboxes WHERE sent < stored").fetchone():
                time.sleep(0.1)
            tables = dict(connection.execute(_TABLES).fetchall())
            [(log,)] = connection.execute("SELECT pg_current_wal_lsn() - '0/0'").fetchall()
        return {
            **{f"PostgreSQL, {name}": tables.pop(name) for name in ("replies", "verdicts", "scores", "items")},
            "PostgreSQL, other tables": sum(tables.values()),
            "PostgreSQL, write-ahead log": int(log),
            "Broker, stored": json.loads(_get(self._monitor_port, "/jsz"))["bytes"],
            "Broker, received": json.loads(_get(self._monitor_port, "/varz"))["in_bytes"],
        }


def _get(port: int, path: str) -> str:
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode()


def _cpu(root: psutil.Process) -> float:
    """Children that have ended count in their parent's times."""
    while True:
        try:
            return float(sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True))))
        except psutil.NoSuchProcess:
            if not root.is_running():
                raise


def throughput(site: Site, workers: int, calls: int, rounds: int) -> float:
    answers = workers * calls * rounds
    with ExitStack() as stack:
        generators = [
            stack.enter_context(site.service("generator", ASSAY_WORKER_CALLS=str(calls))) for _ in range(workers)
        ]
        site.run(f"warm-{workers}", workers * calls, MODELS[:1])
        before = [generator.calls() for generator in generators]
        seconds = site.run(f"workers-{workers}", answers, ["slow"])
        spread = [generator.calls() - earlier for generator, earlier in zip(generators, before, strict=True)]
    print(f"| {workers} | {answers:,} | {seconds:.1f} | {answers / seconds:.1f} | {', '.join(map(str, spread))} |")
    return answers / seconds


def costs(site: Site, items: int) -> None:
    answers = items * len(MODELS)
    with site.service("generator") as generator:
        site.run("warm", 10, MODELS)
        processes = {"generator": generator.process, **site.processes}
        used, cpu = site.bytes_used(), {name: _cpu(process) for name, process in processes.items()}
        seconds = site.run("costs", items, MODELS)
        now = site.bytes_used()
        print(f"\n{answers:,} answers with no latency: {answers / seconds:.0f} a second.\n")
        print("| Process | CPU per answer, µs | Resident, MiB |\n|---|--:|--:|")
        for name, process in processes.items():
            spent = (_cpu(process) - cpu[name]) / answers
            print(f"| {name} | {spent * 1e6:.0f} | {process.memory_info().rss / 2**20:.0f} |")
    print("\n| Where | Bytes | For each |\n|---|--:|---|")
    for place, size in now.items():
        count, unit = (items, "item") if place.endswith("items") else (answers, "answer")
        print(f"| {place} | {(size - used[place]) / count:.0f} | {unit} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=8, help="ASSAY_WORKER_CALLS of each generator, up to 64")
    parser.add_argument("--latency", type=float, default=1.0, help="seconds before each reply")
    parser.add_argument("--rounds", type=int, default=30, help="calls for each place of each generator")
    parser.add_argument("--answers", type=int, default=20_000, help="in the run that measures costs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site = Site(Path(folder), stack, options.latency)
        print("| Generators | Answers | Seconds | Answers a second | Calls by each |\n|--:|--:|--:|--:|---|")
        one, four = (throughput(site, workers, options.calls, options.rounds) for workers in (1, 4))
        print(f"\nFour generators give {four / one:.2f} times the throughput of one. The target is {TARGET}.")
        costs(site, max(options.answers // len(MODELS), 1))
    return int(four / one < TARGET)


if __name__ == "__main__":
    sys.exit(main())
