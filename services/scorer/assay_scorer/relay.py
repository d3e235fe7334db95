"""Publishes the outbox, in each run's order. After a crash it may repeat events, and never skips one."""

import asyncio
import time
from collections.abc import Sequence
from typing import Final

import structlog

from assay.bus.base import Announcement, Bus
from assay.bus.topics import public_subject
from assay.errors import InputError
from assay.store import cursors
from assay.store.database import Database
from assay.store.events import body_of
from assay.store.leases import new_holder
from assay.tasks import wait_for
from assay.v1.events_pb2 import AnswerScored, Event
from assay_scorer import sending

log = structlog.get_logger()

GATHER_SECONDS = 0.05
"""A pause after catching up, so that a busy run's events go in pages rather than in handfuls."""
HISTORY_SECONDS = 2.0
"""How often to ask whether the broker still has its storage, and how long to wait for the answer."""

_SUBJECTS = {
    "answer_scored": ("scored", "model", "theme", "type"),
    "answer_withdrawn": ("withdrawn", "model"),
    "model_totalled": ("totals", "model"),
    "run_completed": ("completed",),
    "primary_changed": ("primary", "grading"),
    "run_deleted": ("deleted", "run_id"),
}
_ABRIDGEMENTS: Final = (
    ("reply", "reasoning", "question", "options", "reference", "reason"),
    ("extracted", "places", "tags", "marks", "data", "marking_notes", "checks"),
)


class Relay:
    def __init__(self, bus: Bus, database: Database) -> None:
        self._bus, self._database = bus, database
        self._holder = new_holder()
        self._woken = asyncio.Event()
        self._history, self._history_due = "", 0.0

    def wake(self) -> None:
        self._woken.set()

    async def serve(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            self._woken.clear()
            if not await self._knows_broker():
                continue
            await self._send_deletions()
            await self._send_ranks()
            full_pages = [await self._send_page(run_id) for run_id in await self._database.read(sending.unsent)]
            if not any(full_pages) and not await wait_for(stop, GATHER_SECONDS):
                await wait_for(self._woken, 0.25)

    async def _knows_broker(self) -> bool:
        """Rewind if the broker has lost its storage. False while it is away."""
        if time.monotonic() < self._history_due:
            return True
        try:
            async with asyncio.timeout(HISTORY_SECONDS):
                history = await self._bus.history()
        except TimeoutError:
            return False
        if history != self._history and await self._database.write(sending.restore, history):
            log.warning("the broker has lost its events, sending the recent ones again")
        self._history, self._history_due = history, time.monotonic() + HISTORY_SECONDS
        return True

    async def _send_deletions(self) -> None:
        if unsent := await self._database.read(sending.unsent_deletions):
            await self._announce([_announcement(event, replay) for event, replay in unsent])
            await self._database.write(sending.mark_sent, unsent)

    async def _send_ranks(self) -> None:
        if unsent := await self._database.read(sending.unsent_ranks):
            await self._announce(
                [
                    Announcement(public_subject("ranks", body.team, body.board), _message_id(body.id, replay), body)
                    for body, replay in unsent
                ]
            )
            await self._database.write(sending.mark_ranks_sent, unsent)

    async def _send_page(self, run_id: int) -> bool:
        """Send a run's next events, and say whether more are waiting."""
        lease = await self._database.write(sending.begin, run_id, self._holder)
        if lease is None:
            return False
        step = await self._database.read(cursors.step, run_id, lease.cursor, repay=True)
        promotion = step.cursor.promotion if step.repaid else 0
        await self._announce(
            [
                _announcement(event, lease.replays if body_of(event).sequence <= lease.replayed else 0, promotion)
                for event in step.events
            ]
        )
        await self._database.write(sending.end, run_id, self._holder, step.cursor)
        return step.more

    async def _announce(self, announcements: Sequence[Announcement]) -> None:
        try:
            await self._bus.announce(announcements)
        except InputError:
            for announcement in announcements:
                await self._send_what_fits(announcement)

    async def _send_what_fits(self, announcement: Announcement) -> None:
        for fields in (*_ABRIDGEMENTS, ()):
            try:
                return await self._bus.announce([announcement])
            except InputError as error:
                if not fields or not isinstance(answer := announcement.event, AnswerScored):
                    log.error("event not published", id=announcement.id, cause=str(error))
                    return None
                for field in fields:
                    answer.ClearField(field)
                answer.abridged = True
        return None


def _announcement(event: Event, replay: int, promotion: int = 0) -> Announcement:
    body, (kind, *fields) = body_of(event), _SUBJECTS[str(event.WhichOneof("event"))]
    subject = public_subject(kind, body.team, body.run, *[str(getattr(body, field)) for field in fields])
    return Announcement(subject, _message_id(body.id, replay, promotion), body)


def _message_id(event_id: str, replay: int, promotion: int = 0) -> str:
    # For two minutes, the broker would drop an event that is sent again on purpose under the same id.
    return f"{event_id}.{replay}.{promotion}" if replay or promotion else event_id
