"""Loads pictures for the models that are asked."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext

from assay.domain.ids import model_key
from assay.domain.pictures import pictures_in
from assay.models.faults import EndpointDown
from assay.models.picture_memory import PictureMemory
from assay.store import pictures
from assay.store.database import Database
from assay.targets.base import NO_PICTURES
from assay.v1.work_pb2 import QueryPlanned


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
