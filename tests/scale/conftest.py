"""Replicas of the three workers, each with its own connection to a real nats-server."""

import asyncio
from contextlib import AsyncExitStack, ExitStack, closing
from dataclasses import replace
from typing import NamedTuple

import pytest

from assay.bus.jetstream import JetStreamBus
from assay.domain.vocabulary import ACTIVE_STATES
from assay.models.client import ModelClient
from assay.settings import Settings
from assay.store.database import Database
from assay.v1 import runs_pb2 as pb
from assay_analytics.api.runs import RunApi
from assay_generator.service import Generator
from assay_judge.service import JudgeService
from assay_scorer.service import Scorer
from tests.support.backbone import CALLER, HASTY, quicken, until
from tests.support.judges import Bench
from tests.support.servers import nats_server

ACK_WAIT = 0.5


class Replica(NamedTuple):
    stop: asyncio.Event
    task: asyncio.Task


class Site(Bench):
    def __init__(self, database, config, stack, url, connections, monkeypatch):
        super().__init__(database, config, stack)
        self.api = RunApi(database, config)
        self._url, self._connections, self._monkeypatch = url, connections, monkeypatch
        self.replicas = []

    def lease(self, seconds):
        quicken(self._monkeypatch, seconds)
        self._monkeypatch.setattr("assay_generator.planner.LEASE_SECONDS", seconds)
        self._monkeypatch.setattr("assay.bus.topics.JUDGING_SECONDS", seconds / 15)

    async def connect(self):
        bus = await JetStreamBus.open(Settings(nats_url=self._url), "test", ack_wait=ACK_WAIT)
        self._connections.push_async_callback(bus.close)
        return bus

    async def start(self, *names, most_calls=None, **generator):
        """The last of the replicas."""
        for name in names:
            bus, stop, client = await self.connect(), asyncio.Event(), ModelClient(HASTY, most_calls=most_calls)
            self._connections.push_async_callback(client.close)
            work = {
                "generator": lambda bus, stop, client: Generator(bus, self.database, client, **generator).serve(stop),
                "judge": lambda bus, stop, client: JudgeService(bus, client, stop).serve(),
                "scorer": lambda bus, stop, _: Scorer(bus, self.database, publish=True).serve(stop),
            }[name](bus, stop, client)
            self.replicas.append(Replica(stop, asyncio.create_task(work)))
        return self.replicas[-1]

    async def start_two_of_each(self, **limits):
        await self.start(*["generator", "judge", "scorer"] * 2, **limits)

    def submit_for(self, team, items, *, replies=(), **settings):
        """Gives a function that reads the run's progress."""
        caller = replace(CALLER, team=team)
        request = pb.SubmitRunRequest(settings=pb.RunSettings(name="run", **settings), items=items, replies=replies)
        self.api.submit_run(iter([request]), caller)
        return lambda: self.api.get_run(pb.GetRunRequest(run="run"), caller).run.progress


async def ended(progress):
    await until(lambda: progress().state not in ACTIVE_STATES)
    return progress()


@pytest.fixture
async def site(tmp_path, monkeypatch):
    quicken(monkeypatch)
    with nats_server(tmp_path) as broker, ExitStack() as stack:
        database = stack.enter_context(closing(Database(f"sqlite:///{tmp_path / 'assay.db'}")))
        async with AsyncExitStack() as connections:
            site = Site(database, tmp_path / "assay.toml", stack, broker.url, connections, monkeypatch)
            yield site
            for replica in site.replicas:
                replica.stop.set()
            async with asyncio.timeout(20):
                await asyncio.gather(*(replica.task for replica in site.replicas))
