"""Embedding texts over the OpenAI-compatible API, with the model client's keys, limits and retries."""

import json
import math
from collections.abc import Sequence
from typing import Any

import orjson

from assay.models.client import ModelClient
from assay.models.faults import NoReply
from assay.targets.base import Attempt
from assay.targets.body import BodyReader
from assay.targets.faults import Fault, FaultKind
from assay.targets.transport import HttpTarget
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply

_SAMPLING = {"temperature", "top_p", "seed", "stop"}
_CHAT_SETTINGS = {*_SAMPLING, "max_tokens", "max_completion_tokens", "stream", "stream_options"}


class _VectorReader(BodyReader):
    """Gives a reply whose text is the vectors, as JSON and in the order of the input."""

    _body: Any = None

    def take(self, body: Any) -> None:
        self._body = body

    def finish(self) -> Reply | Fault:
        try:
            by_index = {row.get("index", at): row["embedding"] for at, row in enumerate(self._body["data"])}
            vectors = [by_index[index] for index in range(len(self._body["data"]))]
            usable = all(isinstance(vector, list) and 0 < math.hypot(*vector) < math.inf for vector in vectors)
        except (AttributeError, KeyError, OverflowError, TypeError):
            usable = False
        if not usable or len(set(map(len, vectors))) != 1:
            return Fault(FaultKind.REQUEST, "the response holds no usable embeddings")
        return Reply(text=orjson.dumps(vectors).decode(), completion_tokens=0)


class _Embeddings(HttpTarget):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint.base_url.rstrip("/") + "/embeddings")
        self._provider, settings = endpoint.provider, json.loads(endpoint.body_json or "{}")
        self._body = {name: value for name, value in settings.items() if name not in _CHAT_SETTINGS}
        self._body |= {"model": endpoint.model, "encoding_format": "float"}

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        texts = [message.content for message in messages if message.role != "system"]
        return await self.post(orjson.dumps({**self._body, "input": texts}), _VectorReader(self._provider), attempt)


class EmbeddingClient(ModelClient):
    async def embed(self, endpoint: Endpoint, texts: Sequence[str]) -> list[list[float]]:
        """One vector for each text. Raises `NoReply`, or `EndpointDown` if no request can succeed."""
        reply = await self.ask(endpoint, [ChatMessage(content=text) for text in texts])
        if reply.failed or reply.refused:
            raise NoReply(reply.error)
        vectors: list[list[float]] = orjson.loads(reply.text)
        if len(vectors) != len(texts):
            raise NoReply(f"{len(vectors)} embeddings came for {len(texts)} texts")
        return vectors

    async def _new_target(self, endpoint: Endpoint) -> HttpTarget:
        return _Embeddings(endpoint)
