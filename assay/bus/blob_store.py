"""A key-value store in JetStream, and on top of it a claim check for payloads too large for one message."""

import base64
import re
import uuid
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from nats.js.api import StreamConfig
from nats.js.errors import APIError

from assay.bus.broker import Broker
from assay.bus.publisher import Outgoing, Publisher

BODY_HEADER = "Assay-Body"
_CHUNK_BYTES = 2**19
_NO_MESSAGE, _NO_SEQUENCE, _NOT_DELETED = 10037, 10043, 10057


class Blob(NamedTuple):
    sequence: int
    value: bytes


class BlobStore:
    """Keeps the last value of each key. Every call retries until the broker is back."""

    def __init__(self, broker: Broker, publisher: Publisher, stream: StreamConfig) -> None:
        self._broker, self._publisher, self._stream = broker, publisher, stream
        self._prefix = (stream.subjects or [""])[0].removesuffix(">")

    async def put(self, values: Mapping[str, bytes]) -> None:
        await self._publisher.store(self._stream, [Outgoing(self._prefix + key, values[key]) for key in values])

    async def get(self, key: str) -> Blob | None:
        found = await self._request("MSG.GET", {"last_by_subj": self._prefix + key}, absent=[_NO_MESSAGE])
        return Blob(found["message"]["seq"], base64.b64decode(found["message"].get("data", ""))) if found else None

    async def keys(self) -> list[str]:
        info = await self._request("INFO", {"subjects_filter": f"{self._prefix}>"})
        return [subject.removeprefix(self._prefix) for subject in info["state"].get("subjects") or ()]

    async def remove(self, sequence: int) -> None:
        # Not a purge by subject, which a 2.9 node that replays its log may apply to the whole stream.
        await self._request(
            "MSG.DELETE", {"seq": sequence, "no_erase": True}, [_NO_MESSAGE, _NO_SEQUENCE, _NOT_DELETED]
        )

    async def _request(self, api: str, body: dict[str, Any], absent: Container[int | None] = ()) -> dict[str, Any]:
        """Empty if JetStream answers with one of the error codes in `absent`."""

        async def request() -> dict[str, Any]:
            try:
                return await self._broker.request(f"STREAM.{api}.{self._stream.name}", body)
            except APIError as error:
                if error.err_code not in absent:
                    raise
                return {}

        return await self._broker.retrying(self._stream, request)


class Bodies:
    """Stores a large payload in chunks. Its name ends with the number of chunks, so a reader needs only the name."""

    def __init__(self, broker: Broker, publisher: Publisher, stream: StreamConfig) -> None:
        self._broker, self._blobs = broker, BlobStore(broker, publisher, stream)

    async def park(self, body: bytes) -> str:
        size = min(_CHUNK_BYTES, self._broker.client.max_payload // 2)
        starts = range(0, len(body), size)
        name = f"{uuid.uuid4().hex}-{len(starts)}"
        await self._blobs.put({f"{name}.{n}": body[start : start + size] for n, start in enumerate(starts)})
        return name

    async def fetch(self, name: str) -> bytes | None:
        """None unless every chunk is there."""
        chunks = []
        for number in range(_chunks(name)):
            if (chunk := await self._blobs.get(f"{name}.{number}")) is None:
                return None
            chunks.append(chunk.value)
        return b"".join(chunks) or None

    async def discard(self, name: str) -> None:
        for number in range(_chunks(name)):
            if chunk := await self._blobs.get(f"{name}.{number}"):
                await self._blobs.remove(chunk.sequence)


def _chunks(name: str) -> int:
    """0 for a name that `park` cannot have given."""
    stem, _, count = name.partition("-")
    return int(count) if re.fullmatch(r"[0-9a-f]{32}", stem) and re.fullmatch(r"[0-9]{1,9}", count) else 0
