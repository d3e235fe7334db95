"""Loads pictures for the models that are asked, and for judges."""

import asyncio
from collections.abc import Container, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext

from assay.bus import topics
from assay.bus.base import Bus
from assay.domain.ids import model_key
from assay.domain.limits import KB
from assay.domain.pictures import pictures_in
from assay.models.faults import EndpointDown
from assay.models.picture_memory import PictureMemory
from assay.rpc.pictures import chunks_of
from assay.store import pictures
from assay.store.database import Database
from assay.targets.base import NO_PICTURES
from assay.tasks import together
from assay.v1.work_pb2 import PictureWanted, QueryPlanned

CHUNK_BYTES = 128 * KB


class QueryPictures:
    def __init__(self, database: Database) -> None:
        self._database, self._memory = database, PictureMemory()

    def of(self, query: QueryPlanned) -> AbstractAsyncContextManager[Mapping[str, bytes]]:
        if not (parts := pictures_in(query.messages[:] + query.context.later_turns[:])):
            return nullcontext(NO_PICTURES)

        async def load(digest: str) -> bytes:
            if (data := await self._database.read(pictures.load, query.answer.run_id, digest)) is None:
                raise EndpointDown(f'A picture of item "{query.item_id}" is not stored. Submit the run again.')
            return data

        return self._memory.holding(model_key(query.endpoint), parts, load)


class PictureSender:
    """Answers judges, for the runs in `planned`, so that only one of a server's generators does."""

    def __init__(self, bus: Bus, database: Database, planned: Container[int]) -> None:
        self._bus, self._database, self._planned = bus, database, planned
        self._wanted: dict[str, PictureWanted] = {}
        """The latest request of each judge, which waits for no other."""
        self._asked = asyncio.Event()

    def hear(self, wanted: PictureWanted) -> None:
        if wanted.run_id in self._planned:
            self._wanted[wanted.inbox] = wanted
            self._asked.set()

    async def serve(self, stop: asyncio.Event) -> None:
        async def answer() -> None:
            while await self._asked.wait() and not stop.is_set():
                await self._send()

        async def end() -> None:
            await stop.wait()
            self._asked.set()

        await together(answer(), end())

    async def _send(self) -> None:
        self._asked.clear()
        requests, self._wanted = self._wanted, {}
        for inbox, wanted in requests.items():
            data = await self._database.read(pictures.load, wanted.run_id, wanted.digest)
            for chunk in chunks_of(data or b"", CHUNK_BYTES):
                await self._bus.signal(topics.picture_inbox(inbox), chunk)
