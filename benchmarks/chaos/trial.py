"""One run under a schedule of faults, and the evidence that it leaves."""

import asyncio
import io
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

import assay
from assay.store.events import body_of
from assay.v1.domain_pb2 import Progress
from assay.v1.events_pb2 import Event
from benchmarks.chaos.checks import MODELS, STEADY, VARYING, Evidence, Row, Seen, Struck
from benchmarks.chaos.deployment import PATIENCE_SECONDS, ChaosError, Deployment, Process
from benchmarks.chaos.faults import Fault, Faults
from benchmarks.chaos.valve import Valve
from benchmarks.chaos.witness import witness
from benchmarks.speed.endpoint import Script, serving
from benchmarks.speed.items import first
from tests.support import warehouse

LATENCY_SECONDS = 0.05


class Plan(NamedTuple):
    run: str
    items: int
    faults: Sequence[Fault]
    concurrency: int = 64
    outage: float = 5.0
    """Seconds for which PostgreSQL or the endpoint stays away."""


async def run_trial(deployment: Deployment, plan: Plan, tell: Callable[[Struck], None]) -> Evidence:
    with ExitStack() as stack:
        return await _Trial(deployment, plan, stack).run(tell)


class _Trial:
    def __init__(self, deployment: Deployment, plan: Plan, stack: ExitStack) -> None:
        self._deployment, self._plan, self._stack = deployment, plan, stack
        self._steady, self._varying = (
            stack.enter_context(serving(Script(LATENCY_SECONDS, vary=vary))) for vary in (False, True)
        )
        self._valve = Valve([self._steady, self._varying])
        stack.callback(self._valve.cut)
        self._client = stack.enter_context(assay.Client(deployment.servers[0], home=deployment.folder))
        path = deployment.folder / f"{plan.run}.db"
        self._table = stack.enter_context(closing(warehouse.connect(path)))
        arguments = warehouse.EXAMPLES / "nats_warehouse.py", path, plan.run, f"assay.v1.scored.default.{plan.run}.>"
        settings = {"ASSAY_NATS_URL": deployment.cluster.nodes[0].url}
        self._subscriber = Process(deployment.folder / f"subscriber-{plan.run}.log", arguments, settings)
        stack.callback(self._subscriber.kill)
        self._progress = Progress()
        self._seen: list[Seen] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def run(self, tell: Callable[[Struck], None]) -> Evidence:
        await self._submit()
        following = asyncio.create_task(asyncio.to_thread(self._follow))
        self._tasks += following, asyncio.create_task(witness(self._deployment.cluster.url, self._plan.run, self._seen))
        for task in self._tasks:
            self._stack.callback(task.cancel)
        struck = await self._strike(tell)
        self._valve.allow()
        await self._until(following.done, "the run to end")
        following.result()
        return await self._evidence(struck)

    async def _submit(self) -> None:
        plan, fronts = self._plan, self._valve.fronts
        urls = dict.fromkeys(STEADY, fronts[self._steady].url) | {VARYING: fronts[self._varying].url}
        table = '[models.{}]\nbase_url = "{}"\nconcurrency = {}\nsimulated = true\n'
        self._deployment.config.write_text("".join(table.format(*pair, plan.concurrency) for pair in urls.items()))
        await self._valve.open()
        items = [item.row() for item in first(plan.items)]
        await asyncio.to_thread(self._client.run, items, MODELS, name=plan.run, fresh=True, wait=False)

    def _follow(self) -> None:
        for progress in self._client.follow(self._plan.run):
            self._progress = progress

    async def _strike(self, tell: Callable[[Struck], None]) -> list[Struck]:
        """Each fault has an equal share of the calls. It comes half-way through, and the rest meet the damage."""
        plan, valve, struck = self._plan, self._valve, []
        faults, share = Faults(self._deployment, valve, plan.outage), plan.items * len(MODELS) // (len(plan.faults) + 1)
        for number, fault in enumerate(plan.faults):
            valve.allow(share)
            mark = valve.passed + share // 2
            await self._until(lambda: valve.passed >= mark or self._tasks[0].done(), "calls to pass")  # noqa: B023
            if self._tasks[0].done():
                raise ChaosError(f"The run ended early, {self._progress.state}. {' '.join(self._progress.problems)}")
            moment = self._progress.scored, valve.passed
            struck.append(Struck(*await fault(faults, plan.faults[:number].count(fault)), *moment))
            tell(struck[-1])
        return struck

    async def _until(self, condition: Callable[[], bool], what: str, *, every: float = 0.01) -> None:
        """Gives up when nothing moves, or when something ends that no fault has ended."""
        last, moved = None, time.monotonic()
        while True:
            for process in (*self._deployment.processes, self._subscriber):
                process.check_alive()
            for task in filter(asyncio.Task.done, self._tasks):
                task.result()
            if condition():
                return
            if (now := (self._valve.passed, self._progress.scored, len(self._seen))) != last:
                last, moved = now, time.monotonic()
            elif time.monotonic() - moved > PATIENCE_SECONDS:
                raise TimeoutError(f"Waited in vain for {what}, at {now[0]} calls and {now[1]} scored answers.")
            await asyncio.sleep(every)

    async def _evidence(self, struck: list[Struck]) -> Evidence:
        exported, accuracies, events = await asyncio.to_thread(self._read)
        stored_ids = {body_of(event).id for event in events}

        def caught_up() -> bool:
            (rows,) = self._table.execute("SELECT count(*) FROM scores").fetchone()
            return rows >= len(exported) and stored_ids <= {event.id for event in self._seen}

        with suppress(TimeoutError):  # The checks say what is missing.
            await self._until(caught_up, "the subscribers", every=0.5)
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        for event in events:
            for total in event.model_totalled.totals:
                totals[event.model_totalled.model].update(dict(total.outcomes))
        return Evidence(
            items=self._plan.items,
            concurrency=self._plan.concurrency,
            faults=struck,
            state=self._progress.state,
            exported=exported,
            accuracies=accuracies,
            totals=totals,
            stored_ids=stored_ids,
            seen=self._seen,
            table=warehouse.table(self._table),
            steady_calls=self._steady.stats().answered,
            varying_calls=self._varying.stats().answered,
        )

    def _read(self) -> tuple[list[Row], dict[str, float], list[Event]]:
        """From the replica that did not follow the run."""
        run, output = self._plan.run, io.BytesIO()
        with assay.Client(self._deployment.servers[1], home=self._deployment.folder) as client:
            client.export(run, output, format="jsonl")
            accuracies = {model.model: model.accuracy for model in client.report(run).models}
            batches = client.subscribe(run, runs=run, until_caught_up=True)
            events = [event for batch in batches for event in batch]
        return [json.loads(line) for line in output.getvalue().splitlines()], accuracies, events
