"""One run and a swap of its judge under a schedule of faults, and the evidence that they leave."""

import asyncio
import io
import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any, NamedTuple

import assay
from assay.errors import UnavailableError
from assay.store.events import body_of
from assay.v1.domain_pb2 import Progress
from assay.v1.events_pb2 import Event
from benchmarks.chaos.checks import Evidence, Row, Seen, Struck, Swapped, differing
from benchmarks.chaos.deployment import PATIENCE_SECONDS, ChaosError, Deployment, Process
from benchmarks.chaos.exam import CANDIDATE, JUDGE, JUDGES, MODELS, calls_for, is_open, row
from benchmarks.chaos.faults import Fault, Faults
from benchmarks.chaos.valve import Valve
from benchmarks.chaos.witness import witness
from benchmarks.speed.items import first
from tests.support import warehouse


class Plan(NamedTuple):
    run: str
    items: int
    faults: Sequence[Fault]
    swap_faults: Sequence[Fault] = ()
    """Those that come while a candidate judge grades the finished run. Without any, there is no swap."""
    concurrency: int = 16
    outage: float = 5.0
    """Seconds for which a server, a link or the disk's room stays away."""


async def run_trial(deployment: Deployment, plan: Plan, tell: Callable[[Struck], None]) -> Evidence:
    with ExitStack() as stack:
        return await _Trial(deployment, plan, stack).run(tell)


class _Trial:
    def __init__(self, deployment: Deployment, plan: Plan, stack: ExitStack) -> None:
        self._deployment, self._plan, self._stack = deployment, plan, stack
        self._valve, self._turns = Valve(), Counter[Fault]()
        stack.callback(self._valve.cut)
        self._client = stack.enter_context(assay.Client(deployment.servers[0], home=deployment.folder))
        path = deployment.folder / f"{plan.run}.db"
        self._table = stack.enter_context(closing(warehouse.connect(path)))
        arguments = warehouse.EXAMPLES / "nats_warehouse.py", path, plan.run, "assay.v1.>"
        settings = {"ASSAY_NATS_URL": deployment.cluster.nodes[0].url}
        self._subscriber = Process(deployment.folder / f"subscriber-{plan.run}.log", arguments, settings)
        stack.callback(self._subscriber.kill)
        self._over = threading.Event()
        stack.callback(self._over.set)
        self._progress = Progress()
        self._seen: list[Seen] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def run(self, tell: Callable[[Struck], None]) -> Evidence:
        await self._submit()
        plan, items = self._plan, list(first(self._plan.items))
        self._start(witness(self._deployment.cluster.url, plan.run, self._seen))
        judged = len(MODELS) * sum(map(is_open, items))
        calls = len(MODELS) * sum(map(calls_for, items)) + judged
        evidence = await self._evidence(await self._strike(self._follow, plan.faults, calls, tell))
        if plan.swap_faults:
            struck = await self._strike(self._shadow, plan.swap_faults, judged, tell)
            await asyncio.to_thread(self._client.promote_judge, CANDIDATE, plan.run)
            exported, _, _ = await asyncio.to_thread(self._read)
            with suppress(TimeoutError):  # The checks say what differs.
                await self._until(lambda: not differing(self._rows(), exported), "the subscriber", every=1)
            evidence.swapped = Swapped(struck, exported, self._rows(), self._valve.calls[CANDIDATE])
        return evidence

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.append(task := asyncio.create_task(work))
        self._stack.callback(task.cancel)
        return task

    async def _submit(self) -> None:
        plan = self._plan
        settings = f'base_url = "{self._valve.url}"\nconcurrency = {plan.concurrency}\nsimulated = true\n'
        self._deployment.config.write_text("".join(f"[models.{name}]\n{settings}" for name in (*MODELS, *JUDGES)))
        await self._valve.open()
        items = [row(item) for item in first(plan.items)]
        await asyncio.to_thread(
            self._client.run, items, MODELS, name=plan.run, judge=JUDGE, policy="paper", fresh=True, wait=False
        )

    def _rows(self) -> list[Row]:
        return [row for row in warehouse.table(self._table) if row["run"] == self._plan.run]

    def _shadow(self) -> None:
        """As its user would, it repeats the command if the server goes away."""
        while True:
            try:
                self._client.shadow_judge(CANDIDATE, self._plan.run)
            except UnavailableError:
                if self._over.wait(0.5):
                    raise
            else:
                return

    def _follow(self) -> None:
        for progress in self._client.follow(self._plan.run):
            self._progress = progress

    async def _strike(
        self, work: Callable[[], None], schedule: Sequence[Fault], calls: int, tell: Callable[[Struck], None]
    ) -> list[Struck]:
        """Each fault has an equal share of the calls. It comes half-way through, and the rest meet the damage."""
        valve, struck, share = self._valve, [], calls // (len(schedule) + 1)
        faults = Faults(self._deployment, valve, self._plan.outage)
        valve.allow(0)
        working = self._start(asyncio.to_thread(work))
        for fault in schedule:
            valve.allow(share)
            mark = valve.passed + share // 2
            await self._until(lambda: valve.passed >= mark or working.done(), "calls to pass")  # noqa: B023
            if working.done():
                raise ChaosError(f"The work ended early, {self._progress.state}. {' '.join(self._progress.problems)}")
            moment = self._progress.scored, valve.passed
            struck.append(Struck(*await fault(faults, self._turns[fault]), *moment))
            self._turns[fault] += 1
            tell(struck[-1])
        valve.allow()
        await self._until(working.done, "the work to end")
        working.result()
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
            return stored_ids <= {event.id for event in self._seen} and len(self._rows()) >= len(exported)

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
            seen=list(self._seen),
            table=self._rows(),
            calls=self._valve.calls.copy(),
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
