"""One large run through the backbone: whether an answer costs more as the run grows, and what the run needs.

nohup python -m benchmarks.scale [--answers N] [--models N] > scale.md &

Every service is an `assay serve` process, on its own nats-server and PostgreSQL. Simulated models answer at once,
and rules judge them. ASSAY_TEST_POSTGRES names a folder of PostgreSQL's programs, and TMPDIR the place for the data.
The exit status is 1 if the run broke or gave a wrong score. A missed target shows only in the text.
"""

import argparse
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import psycopg

from assay.bus.streams import EVENTS
from assay.domain.ids import item_of, slot_of
from assay.domain.vocabulary import ACTIVE_STATES
from assay.errors import AssayError
from benchmarks.backbone import Backbone, cpu_seconds
from benchmarks.speed.endpoint import Endpoint, Script, serving
from benchmarks.speed.items import Item, first, write_rows
from benchmarks.speed.meter import BenchError

RUN = "scale"
TARGET = 1.3
CONCURRENCY = 8
POLL_SECONDS = 0.5
STALL_SECONDS = 1800
DISK_BYTES = 2500
"""For each answer, with its share of PostgreSQL's log and the broker's events."""

Database = psycopg.Connection[tuple[Any, ...]]
say = partial(print, flush=True)


class Reading(NamedTuple):
    scored: int
    wall: float
    cpu: dict[str, float]

    def since(self, earlier: "Reading") -> "Reading":
        cpu = {name: seconds - earlier.cpu[name] for name, seconds in self.cpu.items()}
        return Reading(self.scored - earlier.scored, self.wall - earlier.wall, cpu)


class Watch:
    """Follows the run, and prints a row for each stage of it."""

    def __init__(self, backbone: Backbone, database: Database) -> None:
        self._backbone, self._database = backbone, database
        self.began = self.last = self._read(0)
        names = list(backbone.processes)
        say(f"| Stage | Answers | Wall, s | CPU, s | {' | '.join(names)} | Events unsent |")
        say(f"|---|{'--:|' * (len(names) + 4)}")

    def stage(self, name: object, scored: int) -> Reading:
        earlier, self.last = self.last, self._read(scored)
        spent = self.last.since(earlier)
        seconds = " | ".join(f"{each:.1f}" for each in (spent.wall, sum(spent.cpu.values()), *spent.cpu.values()))
        say(f"| {name} | {spent.scored:,} | {seconds} | {self._unsent():,} |")
        return spent

    def until(self, wanted: int | None) -> int:
        """Wait for so many scored answers, or else for the run's end and its last event. Returns how many there are."""
        seen, deadline = None, 0.0
        while True:
            for name, process in self._backbone.processes.items():
                if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
                    raise BenchError(f"{name} has died.")
            progress, unsent = self._backbone.client.status(RUN).progress, self._unsent()
            if progress.state not in (*ACTIVE_STATES, "complete"):
                raise BenchError(f"The run ended {progress.state}. {' '.join(progress.problems)}")
            if (progress.state == "complete" and not unsent) or (wanted and progress.scored >= wanted):
                return progress.scored
            if seen != (progress.scored, unsent):
                seen, deadline = (progress.scored, unsent), time.monotonic() + STALL_SECONDS
            elif time.monotonic() > deadline:
                raise BenchError(f"The run has stood at {progress.scored:,} answers for {STALL_SECONDS} s.")
            time.sleep(POLL_SECONDS)

    def _read(self, scored: int) -> Reading:
        cpu = {name: cpu_seconds(process) for name, process in self._backbone.processes.items()}
        return Reading(scored, time.perf_counter(), cpu)

    def _unsent(self) -> int:
        return _number(self._database, "SELECT sum(stored - sent) FROM outboxes")


def _number(database: Database, statement: str) -> int:
    return int(database.execute(statement).fetchall()[0][0] or 0)


def _memory(root: psutil.Process) -> int:
    """Pages that PostgreSQL's processes share count once, where the system can tell."""
    own, shared = 0, [0]
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children()):
            with suppress(psutil.NoSuchProcess):
                shared.append(getattr(memory := process.memory_info(), "shared", 0))
                own += memory.rss - shared[-1]
    return own + max(shared)


@contextmanager
def peak_memory(processes: Mapping[str, psutil.Process], every: float) -> Iterator[Counter[str]]:
    peaks: Counter[str] = Counter()
    done = threading.Event()

    def sample() -> None:
        while True:
            for name, process in processes.items():
                peaks[name] = max(peaks[name], _memory(process))
            if done.wait(every):
                return

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield peaks
    finally:
        done.set()
        sampler.join()


def run(backbone: Backbone, database: Database, items: Path, models: Sequence[str], answers: int) -> None:
    with peak_memory(backbone.processes, every=1.0) as peaks:
        watch = Watch(backbone, database)
        backbone.client.run(items, models, name=RUN, wait=False)
        watch.stage("Submission", 0)
        tenths = [watch.stage(f"Tenth {n}", watch.until(-(-answers * n // 10))) for n in range(1, 11)]
        watch.stage("Totals, last events", watch.until(None))
    whole, opening, closing = watch.last.since(watch.began), tenths[0], tenths[-1]
    say(f"\n{answers:,} answers took {whole.wall:,.0f} s: {answers / whole.wall:,.0f} a second.")
    if closing.scored:
        scale = opening.scored / closing.scored
        wall, cpu = closing.wall / opening.wall, sum(closing.cpu.values()) / sum(opening.cpu.values())
        say(
            f"An answer of the last tenth took {wall * scale:.2f} times the wall time of one of the first, "
            f"and {cpu * scale:.2f} times the CPU. The target is at most {TARGET}."
        )
    say("\n| Process | CPU µs an answer | Peak MB |\n|---|--:|--:|")
    for name, seconds in whole.cpu.items():
        say(f"| {name} | {seconds / answers * 1e6:.0f} | {peaks[name] / 1e6:,.0f} |")


def _events(backbone: Backbone) -> dict[str, int]:
    [account] = backbone.broker_state("/jsz?streams=true")["account_details"]
    return dict(next(stream["state"] for stream in account["stream_detail"] if stream["name"] == EVENTS.name))


def show_bytes(backbone: Backbone, database: Database, answers: int) -> None:
    tables = dict(database.execute("SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables").fetchall())
    events = _events(backbone)
    sizes = {
        "PostgreSQL, all tables": sum(tables.values()),
        **{f"PostgreSQL, {name}": tables[name] for name in ("replies", "verdicts", "scores")},
        "PostgreSQL, log written": _number(database, "SELECT pg_current_wal_lsn() - '0/0'"),
        "NATS, received": backbone.broker_state("/varz")["in_bytes"],
        "NATS, an event while it is kept": events["bytes"] / events["messages"] * answers,
    }
    say("\n| Where | Bytes an answer |\n|---|--:|")
    for place, size in sizes.items():
        say(f"| {place} | {size / answers:,.0f} |")


def check(backbone: Backbone, database: Database, endpoint: Endpoint, known: Mapping[str, bytes]) -> bool:
    """`known` says for each model, by item, whether its answer is right."""
    ids, sound = dict(database.execute("SELECT number, item_id::int FROM items").fetchall()), 0
    for run_id, number, model in database.execute("SELECT run_id, number, name FROM models").fetchall():
        statement = "SELECT slot, outcome FROM scores WHERE (run_id, grading) = (%s, 0) AND slot >= %s AND slot < %s"
        rows = database.execute(statement, (run_id, slot_of(number), slot_of(number + 1))).fetchall()
        sound += sum(outcome == ("incorrect", "correct")[known[model][ids[item_of(slot)]]] for slot, outcome in rows)
    answers, stats = sum(map(len, known.values())), endpoint.stats()
    counts = {
        "Model calls": stats.answered,
        "Distinct model calls": stats.distinct,
        **{f"Rows of {name}": _number(database, f"SELECT count(*) FROM {name}") for name in ("replies", "verdicts")},
        "Scores with the known outcome": sound,
        "Events, without the totals and the completion": _events(backbone)["last_seq"] - len(known) - 1,
    }
    say(f"\n| Should be {answers:,} | Is |\n|---|--:|")
    for name, count in counts.items():
        say(f"| {name} | {count:,} |")
    return set(counts.values()) == {answers}


def report(backbone: Backbone, known: Mapping[str, bytes]) -> bool:
    processes = {name: backbone.processes[name] for name in ("analytics", "postgres")}
    say("\n| Report | Wall, s | Peak MB, analytics | Peak MB, postgres | Known accuracies |\n|---|--:|--:|--:|--:|")
    for name in ("First", "Again"):
        with peak_memory(processes, every=0.1) as peaks:
            began = time.perf_counter()
            found = {model.model: model.accuracy for model in backbone.client.report(RUN).models}
            seconds = time.perf_counter() - began
        right = sum(abs(found.get(model, -1) - sum(own) / len(own)) < 1e-9 for model, own in known.items())
        memory = " | ".join(f"{peaks[process] / 1e6:,.0f}" for process in processes)
        say(f"| {name} | {seconds:.2f} | {memory} | {right} of {len(known)} |")
        if right < len(known):
            return False
    return True


def measure(folder: Path, stack: ExitStack, model_count: int, item_count: int) -> bool:
    answers = model_count * item_count
    if shutil.disk_usage(folder).free < answers * DISK_BYTES:
        raise BenchError(f"{folder.parent} needs {answers * DISK_BYTES / 1e9:.0f} GB free. Set TMPDIR elsewhere.")
    models = [f"m{number}-skill-{30 + number * 65 // model_count}" for number in range(model_count)]
    write_rows(items := folder / "items.jsonl", map(Item.row, first(item_count)))
    endpoint = stack.enter_context(serving(Script()))
    backbone = Backbone(folder, stack, dict.fromkeys(models, endpoint), CONCURRENCY)
    backbone.processes["generator"] = stack.enter_context(backbone.service("generator")).process
    database = stack.enter_context(psycopg.connect(backbone.database, autocommit=True))
    versions = database.info.parameter_status("server_version"), backbone.broker_state("/varz")["version"]
    say(f"{model_count} simulated models, {item_count:,} items, PostgreSQL {versions[0]}, nats-server {versions[1]}.\n")
    run(backbone, database, items, models, answers)
    show_bytes(backbone, database, answers)
    known = {model: bytes(item.is_known_to(model) for item in first(item_count)) for model in models}
    return check(backbone, database, endpoint, known) & report(backbone, known)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--answers", type=int, default=10_000_000, help="at least so many. Default: ten million")
    parser.add_argument("--models", type=int, default=304, help="default: 304")
    options = parser.parse_args(arguments)
    if min(options.answers, options.models) < 1:
        parser.error("--answers and --models must be above 0")
    with tempfile.TemporaryDirectory(prefix="assay-scale-") as folder, ExitStack() as stack:
        try:
            sound = measure(Path(folder), stack, options.models, -(-options.answers // options.models))
        except (BenchError, AssayError) as error:
            say(f"\n{error}")
            sound = False
        for log in () if sound else sorted(Path(folder).glob("*.err")):
            say(f"\nThe end of {log.name}:\n{log.read_text(errors='replace')[-2000:]}")
    say("\nEvery answer was asked once and scored once, as known." if sound else "\nFAILED.")
    return int(not sound)


if __name__ == "__main__":
    # So that `kill` too stops the servers and removes their data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
