"""Holds the pictures of calls in flight, within a bound for each model, so that a slow one holds up no other."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from assay.domain.limits import MB
from assay.v1.domain_pb2 import PicturePart

MAX_BYTES = 128 * MB
"""A call that needs more goes alone."""


class _Room:
    def __init__(self) -> None:
        self.taken, self.turn, self.freed = 0, asyncio.Lock(), asyncio.Event()


class PictureMemory:
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._rooms = WeakValueDictionary[str, _Room]()

    @asynccontextmanager
    async def holding(
        self, model: str, parts: Iterable[PicturePart], load: Callable[[str], Awaitable[bytes]]
    ) -> AsyncIterator[Mapping[str, bytes]]:
        """The bytes by digest, loaded once there is room for them."""
        sizes = {part.digest: part.size for part in parts}
        size, room = sum(sizes.values()), self._rooms.setdefault(model, _Room())
        if size:
            async with room.turn:
                while room.taken and room.taken + size > self._max_bytes:
                    room.freed.clear()
                    await room.freed.wait()
                room.taken += size
        try:
            yield {digest: await load(digest) for digest in sizes}
        finally:
            room.taken -= size
            room.freed.set()
