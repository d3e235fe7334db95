"""What is run, and the target that each figure is held against."""

import math
import os
import statistics
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.endpoint import Script, serving
from benchmarks.speed.meter import BenchError, Shell, measure
from benchmarks.speed.peers import PEERS
from benchmarks.speed.tables import Target, at_least, at_most, under
from benchmarks.speed.trial import CONNECTIONS, Job, Runner, Trial, count_amiss, known_accuracy

SMALL = 2_443
LARGE = 24_430
WARM_UP = 10
CLEAN = Script()
SLOW, SLOW_CONNECTIONS = Script(latency=1), 1_000
LIMITED = Script(rps=100)
FAULTY = Script(faults=0.2)
IDEAL_SECONDS = 60
"""How long the runs that wait for the endpoint take at best, so that start-up is a small part of them."""
STARTS = 15


@dataclass
class Bench:
    runners: Mapping[str, Runner]
    entrants: Sequence[str]
    """The runners that take part in `peers`."""
    assay: Path
    scratch: Path
    size: int | None = None
    repeats: int = 1
    trials: dict[tuple[str, int, Script], Trial] = field(default_factory=dict)

    def trial(self, name: str, size: int, script: Script = CLEAN, connections: int | None = CONNECTIONS) -> Trial:
        """The run with the median time, or one that went wrong. Scenarios share a trial that both need."""
        if (name, size, script) not in self.trials:
            if all(name != tried for tried, _, _ in self.trials):
                # So that no runner pays for compiling its modules or reading them from disk.
                self._once(name, WARM_UP, CLEAN, CONNECTIONS)
            runs = [self._once(name, size, script, connections) for _ in range(self.repeats)]
            median = sorted(runs, key=lambda run: run.cost.wall)[len(runs) // 2]
            self.trials[name, size, script] = next((run for run in runs if not run.is_faithful), median)
        return self.trials[name, size, script]

    def timed(self, name: str, size: int) -> Trial:
        """A trial on the clean endpoint, whose time means nothing unless all the work was done."""
        trial = self.trial(name, size)
        if not trial.is_faithful:
            raise BenchError(
                f"{trial.title} scored {trial.accuracy} on {size:,} items, where {known_accuracy(size):.4f} is right. "
                f"It asked {trial.stats.distinct:,}, and {trial.amiss:,} are stored wrongly or not at all."
            )
        return trial

    def shell(self, folder: Path) -> Shell:
        """With none of the user's keys, proxies or settings."""
        kept = {name: os.environ[name] for name in ("PATH", "LANG", "LC_ALL", "TMPDIR") if name in os.environ}
        return Shell(folder, {**kept, "HOME": str(self.scratch)})

    def _once(self, name: str, size: int, script: Script, connections: int | None) -> Trial:
        runner = self.runners[name]
        with TemporaryDirectory(dir=self.scratch) as folder, serving(script) as endpoint:
            cost, accuracy, answers = runner.run(Job(self.shell(Path(folder)), endpoint, size, connections))
            amiss = 0 if answers is None else count_amiss(answers, size)
            stats = endpoint.stats()
        if stats.strays:
            raise BenchError(f"{runner.title} made {stats.strays} requests that were no chat calls.")
        print(f"{runner.title}, {size:,} items: {cost.wall:.2f} s", file=sys.stderr)
        return Trial(runner.title, size, cost, stats, accuracy, amiss)


def peers(bench: Bench) -> Iterator[Target]:
    size = bench.size or LARGE
    heat = {name: bench.timed(name, bench.size or SMALL) for name in bench.entrants}
    own = {name: bench.timed(name, size).cost for name in bench.entrants if name not in PEERS}
    for name, what, bound in (("assay", "Time", 1.6), ("assay-up", "Time through NATS", 2.5)):
        if name in own and "bare" in own:
            ratio = own[name].wall / own["bare"].wall
            yield at_most(f"{what} against the bare loop, {size:,} items", ratio, bound, "×")
    if not (rivals := [name for name in heat if name in PEERS]):
        return
    peer = bench.timed(min(rivals, key=lambda name: heat[name].cost.wall), size)
    against = f"against {peer.title}, {size:,} items"
    if "assay" in own:
        yield at_least(f"Speed {against}", peer.cost.wall / own["assay"].wall, 10, "×")
        yield under(f"Memory {against}", own["assay"].memory / peer.cost.memory, 0.5, "×")
    if "assay-up" in own:
        yield at_least(f"Speed through NATS {against}", peer.cost.wall / own["assay-up"].wall, 4, "×")


def scale(bench: Bench) -> Iterator[Target]:
    size = bench.size or LARGE
    base, tenfold = bench.timed("assay", size).cost, bench.timed("assay", 10 * size).cost
    sizes = f"{10 * size:,} items against {size:,}"
    yield at_most(f"Time per answer, {sizes}", tenfold.wall / 10 / base.wall, 1.2, "×")
    yield under(f"Memory, {sizes}", tenfold.memory / base.memory, 2, "×")


def latency(bench: Bench) -> Iterator[Target]:
    size = bench.size or round(IDEAL_SECONDS / SLOW.latency * SLOW_CONNECTIONS)
    trial = bench.trial("assay", size, SLOW, SLOW_CONNECTIONS)
    ideal = math.ceil(size / SLOW_CONNECTIONS) * SLOW.latency
    where = f"{SLOW.latency:g} s of latency, {SLOW_CONNECTIONS:,} connections"
    yield at_least(f"Share of the ideal rate, {where}", _share_of_rate(trial, ideal), 95, "%")


def rps(bench: Bench) -> Iterator[Target]:
    size = bench.size or round(IDEAL_SECONDS * LIMITED.rps)
    trial = bench.trial("assay", size, LIMITED, connections=None)
    # The endpoint lets the first second's calls through at once.
    ideal = max(0, size / LIMITED.rps - 1)
    refused = trial.stats.refused / (trial.stats.refused + trial.stats.answered or 1)
    where = f"a limit of {LIMITED.rps:g} calls a second"
    yield at_least(f"Share of the allowed rate, {where}, none configured", _share_of_rate(trial, ideal), 90, "%")
    yield under(f"Calls refused, {where}", 100 * refused, 10, "%")
    yield Target(f"Answers failed, {where}", f"{trial.amiss:,}", "none", trial.is_faithful)


def faults(bench: Bench) -> Iterator[Target]:
    size = bench.size or SMALL
    # `timed` holds each verdict of the clean run to the known one, so to match those is to match the run.
    clean, faulty = bench.timed("assay", size), bench.trial("assay", size, FAULTY)
    yield Target(
        f"Verdicts that differ from a clean run's when {FAULTY.faults:.0%} of calls fail",
        f"{faulty.amiss:,}",
        "none",
        faulty.is_faithful and faulty.accuracy == clean.accuracy,
    )


def startup(bench: Bench) -> Iterator[Target]:
    beside = bench.assay.with_name("python")
    python = beside if beside.exists() else Path(sys.executable)
    shell = bench.shell(bench.scratch)
    pairs = [
        (measure(shell, [bench.assay, "--help"]).wall, measure(shell, [python, "-c", "import asyncio"]).wall)
        for _ in range(STARTS)
    ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    what = f'`assay --help` ({1000 * ours:.0f} ms) against `python -c "import asyncio"` ({1000 * bare:.0f} ms)'
    yield under(what, ours / bare, 6, "×")


def _share_of_rate(trial: Trial, ideal_seconds: float) -> float:
    """In percent. Only answers count, or failing fast would look like speed."""
    return 100 * (1 - trial.amiss / trial.size) * ideal_seconds / trial.cost.wall


SCENARIOS: dict[str, Callable[[Bench], Iterator[Target]]] = {
    scenario.__name__: scenario for scenario in (peers, scale, latency, rps, faults, startup)
}
