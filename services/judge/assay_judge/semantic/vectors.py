"""One model's embeddings, fetched in batches and kept in an LRU cache."""

import asyncio
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from assay.models.embeddings import EmbeddingClient
from assay.models.faults import EndpointDown, NoReply
from assay.v1.domain_pb2 import SemanticFilter
from assay_judge.semantic.local import Encoder

Vector = NDArray[np.float32]

_REMEMBERED = 8192
# DashScope takes no more.
_BATCH = 10
_GATHER_SECONDS = 0.01


class Vectors:
    def __init__(self, settings: SemanticFilter, client: EmbeddingClient) -> None:
        self.name = settings.local_model or settings.endpoint.name
        self.last_error = ""
        self._settings, self._client = settings, client
        self._encoder: Encoder | None = None
        self._one_at_a_time = asyncio.Lock()
        self._known: LRUCache[str, asyncio.Future[Vector | EndpointDown | None]] = LRUCache(_REMEMBERED)
        self._waiting: list[tuple[str, asyncio.Future[Vector | EndpointDown | None]]] = []
        self._tasks: set[asyncio.Task[None]] = set()

    async def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float | None]:
        """The cosine of each pair, or None where a text got no vector."""
        futures = {text: self._future(text) for pair in pairs for text in pair}
        vectors: dict[str, Vector | None] = {}
        for text, future in futures.items():
            # Other cases wait for the same text, so one that is cancelled must not take it away.
            if isinstance(result := await asyncio.shield(future), EndpointDown):
                raise EndpointDown(str(result))
            vectors[text] = result
        return [_cosine(vectors[one], vectors[other]) for one, other in pairs]

    def forget(self) -> None:
        """Drop the vectors, since another model may come to serve under this name."""
        for text in [text for text, future in self._known.items() if future.done()]:
            del self._known[text]

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for future in self._known.values():
            future.cancel()

    def _future(self, text: str) -> asyncio.Future[Vector | EndpointDown | None]:
        if (future := self._known.get(text)) is not None:
            return future
        future = self._known[text] = asyncio.get_running_loop().create_future()
        if len(self._waiting) % _BATCH == 0:
            task = asyncio.create_task(self._fetch())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._waiting.append((text, future))
        return future

    async def _fetch(self) -> None:
        await asyncio.sleep(_GATHER_SECONDS)
        batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
        texts = [text for text, _ in batch]
        results: Sequence[Vector | EndpointDown | None]
        try:
            results = [None if row is None else np.array(row, np.float32) for row in await self._embed(texts)]
        except NoReply as error:
            self.last_error, results = str(error), [None] * len(batch)
        except EndpointDown as error:
            results = [error] * len(batch)
        except Exception as error:  # PyTorch's, which would otherwise leave every case waiting.
            results = [EndpointDown(f"{self.name} cannot embed text ({error!r}). Choose another model.")] * len(batch)
        for (text, future), result in zip(batch, results, strict=True):
            future.set_result(result)
            if not isinstance(result, np.ndarray):
                self._known.pop(text, None)

    async def _embed(self, texts: list[str]) -> Sequence[list[float] | None]:
        if not self._settings.local_model:
            return await self._client.embed(self._settings.endpoint, texts)
        async with self._one_at_a_time:
            if self._encoder is None:
                self._encoder = await asyncio.to_thread(Encoder, self._settings.local_model)
            return await asyncio.to_thread(self._encoder.embed, texts)


def _cosine(one: Vector | None, other: Vector | None) -> float | None:
    if one is None or other is None or one.shape != other.shape:
        return None
    scale = float(np.linalg.norm(one) * np.linalg.norm(other))
    return float(one @ other) / scale if 0 < scale < np.inf else None
