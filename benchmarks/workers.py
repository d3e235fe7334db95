"""Throughput with one generator and with four.

python -m benchmarks.workers [--calls N] [--latency SECONDS] [--rounds N]

Every service is an `assay serve` process, on its own nats-server and PostgreSQL. The replies are simulated.
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.backbone import Backbone
from benchmarks.speed.endpoint import Endpoint, Script, serving
from benchmarks.speed.items import first
from benchmarks.speed.meter import BenchError

TARGET = 3.5


def timed_run(backbone: Backbone, endpoint: Endpoint, name: str, answers: int) -> float:
    """Seconds from the submission to the end."""
    rows, asked = [item.row() for item in first(answers)], endpoint.stats().answered
    began = time.perf_counter()
    progress = backbone.client.run(rows, ["slow"], name=name, fresh=True).progress
    seconds, asked = time.perf_counter() - began, endpoint.stats().answered - asked
    if progress.state != "complete" or not progress.scored == asked == answers:
        raise BenchError(f"{name} ended {progress.state}, with {progress.scored} scored after {asked} calls.")
    return seconds


def throughput(backbone: Backbone, endpoint: Endpoint, workers: int, calls: int, rounds: int) -> float:
    answers = workers * calls * rounds
    with ExitStack() as stack:
        generators = [
            stack.enter_context(backbone.service("generator", ASSAY_WORKER_CALLS=str(calls))) for _ in range(workers)
        ]
        timed_run(backbone, endpoint, f"warm-{workers}", workers * calls)
        before = [generator.calls() for generator in generators]
        seconds = timed_run(backbone, endpoint, f"workers-{workers}", answers)
        spread = [generator.calls() - earlier for generator, earlier in zip(generators, before, strict=True)]
    print(f"| {workers} | {answers:,} | {seconds:.1f} | {answers / seconds:.1f} | {', '.join(map(str, spread))} |")
    return answers / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=8, help="ASSAY_WORKER_CALLS of each generator, up to 64")
    parser.add_argument("--latency", type=float, default=1.0, help="seconds before each reply")
    parser.add_argument("--rounds", type=int, default=30, help="calls for each place of each generator")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        endpoint = stack.enter_context(serving(Script(options.latency)))
        backbone = Backbone(Path(folder), stack, {"slow": endpoint}, concurrency=256)
        print("| Generators | Answers | Seconds | Answers a second | Calls by each |\n|--:|--:|--:|--:|---|")
        one, four = (throughput(backbone, endpoint, workers, options.calls, options.rounds) for workers in (1, 4))
        print(f"\nFour generators give {four / one:.2f} times the throughput of one. The target is {TARGET}.")
    return int(four / one < TARGET)


if __name__ == "__main__":
    sys.exit(main())
