"""Runs the generator: one asker, and a planner for each run that it can lease."""

import asyncio
from collections.abc import Callable, Container
from typing import TYPE_CHECKING

import structlog
from sqlalchemy import Connection

from assay.bus import full_disk, topics
from assay.bus.base import Bus
from assay.errors import DatabaseFailedError, InputError
from assay.models.client import ModelClient
from assay.store import runs
from assay.store.database import Database
from assay.store.leases import new_holder
from assay.tasks import together, wait_for
from assay.v1.bus_pb2 import MessageSetAside
from assay.v1.work_pb2 import AnswerRef, JudgeReported, MetersRead, RunHalted, WorkStored
from assay_generator.asker import Asker
from assay_generator.pictures import PictureSender
from assay_generator.planner import Planner
from assay_generator.store import planning

if TYPE_CHECKING:
    from assay_generator.rounds import Rounds

log = structlog.get_logger()

POLL_SECONDS = 0.1


class Generator:
    """Given `own_runs`, it works on those alone and is their only asker. Otherwise it is one of a server's."""

    def __init__(
        self,
        bus: Bus,
        database: Database,
        client: ModelClient,
        own_runs: Container[int] | None = None,
        *,
        is_alone: Callable[[], bool] = lambda: False,
    ) -> None:
        self._bus, self._database, self._client = bus, database, client
        self._own_runs, self._is_alone = own_runs, is_alone
        self._holder = new_holder()
        self._planners: dict[int, Planner] = {}
        self._leased: set[int] = set()
        self._retried: set[tuple[int, int]] = set()
        """Runs, each with an epoch."""

    async def serve(self, stop: asyncio.Event) -> None:
        await self._bus.listen(topics.STORED, self._on_stored)
        await self._bus.listen(topics.JUDGING, self._on_judging)
        await self._bus.listen(topics.METERED, self._on_metered)
        await self._bus.listen(topics.SET_ASIDE, self._on_set_aside)
        await self._bus.listen(topics.RETRIED, self._on_retried)
        pictures = PictureSender(self._bus, self._database, self._planners)
        await self._bus.listen(topics.PICTURE_WANTED, pictures.hear)
        self._client.pauses += [lambda: self._database.full, await full_disk.heard_on(self._bus)]
        asker = Asker(self._bus, self._database, self._client, stop)
        announcing = full_disk.announce_while(lambda: self._database.full, self._bus, stop)
        await together(asker.serve(), self._lease_runs(stop), pictures.serve(stop), announcing)

    async def _lease_runs(self, stop: asyncio.Event) -> None:
        async with asyncio.TaskGroup() as group:
            while not stop.is_set():
                while self._retried:
                    await self._database.write(planning.reopen, *self._retried.pop())
                for run_id, shadow, embedded in await self._database.read(planning.unattended):
                    ours = not embedded if self._own_runs is None else embedded and run_id in self._own_runs
                    if ours and run_id not in self._leased:
                        self._leased.add(run_id)
                        group.create_task(self._plan(run_id, shadow, stop))
                await wait_for(stop, POLL_SECONDS)

    async def _plan(self, run_id: int, shadow: bool, stop: asyncio.Event) -> None:
        run = None
        try:
            if run := await self._database.write(planning.acquire, run_id, self._holder, shadow=shadow):
                current, rounds = await self._database.read(_rounds_of, run)
                if current:
                    planner = Planner(run, self._bus, self._database, self._holder, rounds, self._is_alone)
                    self._planners[run_id] = planner
                    await planner.work(stop)
                await self._database.write(planning.release, run, self._holder)
        except (DatabaseFailedError, InputError) as error:
            if run is None or self._own_runs is not None:
                raise
            # Another planner would fare no better. If even this cannot be written, the service ends with the cause.
            log.error("planning failed", run_id=run_id, cause=str(error))
            problem = error.for_clients if isinstance(error, DatabaseFailedError) else str(error)
            await self._database.write(planning.fail, run, self._holder, problem)
            await self._bus.signal(topics.HALTED, RunHalted(run_id=run_id, epoch=run.epoch))
        except Exception:
            if self._own_runs is not None:
                raise
            # One run's fault must not stop the others. It is taken up again when its lease runs out.
            log.exception("planning failed", run_id=run_id)
        finally:
            self._planners.pop(run_id, None)
            self._leased.discard(run_id)

    def _on_stored(self, signal: WorkStored) -> None:
        if planner := self._planners.get(signal.run_id):
            planner.wake()

    def _on_judging(self, signal: JudgeReported) -> None:
        if planner := self._planners.get(signal.run_id):
            planner.hear(signal)

    def _on_metered(self, signal: MetersRead) -> None:
        if planner := self._planners.get(signal.run_id):
            planner.read_meters(signal.readings)

    def _on_set_aside(self, entry: MessageSetAside) -> None:
        if planner := self._planners.get(entry.answer.run_id):
            planner.give_up(entry)

    def _on_retried(self, answer: AnswerRef) -> None:
        if not answer.shadow:  # The swap's own command takes a shadow up again.
            self._retried.add((answer.run_id, answer.epoch))


def _rounds_of(connection: Connection, run: runs.Run) -> tuple[bool, "Rounds | None"]:
    """Whether the run is still as it was loaded, and if so its rounds, which the next submission may change."""
    current = runs.epoch_of(connection, run.id) == run.epoch
    if not (current and run.asking.HasField("sampling")):
        return current, None
    from assay_generator.rounds import Rounds

    return True, Rounds(connection, run)
