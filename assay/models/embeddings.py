"""Embedding texts over the OpenAI-compatible API, with the chat client's keys, limits and retries."""

import json
import math
from collections.abc import Sequence
from typing import Any

import orjson

from assay.models.client import ModelClient
from assay.models.diagnosis import Fault, Kind, diagnose
from assay.models.responses import parse_json
from assay.models.transport import Transport
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply

_MAX_BYTES = 16_000_000
_CHAT_SETTINGS = (
    "temperature",
    "top_p",
    "seed",
    "stop",
    "max_tokens",
    "max_completion_tokens",
    "stream",
    "stream_options",
)


class NotEmbedded(Exception):
    """This one request cannot succeed."""


class _VectorReader:
    """Gives a reply whose text is the vectors, as JSON and in the order of the input."""

    finished = from_ollama = False
    written = 0

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._held = bytearray()
        self.usage: dict[str, Any] = {}

    def billed(self, fault: Fault) -> Fault:
        return fault

    def feed(self, data: bytes) -> bool:
        self._held += data
        return len(self._held) <= _MAX_BYTES

    def result(self) -> Reply | Fault:
        if len(self._held) > _MAX_BYTES:
            return Fault(Kind.REQUEST, f"the response is over {_MAX_BYTES // 10**6} MB")
        body = parse_json(self._held)
        if isinstance(body, dict) and body.get("error"):
            return diagnose(self._provider, 200, body)
        if isinstance(body, str) and body.lstrip().startswith("{"):
            return Fault(Kind.PASSING, "the response is not valid JSON")
        vectors = _vectors(body)
        if vectors is None:
            return Fault(Kind.REQUEST, "the response holds no usable embeddings")
        return Reply(text=orjson.dumps(vectors).decode(), completion_tokens=0)


def _vectors(body: Any) -> list[list[float]] | None:
    try:
        by_index = {row.get("index", at): row["embedding"] for at, row in enumerate(body["data"])}
        vectors = [by_index[index] for index in range(len(body["data"]))]
        usable = all(isinstance(vector, list) and 0 < math.hypot(*vector) < math.inf for vector in vectors)
    except (AttributeError, KeyError, OverflowError, TypeError):
        return None
    return vectors if usable and len(set(map(len, vectors))) == 1 else None


class _EmbeddingTransport(Transport):
    path = "/embeddings"
    reader = _VectorReader

    def __init__(self, endpoint: Endpoint, timeout: float, first_connect: float) -> None:
        super().__init__(endpoint, timeout, first_connect)
        self._stream_ending = b""
        settings = json.loads(endpoint.body_json or "{}")
        self._body = {name: value for name, value in settings.items() if name not in _CHAT_SETTINGS}
        self._body |= {"model": endpoint.model, "encoding_format": "float"}

    def encode(self, messages: Sequence[ChatMessage]) -> bytes:
        return orjson.dumps({**self._body, "input": [message.content for message in messages]})


class EmbeddingClient(ModelClient):
    transport = _EmbeddingTransport

    async def embed(self, endpoint: Endpoint, texts: Sequence[str]) -> list[list[float]]:
        """One vector for each text. Raises `NotEmbedded`, or `EndpointDown` if no request can succeed."""
        reply = await self.ask(endpoint, [ChatMessage(content=text) for text in texts])
        if reply.failed or reply.refused:
            raise NotEmbedded(reply.error)
        vectors: list[list[float]] = orjson.loads(reply.text)
        if len(vectors) != len(texts):
            raise NotEmbedded(f"{len(vectors)} embeddings came for {len(texts)} texts")
        return vectors
