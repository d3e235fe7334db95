"""Asks models the queries that planners release, and commits the replies."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import structlog

from assay.bus import topics
from assay.bus.base import Bus
from assay.bus.halted_runs import HaltedRuns
from assay.bus.metering import Meters
from assay.domain.conversations import takes_steps
from assay.domain.ids import model_of
from assay.errors import DatabaseFailedError
from assay.models.client import ModelClient
from assay.models.fair_queue import act_for
from assay.models.faults import EndpointDown, Withdrawn
from assay.models.meter import Meter
from assay.store.database import Database
from assay.store.leases import RENEW_SECONDS, new_holder
from assay.tasks import alongside, together, wait_for
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, RequestContext
from assay.v1.work_pb2 import QueryPlanned, WorkStored
from assay_generator.collecting import Asked, store_asked
from assay_generator.conversations.dialogue import Dialogue
from assay_generator.conversations.episode import play_episode
from assay_generator.conversations.turns import take_turns
from assay_generator.pictures import QueryPictures
from assay_generator.store import dispatching
from assay_generator.store.dispatching import Finished, Result

log = structlog.get_logger()

CAPACITY = 1024
"""Queries being claimed. A claimed one takes no room here, so a slow model cannot fill it."""
GATHER_SECONDS = 0.05
"""How long a reply may wait for others to be committed with, while its model has plenty still to ask."""
UNSTORED = 2
"""How many times its concurrency a model may have in replies that are not committed. A kill repays for these."""

_Key = tuple[int, int, int]
"""A run, its epoch and a model."""


@dataclass(slots=True)
class _Line:
    """One model's claimed queries, which at most `concurrency` callers work through. The planner bounds them."""

    concurrency: int
    waiting: deque[QueryPlanned] = field(default_factory=deque)
    callers: int = 0
    unstored: int = 0
    stored: asyncio.Event = field(default_factory=asyncio.Event)


class Asker:
    def __init__(self, bus: Bus, database: Database, client: ModelClient, stop: asyncio.Event) -> None:
        self._bus, self._database, self._client, self._stop = bus, database, client, stop
        self._holder, self._pictures = new_holder(), QueryPictures(database)
        self._halts, self._meters = HaltedRuns(stop), Meters(bus)
        self._in_hand: set[tuple[int, int]] = set()
        self._lines: dict[_Key, _Line] = {}
        self._callers = asyncio.TaskGroup()
        self._asked: list[Asked] = []
        self._arrived, self._due = asyncio.Event(), asyncio.Event()
        self._ended = False
        self._unstorable: dict[tuple[int, int], str] = {}
        """Why the replies of a run's epoch cannot be stored."""

    async def serve(self) -> None:
        await self._halts.follow(self._bus)
        committing = asyncio.create_task(self._commit_all())

        async def watch_commits() -> None:
            await asyncio.shield(committing)

        try:
            await together(alongside(self._ask_all(), self._renew, every=RENEW_SECONDS), watch_commits())
        finally:
            # Even when cancelled, what has arrived is committed.
            self._end()
            self._database.stop_waiting_for_room()
            await committing

    def _end(self) -> None:
        self._ended = True
        self._arrived.set()
        self._due.set()

    async def _ask_all(self) -> None:
        try:
            async with self._meters.reporting(), self._callers:
                await self._bus.consume(topics.QUERIES, self._claim, capacity=CAPACITY, stop=self._stop)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__
        self._end()

    async def _claim(self, queries: Sequence[QueryPlanned]) -> None:
        """The message is done with once its row is claimed: if this worker dies, the row falls overdue."""
        by_submission: dict[tuple[int, int], dict[int, QueryPlanned]] = defaultdict(dict)
        for query in queries:
            answer = query.answer
            if (answer.run_id, answer.slot) not in self._in_hand:
                by_submission[answer.run_id, answer.epoch][answer.slot] = query
        for (run_id, epoch), by_slot in by_submission.items():
            claimed = await self._database.write(dispatching.claim, run_id, epoch, list(by_slot), self._holder)
            for slot, query in by_slot.items():
                if slot in claimed:
                    self._in_hand.add((run_id, slot))
                    self._line_up((run_id, epoch, model_of(slot)), query)

    def _line_up(self, key: _Key, query: QueryPlanned) -> None:
        if (line := self._lines.get(key)) is None:
            line = self._lines[key] = _Line(max(query.endpoint.concurrency, 1))
        line.waiting.append(query)
        if line.callers < line.concurrency:
            line.callers += 1
            self._callers.create_task(self._call(key, line))

    async def _call(self, key: _Key, line: _Line) -> None:
        while line.waiting:
            query = line.waiting.popleft()
            if takes_steps(query.context):
                dialogue = Dialogue(query, self._database, self._meters, self._holder)
                asked = Asked(query, *await self._ask(query, dialogue), dialogue.uncharged)
            else:
                meter = self._meters.open(query.answer, query.endpoint, budgeted=query.budgeted)
                asked = Asked(query, *await self._ask(query, meter), meter)
            self._asked.append(asked)
            while line.waiting and asked.finished.result is Result.PAUSED:
                query = line.waiting.popleft()
                self._asked.append(Asked(query, asked.finished._replace(slot=query.answer.slot)))
            self._arrived.set()
            line.unstored += 1
            if len(line.waiting) <= line.concurrency or line.unstored >= UNSTORED * line.concurrency:
                self._due.set()
            while line.waiting and line.unstored > UNSTORED * line.concurrency:
                line.stored.clear()
                await line.stored.wait()
        line.callers -= 1
        if not line.callers:
            del self._lines[key]

    async def _ask(self, query: QueryPlanned, calls: Meter | Dialogue) -> tuple[Finished, Reply | None]:
        answer = query.answer
        structlog.contextvars.bind_contextvars(run=answer.run, item=query.item_id)
        act_for(answer.team, answer.run_id)
        if problem := self._unstorable.get((answer.run_id, answer.epoch)):
            return Finished(answer.slot, Result.PAUSED, problem), None
        try:
            async with self._pictures.of(query) as pictures:
                call = partial(self._call_model, query, pictures)
                if isinstance(calls, Dialogue):
                    reply = await calls.play(call, play_episode if query.context.HasField("episode") else take_turns)
                else:
                    reply = await call(query.endpoint, query.messages[:], query.context, calls)
        except Withdrawn:
            return Finished(answer.slot, Result.RETURNED), None
        except EndpointDown as error:
            return Finished(answer.slot, Result.PAUSED, str(error)), None
        except DatabaseFailedError as error:
            log.error("the database failed", cause=str(error))
            return Finished(answer.slot, Result.PAUSED, error.for_clients), None
        except Exception as error:
            # A fault of ours must neither end a worker that serves other runs nor be paid for again and again.
            log.exception("asking failed", model=answer.model)
            problem = f'Asking "{answer.model}" raised {type(error).__name__}. The log has the details.'
            return Finished(answer.slot, Result.PAUSED, problem), None
        if reply.failed:
            log.info("model call failed", model=answer.model, cause=reply.error)
        return Finished(answer.slot, Result.FAILED if reply.failed else Result.REPLIED), reply

    def _call_model(
        self,
        query: QueryPlanned,
        pictures: Mapping[str, bytes],
        endpoint: Endpoint,
        messages: Sequence[ChatMessage],
        context: RequestContext,
        meter: Meter,
    ) -> Awaitable[Reply]:
        answer = query.answer
        call = self._client.ask(
            endpoint,
            messages,
            lambda: self._halts.wanted(answer),
            proven=query.proven and endpoint.name == answer.model,
            meter=meter,
            context=context,
            pictures=pictures,
        )
        return self._halts.unless_abandoned(answer, call)

    async def _commit_all(self) -> None:
        while self._asked or not self._ended:
            await self._arrived.wait()
            await wait_for(self._due, GATHER_SECONDS)
            if not self._ended:
                self._arrived.clear()
                self._due.clear()
            batch, self._asked = self._asked, []
            counted = [(line, line.unstored) for line in self._lines.values()]
            await self._commit(batch)
            for line, count in counted:
                line.unstored -= count
                line.stored.set()

    async def _commit(self, batch: Sequence[Asked]) -> None:
        by_run: dict[int, list[Asked]] = defaultdict(list)
        for asked in batch:
            by_run[asked.query.answer.run_id].append(asked)
        for run_id, of_run in by_run.items():
            try:
                await self._database.write(store_asked, run_id, of_run, self._holder)
            except DatabaseFailedError as error:
                await self._pause(run_id, of_run, error)
            self._meters.close(asked.meter for asked in of_run if asked.meter)
            self._in_hand.difference_update([(run_id, asked.finished.slot) for asked in of_run])
            await self._bus.signal(topics.STORED, WorkStored(run_id=run_id))

    async def _pause(self, run_id: int, batch: Sequence[Asked], error: DatabaseFailedError) -> None:
        """Left to fall overdue, these queries would be paid for again and again."""
        log.error("replies could not be stored", run_id=run_id, cause=str(error))
        self._unstorable.update(((run_id, asked.query.answer.epoch), error.for_clients) for asked in batch)
        paused = [Finished(asked.finished.slot, Result.PAUSED, error.for_clients) for asked in batch]
        await self._database.write(dispatching.finish, run_id, paused, self._holder)

    async def _renew(self) -> None:
        by_run: dict[int, list[int]] = defaultdict(list)
        for run_id, slot in self._in_hand:
            by_run[run_id].append(slot)
        for run_id, slots in by_run.items():
            await self._database.write(dispatching.renew, run_id, slots, self._holder)
