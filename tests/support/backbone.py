"""The four services on the test's own event loop, with a bus that can lose and repeat messages."""

import asyncio
import re
from contextlib import asynccontextmanager

from assay.bus.memory import MemoryBus
from assay.domain.vocabulary import ACTIVE_STATES
from assay.models.client import ModelClient
from assay.models.faults import RetryPolicy
from assay.store import events, runs
from assay.store.database import sql
from assay.v1 import runs_pb2 as pb
from assay.v1.domain_pb2 import Item, Option, Reply
from assay_analytics.analysis.frame_loading import load_frame
from assay_analytics.api.runs import RunApi
from assay_analytics.caller import Caller
from assay_generator.service import Generator
from assay_judge.service import JudgeService
from assay_scorer.service import Scorer

CALLER = Caller(listening=lambda: True)
HASTY = RetryPolicy(attempts=2, first_delay=0.001, max_delay=0.01, unreachable=0.05, poll=0.02)


def choices(count, key="A", theme="t"):
    """Items q0, q1, ... whose questions give their number."""
    options = [Option(label=label, text=f"option {label.lower() * 3}") for label in "ABCD"]
    return [
        Item(id=f"q{n}", type="choice", theme=theme, question=f"Question {n}?", options=options, references=[key])
        for n in range(count)
    ]


def given(items, text="Answer: A", model="m", **fields):
    return [pb.GivenReply(item_key=item.id, model=model, reply=Reply(text=text, **fields)) for item in items]


def number_in(request):
    """Which of `choices` a request to a model asks."""
    return int(re.search(r"Question (\d+)", request["messages"][-1]["content"])[1])


async def until(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return value


def quicken(monkeypatch, lease=None):
    """Shorten the services' polling and, given `lease`, the time after which work is taken for lost."""
    monkeypatch.setattr("assay_generator.planner.TICK_SECONDS", 0.03)
    monkeypatch.setattr("assay_generator.service.POLL_SECONDS", 0.02)
    if lease:
        for module in ("assay.store.leases", "assay.store.plans", "assay_generator.pending_verdicts"):
            monkeypatch.setattr(f"{module}.LEASE_SECONDS", lease)
        for module in ("assay_generator.asker", "assay_generator.planner"):
            monkeypatch.setattr(f"{module}.RENEW_SECONDS", lease / 5)


class FaultyBus(MemoryBus):
    """Delivers `copies(queue, event)` of each message, and signals unless `deaf`. Keeps what is announced."""

    def __init__(self):
        super().__init__()
        self.copies = lambda queue, event: 1
        self.deaf = False
        self.announced = []

    async def send(self, queue, events):
        await super().send(queue, [event for event in events for _ in range(self.copies(queue, event))])

    async def signal(self, topic, event):
        if not self.deaf:
            await super().signal(topic, event)

    async def announce(self, announcements):
        self.announced += announcements


class Backbone:
    """Takes submissions at any time, and works on them inside `async with backbone.working()`."""

    def __init__(self, database):
        self.database, self.bus = database, FaultyBus()
        self._own_runs = set()
        self.api = RunApi(database, None, self._own_runs)

    @asynccontextmanager
    async def working(self, replicas=1):
        stop, clients = asyncio.Event(), [ModelClient(HASTY) for _ in range(replicas)]
        try:
            async with asyncio.TaskGroup() as group:
                for client in clients:
                    group.create_task(Generator(self.bus, self.database, client, self._own_runs).serve(stop))
                    group.create_task(JudgeService(self.bus, client, stop).serve())
                    group.create_task(Scorer(self.bus, self.database, publish=True).serve(stop))
                yield self
                stop.set()
        finally:
            for client in clients:
                await client.close()

    def submit(self, items, *, replies=(), name="run", **settings):
        request = pb.SubmitRunRequest(settings=pb.RunSettings(name=name, **settings), items=items, replies=replies)
        return self.api.submit_run(iter([request]), CALLER)

    def rejudge(self, run="run", shadow=False, **judge):
        return self.api.rejudge(pb.RejudgeRequest(run=run, judge=judge, shadow=shadow), CALLER)

    def cancel(self, name="run", force=False):
        self.api.cancel_run(pb.CancelRunRequest(run=name, force=force), CALLER)

    def progress(self, name="run"):
        return self.api.get_run(pb.GetRunRequest(run=name), CALLER).run.progress

    async def ended(self, name="run"):
        await until(lambda: self.progress(name).state not in ACTIVE_STATES)
        return self.progress(name)

    async def finish(self, items, *, name="run", **submission):
        self.submit(items, name=name, **submission)
        return await self.ended(name)

    def run(self, name="run"):
        with self.database.reading() as connection:
            return runs.find(connection, CALLER.team, name)

    def answers(self, name="run", grading=""):
        run = self.run(name)
        with self.database.reading() as connection:
            slots = connection.scalars(sql("SELECT DISTINCT slot FROM scores WHERE run_id = :run"), {"run": run.id})
            page = events.answers_among(connection, run, run.grading_named(grading).number, slots.all())
        assert page.last_slot is None
        return page.answers

    def frame(self, name="run", grading=""):
        run = self.run(name)
        with self.database.reading() as connection:
            return load_frame(connection, run, run.grading_named(grading))
