"""What can be done to a deployment, and in which order. Each fault is mended before it returns."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from assay.bus import streams, topics
from assay.models.faults import RetryPolicy
from benchmarks.chaos.deployment import SERVICES, Deployment, Process
from benchmarks.chaos.valve import Valve

_STREAMS = [
    streams.EVENTS.name,
    *(streams.work_stream(queue.subject).name for queue in (topics.VERDICTS, topics.QUERIES, topics.REPLIES)),
]


class Blow(NamedTuple):
    what: str
    in_flight: int = 0
    """The model calls that it may cause to be repeated."""


class Faults:
    """A fault's `turn` says how often it has come before, and picks its replica or stream."""

    def __init__(self, deployment: Deployment, valve: Valve, outage: float) -> None:
        self._deployment, self._valve, self._outage = deployment, valve, outage

    async def planner(self, turn: int) -> Blow:
        return await self._generator(plans=True)

    async def asker(self, turn: int) -> Blow:
        return await self._generator(plans=False)

    async def judge(self, turn: int) -> Blow:
        return await self._service("judge", turn)

    async def scorer(self, turn: int) -> Blow:
        return await self._service("scorer", turn)

    async def analytics(self, turn: int) -> Blow:
        return await self._service("analytics", turn)

    async def leader(self, turn: int) -> Blow:
        cluster, stream = self._deployment.cluster, _STREAMS[turn % len(_STREAMS)]
        node = await asyncio.to_thread(cluster.leader, stream)
        node.stop(kill=True)
        await asyncio.to_thread(cluster.leader, stream)
        await asyncio.to_thread(node.start)
        return Blow(f"kill -9 the leader of {stream}")

    async def postgres(self, turn: int) -> Blow:
        postgres, claimed = self._deployment.postgres, self._claimed("%")
        await asyncio.to_thread(postgres.stop)
        await asyncio.sleep(self._outage)
        await asyncio.to_thread(postgres.start)
        return Blow("crash and restart PostgreSQL", claimed)

    async def endpoint(self, turn: int) -> Blow:
        in_flight = self._valve.cut()
        await asyncio.sleep(self._outage)
        await self._valve.open()
        return Blow("take the endpoint away", in_flight)

    async def judges_without_model(self, turn: int) -> Blow:
        judges, in_flight = self._deployment.services["judge"], self._valve.cut()
        for process in judges:
            process.kill()
        await asyncio.gather(*map(_restart, judges))
        await asyncio.sleep(RetryPolicy().unreachable + self._outage)
        await self._valve.open()
        return Blow("kill -9 both judges, and start them while the endpoint is away", in_flight)

    async def silent_broker(self, turn: int) -> Blow:
        return await self._partition("NATS", turn, silent=True)

    async def silent_database(self, turn: int) -> Blow:
        return await self._partition("PostgreSQL", turn, silent=True)

    async def reset_broker(self, turn: int) -> Blow:
        return await self._partition("NATS", turn, silent=False)

    async def reset_database(self, turn: int) -> Blow:
        return await self._partition("PostgreSQL", turn, silent=False)

    async def full_disk(self, turn: int) -> Blow:
        disk, claimed = self._deployment.disk, self._claimed("%")
        assert disk
        before = self._waits_for_room()
        await asyncio.to_thread(disk.fill)
        await asyncio.sleep(self._outage)
        await asyncio.to_thread(disk.free)
        return Blow(f"fill the database's disk: {self._waits_for_room() - before} waits for room", claimed)

    async def wipe(self, turn: int) -> Blow:
        cluster = self._deployment.cluster
        cluster.stop(kill=True)
        cluster.wipe()
        await asyncio.to_thread(cluster.start)
        return Blow("kill -9 all NATS nodes and wipe their storage")

    async def _partition(self, server: str, turn: int, *, silent: bool) -> Blow:
        """Cuts off one replica, or every fifth time all of them. Every third silence outlasts a lease."""
        deployment = self._deployment
        names = [name for name in (*SERVICES[1:], SERVICES[0]) if (name, server) != ("judge", "PostgreSQL")]
        replicas = [self._by_role()[::-1] if name == "generator" else deployment.services[name] for name in names]
        order = [pair[number] for number in range(2) for pair in replicas]
        victims = order if turn % 5 == 4 else [order[(turn - turn // 5) % len(order)]]
        links = [deployment.links[victim, server] for victim in victims]
        seconds = self._outage + deployment.lease * (silent and turn % 3 == 0)
        claimed = self._claimed("%")
        for link in links:
            link.silence() if silent else link.reset()
        await asyncio.sleep(seconds)
        # A silence ends with the late arrival of all that was sent, or with its loss.
        lost = silent and turn % 2 == 1
        for link in links:
            if lost:
                link.reset()
            link.mend()
        how = "reset" if not silent else "silence, then reset," if lost else "silence"
        who = victims[0].log.stem if len(victims) == 1 else "every service"
        return Blow(f"{how} the link from {who} to {server} for {seconds:g} s", claimed)

    def _by_role(self) -> list[Process]:
        """The generators, with the one that plans last."""
        holders = self._deployment.postgres.rows("SELECT holder FROM plans WHERE NOT ended")
        return sorted(self._deployment.services["generator"], key=lambda one: f"/{one.pid}/" in str(holders))

    def _waits_for_room(self) -> int:
        return sum(process.log.read_bytes().count(b"waiting for room") for process in self._deployment.processes)

    async def _generator(self, *, plans: bool) -> Blow:
        process = self._by_role()[plans]
        process.kill()
        claimed = self._claimed(f"%/{process.pid}/%")
        await _restart(process)
        return Blow(f"kill -9 the generator that {'plans' if plans else 'only asks'}", claimed)

    async def _service(self, name: str, turn: int) -> Blow:
        process = self._deployment.services[name][turn % 2]
        process.kill()
        await _restart(process)
        return Blow(f"kill -9 {process.log.stem}")

    def _claimed(self, holders: str) -> int:
        statement = "SELECT slot FROM dispatches WHERE result IS NULL AND holder LIKE %s"
        return len(self._deployment.postgres.rows(statement, holders))


async def _restart(process: Process) -> None:
    process.start()
    await asyncio.to_thread(process.wait_ready)


Fault = Callable[[Faults, int], Awaitable[Blow]]

ROUND: tuple[Fault, ...] = (
    Faults.planner,
    Faults.asker,
    Faults.judge,
    Faults.scorer,
    Faults.analytics,
    Faults.leader,
    Faults.postgres,
    Faults.endpoint,
    Faults.judges_without_model,
    Faults.silent_broker,
    Faults.silent_database,
    Faults.reset_broker,
    Faults.reset_database,
    Faults.full_disk,
)


def schedule(rounds: int, seed: int, *, disk: bool = True) -> list[Fault]:
    faults = [fault for fault in ROUND * rounds if disk or fault is not Faults.full_disk]
    random.Random(seed).shuffle(faults)
    return faults
