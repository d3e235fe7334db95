"""Handles delivered messages: acknowledges them, retries them one by one, or dead-letters them."""

import asyncio
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Generic

import structlog
from google.protobuf.message import DecodeError, Message

from assay.bus.base import Handler, M, Topic
from assay.bus.blob_store import Bodies
from assay.bus.dead_letters import DeadLetters
from assay.bus.poison_messages import POISONOUS, PoisonDetector, Work
from assay.bus.puller import Delivery, Puller
from assay.errors import DatabaseFailedError, UnavailableError
from assay.tasks import together, wait_for

log = structlog.get_logger()

RETRY_DELAYS = (0.5, 1.0, 2.0, 4.0)
"""Seconds before each retry. A message is retried alone, without its batch."""
_OUTAGES = (UnavailableError, OSError)
"""Failures of the database, network or disk, which count against no message."""


class Handling(Generic[M]):
    def __init__(
        self,
        queue: Topic[M],
        handler: Handler[M],
        stop: asyncio.Event,
        *,
        puller: Puller,
        bodies: Bodies,
        poison: PoisonDetector,
        set_aside: DeadLetters,
    ) -> None:
        self._queue, self._handler, self._stop = queue, handler, stop
        self._puller, self._bodies, self._poison, self._set_aside = puller, bodies, poison, set_aside
        self._sorting = asyncio.Lock()
        self._unsettled: dict[int, Delivery] = {}
        """By the identity of the event, since two deliveries may be equal."""

    async def handle(self, batch: Sequence[Delivery]) -> None:
        """On shutdown, the puller has the broker redeliver whatever is not acknowledged here."""
        async with self._sorting:
            works = [work for delivery in batch if (work := await self._read(delivery))]
            await self._poison.look_up(works)
        groups = [[work for work in works if not work.crashes], *([work] for work in works if work.crashes)]
        self._unsettled.update((id(work.event), work.delivery) for work in works)
        try:
            await together(*(self._handle_group(group) for group in groups if group))
        finally:
            self._take(work.event for work in works)

    async def acknowledge(self, events: Iterable[Message]) -> None:
        if deliveries := self._take(events):
            await self._finish(deliveries)

    def _take(self, events: Iterable[Message]) -> list[Delivery]:
        return [delivery for event in events if (delivery := self._unsettled.pop(id(event), None))]

    async def _read(self, delivery: Delivery) -> Work[M] | None:
        payload = await self._bodies.fetch(delivery.body) if delivery.body else delivery.payload
        if payload is None:
            log.warning("message without its body dropped", queue=self._queue.subject)
        else:
            try:
                return Work(delivery, payload, self._queue.type.FromString(payload))
            except DecodeError:
                cause = f"It is not a valid {self._queue.type.__name__}."
                await self._set_aside.add(self._queue.subject, payload, None, cause)
        await self._finish([delivery])
        return None

    async def _handle_group(self, works: Sequence[Work[M]]) -> None:
        if (works[0].crashes or 0) >= POISONOUS:
            await self._dead_letter(works[0], "Its consumer died each time that it was handled, the last time alone.")
        elif error := await self._try(works):
            log.error("batch failed", queue=self._queue.subject, events=len(works), exc_info=error)
            await together(*(self._try_alone(work, error) for work in works if id(work.event) in self._unsettled))
        self._poison.release(works)

    async def _try_alone(self, work: Work[M], error: Exception) -> None:
        for delay in RETRY_DELAYS:
            if await wait_for(self._stop, delay) or (latest := await self._try([work])) is None:
                return
            error = latest
        log.error("message failed", queue=self._queue.subject, exc_info=error)
        await self._dead_letter(work, _cause(error))

    async def _try(self, works: Sequence[Work[M]]) -> Exception | None:
        """Run the handler. Returns its error, unless that is an outage and so no fault of the messages."""
        events, crashes = [work.event for work in works], works[0].crashes or 0
        async with self._poison.turn(crashes):
            if crashes and self._stop.is_set():
                return None
            try:
                async with self._poison.counting_crash(works):
                    await self._handler(events)
            except DatabaseFailedError as error:
                return error
            except _OUTAGES:
                log.exception("batch failed and will come again", queue=self._queue.subject, events=len(works))
                await self._puller.redeliver(self._take(events))
                return None
            except Exception as error:
                return error
            await self.acknowledge(events)
            return None

    async def _dead_letter(self, work: Work[M], cause: str) -> None:
        await self._set_aside.add(self._queue.subject, work.payload, work.event, cause)
        await self.acknowledge([work.event])

    async def _finish(self, deliveries: Sequence[Delivery]) -> None:
        await self._puller.acknowledge(deliveries)
        for delivery in deliveries:
            if delivery.body:
                await self._bodies.discard(delivery.body)


def _cause(error: Exception) -> str:
    """Leaves out the error's message, which may quote a reply. Only the log has it."""
    if isinstance(error, DatabaseFailedError):
        return error.for_clients
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"Its handler failed {1 + len(RETRY_DELAYS)} times, last with {type(error).__name__} at {place}."
