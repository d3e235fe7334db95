"""What a full report costs as a run grows, on simulated answers.

python benchmarks/analytics_scale.py [--answers N...] [--models M] [--postgresql URL]

URL names a scratch database: the runs stay in it.
"""

import argparse
import multiprocessing
import random
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import Connection

from assay.client.backends import Remote
from assay.domain.ids import MODEL_SHIFT, slot_of
from assay.domain.vocabulary import DEFAULT_TEAM, ItemType, RunState
from assay.prompts import built_in_templates
from assay.store import items, outbox, replies, runs, scores
from assay.store.database import Database, sql
from assay.store.lookups import item_number
from assay.v1.analytics_pb2 import GetReportRequest
from assay.v1.analytics_pb2_grpc import AnalyticsServiceStub
from assay.v1.domain_pb2 import Endpoint, Item, Judge, Option, Progress, Reply
from assay.v1.runs_pb2 import GetRunRequest
from assay.v1.runs_pb2_grpc import RunServiceStub
from assay.v1.work_pb2 import VerdictReached
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_analytics.store import restored, run_writes

HEADER = (
    "| Answers | `GROUP BY` | First report | Ratio | Server CPU per answer | Peak memory | Repeat "
    + "| After one verdict | Size |\n"
    + "|--:" * 9
    + "|"
)
LIGHT_HEADER = "| Answers | Call | Idle | During a first report | Slowest |\n|--:|---|--:|--:|--:|"
THEMES, BATCH = 14, 10_000
TYPES = (ItemType.CHOICE, ItemType.TRUE_FALSE, ItemType.FILL_BLANK, ItemType.SHORT_ANSWER, ItemType.REASONING)
REPLY = Reply(text="Simulated. " * 40, prompt_tokens=120, completion_tokens=100, latency=1.5, cost=0.0002)
GROUP_BY = sql(f"""
    SELECT s.slot >> {MODEL_SHIFT}, i.theme, i.type, s.outcome, count(*)
    FROM scores s JOIN items i ON i.run_id = s.run_id AND i.number = {item_number("s.slot")}
    WHERE s.run_id = :run AND s.grading = 0 GROUP BY 1, 2, 3, 4""")

_servers: list[Server] = []


class Usage(NamedTuple):
    cpu: float
    peak_bytes: int


def build(database: Database, answers: int, models: int, themes: int = THEMES, name: str = "") -> runs.Run:
    """A finished run, stored by the functions that the services use."""
    name, count = name or f"scale-{time.time_ns()}", answers // models
    with database.writing() as connection:
        run_writes.create(connection, DEFAULT_TEAM, name, built_in_templates())
        run_id = runs.find(connection, DEFAULT_TEAM, name).id
        items.put(connection, run_id, ((number, _item(number, themes)) for number in range(count)))
        for model in range(models):
            run_writes.put_model(
                connection, run_id, runs.Model(model, f"sim/{model}", True, True, Endpoint(model="sim"))
            )
        run_writes.put_grading(connection, run_id, runs.Grading(0, "sim", True, Judge(name="sim", policy="default")))
        run_writes.submit(connection, run_id, grading=0, primary=0, embedded=False)
    for model in range(models):
        for start in range(0, count, BATCH):
            with database.writing() as connection:
                _answer(connection, run_id, model, range(start, min(start + BATCH, count)), 0.4 + 0.4 * model / models)
    with database.writing() as connection:
        run, total = runs.load(connection, run_id), count * models
        restored.end(connection, run, Progress(state=RunState.COMPLETE, total=total, replied=total, scored=total))
        if not database.local:
            connection.execute(sql("ANALYZE"))
    return run


def _item(number: int, themes: int) -> Item:
    kind, theme = TYPES[number % len(TYPES)], f"theme {number % themes}"
    item = Item(id=f"q{number}", key=f"q{number}", type=kind, theme=theme, subtheme=f"{theme}.{number % 3}")
    item.question = f"Question {number}?"
    item.references.append("true" if kind == ItemType.TRUE_FALSE else "A")
    if kind == ItemType.CHOICE:
        item.options.extend(Option(label=letter, text=letter.lower()) for letter in "ABCD")
    return item


def _answer(connection: Connection, run_id: int, model: int, numbers: range, skill: float) -> None:
    lot = random.Random(slot_of(model, numbers.start))
    replies.collect(connection, run_id, [(slot_of(model, number), REPLY) for number in numbers])
    revisions = []
    for number in numbers:
        event = VerdictReached(reply_length=len(REPLY.text))
        event.answer.run_id, event.answer.slot, event.answer.epoch = run_id, slot_of(model, number), 1
        event.basis.item_version = event.basis.reply_version = 1
        verdict, luck = event.verdict, lot.random()
        verdict.outcome = "correct" if luck < skill else "incorrect" if luck < 0.95 else "not_attempted"
        verdict.decided_by, verdict.confidence, verdict.format_ok = "rule", lot.randrange(101) / 100, True
        if TYPES[number % len(TYPES)] == ItemType.REASONING:
            verdict.marks.process = lot.randrange(6)
        revisions.append((1, event))
    position = outbox.lock(connection, run_id)
    scores.append(connection, position.stored + 1, revisions)
    outbox.advance(connection, run_id, position._replace(stored=position.stored + len(revisions)))


def _serve(url: str) -> int:
    _servers.append(Server("127.0.0.1:0", routes(Database(url), None)))
    return _servers[0].port


def _usage() -> Usage:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Usage(time.process_time(), peak if sys.platform == "darwin" else peak * 1024)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _group_by(database: Database, run: runs.Run) -> None:
    # Not `reading`, which keeps some plans from PostgreSQL.
    with database.writing() as connection:
        connection.execute(GROUP_BY, {"run": run.id}).all()


def _beside(heavy: Callable[[], object], light: dict[str, Callable[[], object]]) -> Iterator[str]:
    """Each light call's median time, alone and while the heavy one runs."""
    idle = {name: statistics.median(_seconds(call) for _ in range(21)) for name, call in light.items()}
    busy: dict[str, list[float]] = {name: [] for name in light}
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(heavy)
        while not (running.done() and all(busy.values())):
            for name, call in light.items():
                time.sleep(0.01)
                busy[name].append(_seconds(call))
        running.result()
    for name, times in busy.items():
        waits = idle[name], statistics.median(times), max(times)
        yield " | ".join([name, *(f"{wait * 1e3:.0f} ms" for wait in waits)])


def measure(url: str, answers: int, models: int) -> tuple[str, list[str], int]:
    """A row of each table, and the peak memory of the server, which is a new process and owes nothing to this one."""
    context = multiprocessing.get_context("forkserver")
    with closing(Database(url)) as database, ProcessPoolExecutor(1, context) as server:
        run, small = build(database, answers, models), build(database, 1000, 5)
        answers = run.item_count * models
        with closing(Remote(f"127.0.0.1:{server.submit(_serve, url).result()}")) as remote:
            get_run, get_report = RunServiceStub(remote.channel).GetRun, AnalyticsServiceStub(remote.channel).GetReport
            request = GetReportRequest(run=run.name)
            get_run(GetRunRequest(run=run.name))
            plain = min(_seconds(lambda: _group_by(database, run)) for _ in range(3))
            before = server.submit(_usage).result()
            first = _seconds(lambda: get_report(request))
            after = server.submit(_usage).result()
            repeat = statistics.median(_seconds(lambda: get_report(request)) for _ in range(5))
            with database.writing() as connection:
                _answer(connection, run.id, 0, range(1), 1.0)
            changed = _seconds(lambda: get_report(request))
            size = get_report(request).ByteSize()
            with database.writing() as connection:
                # So the next report is a first one too.
                connection.execute(sql("UPDATE runs SET submitted = submitted + 1 WHERE id = :run"), {"run": run.id})
            light: dict[str, Callable[[], object]] = {
                "`GetRun`": lambda: get_run(GetRunRequest(run=run.name)),
                "A kept report of another run": lambda: get_report(GetReportRequest(run=small.name)),
            }
            waits = [f"| {answers:,} | {row} |" for row in _beside(lambda: get_report(request), light)]
    cpu = (after.cpu - before.cpu) / answers
    cells = [f"{answers:,}", f"{plain:.2f} s", f"{first:.2f} s", f"{first / plain:.1f}", f"{cpu * 1e6:.1f} µs"]
    cells += [f"{after.peak_bytes / 1e6:.0f} MB", f"{repeat * 1e3:.0f} ms", f"{changed:.2f} s", f"{size / 1e6:.2f} MB"]
    return f"| {' | '.join(cells)} |", waits, after.peak_bytes


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--answers", type=int, nargs="+", default=[100_000, 300_000, 1_000_000], metavar="N")
    parser.add_argument("--models", type=int, default=20, metavar="M")
    parser.add_argument("--postgresql", metavar="URL")
    options = parser.parse_args(arguments)
    if not 0 < options.models <= min(options.answers):
        parser.error("--models must be at least 1, and at most --answers.")
    print(HEADER)
    waits, peaks = [], []
    for answers in options.answers:
        with TemporaryDirectory() as folder:
            row, more, peak = measure(options.postgresql or f"sqlite:///{folder}/assay.db", answers, options.models)
        print(row, flush=True)
        waits += more
        peaks.append(peak)
    if len(set(options.answers)) > 1:
        print(f"\nEach further answer takes {statistics.linear_regression(options.answers, peaks).slope:.0f} B.")
    print("", LIGHT_HEADER, *waits, sep="\n")


if __name__ == "__main__":
    main()
