"""Gets pictures for a judging model. The judge has no database, so it asks the generator that plans the run.

Both ways are signals, which the broker does not store: it has no copy to lose, or to keep after a run is deleted.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from secrets import token_hex

import structlog
from cachetools import TTLCache

from assay.bus import topics
from assay.bus.base import Bus
from assay.domain.pictures import picture_digest, pictures_of
from assay.models.faults import Withdrawn
from assay.models.picture_memory import PictureMemory
from assay.targets.base import NO_PICTURES
from assay.v1.domain_pb2 import PictureChunk
from assay.v1.work_pb2 import PictureWanted, ReplyCollected

log = structlog.get_logger()

SILENCE_SECONDS = 2.0
TRIES = 3


class JudgePictures:
    def __init__(self, bus: Bus) -> None:
        self._bus, self._inbox, self._memory = bus, token_hex(16), PictureMemory()
        self._chunks = asyncio.Queue[PictureChunk]()
        # One at a time, since NATS disconnects a client that falls far behind.
        self._turn = asyncio.Lock()
        self._unanswered: TTLCache[int, float] = TTLCache(1024, 600)
        """When each run's generator last failed to answer."""

    async def listen(self) -> None:
        await self._bus.listen(topics.picture_inbox(self._inbox), self._chunks.put_nowait)

    def of(self, event: ReplyCollected, wanted: Callable[[], bool]) -> AbstractAsyncContextManager[Mapping[str, bytes]]:
        """Raises `Withdrawn` unless all of them come. The planner then sends the reply again."""
        if not event.judge.sees_pictures:
            return nullcontext(NO_PICTURES)
        run_id, began = event.answer.run_id, time.monotonic()

        async def load(digest: str) -> bytes:
            async with self._turn:
                # Those that waited behind a failure give up with it, or other runs would wait for each in turn.
                if not wanted() or self._unanswered.get(run_id, began) > began:
                    raise Withdrawn
                for _ in range(TRIES):
                    with suppress(TimeoutError):
                        return await self._fetch(run_id, digest)
                log.warning("no generator sent a picture", digest=digest)
                self._unanswered[run_id] = time.monotonic()
                raise Withdrawn

        return self._memory.holding(event.judge.name, pictures_of(event.item), load)

    async def _fetch(self, run_id: int, digest: str) -> bytes:
        await self._bus.signal(topics.PICTURE_WANTED, PictureWanted(run_id=run_id, digest=digest, inbox=self._inbox))
        data = bytearray()
        while True:
            async with asyncio.timeout(SILENCE_SECONDS):
                chunk = await self._chunks.get()
            data += chunk.data
            if not chunk.more:
                if picture_digest(whole := bytes(data)) == digest:
                    return whole
                data.clear()  # A chunk was lost, or this is a late answer to an earlier request.
