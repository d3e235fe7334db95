"""Lets identical cases share a verdict, whether it is already reached or still on its way."""

import asyncio
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from assay.domain.vocabulary import SETTLED
from assay.v1.domain_pb2 import Verdict

MAX_BYTES = 32 * 2**20
_BYTES_PER_ENTRY = 250

Reach = Callable[[], Awaitable[Verdict]]


class Reuse:
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._kept: LRUCache[str, bytes] = LRUCache(max_bytes, lambda kept: len(kept) + _BYTES_PER_ENTRY)
        self._in_flight: dict[str, asyncio.Future[bytes | None]] = {}

    async def verdict(self, key: str, reach: Reach) -> Verdict:
        """A verdict that the caller may change. Only the caller that reached it is charged for its calls."""
        while key in self._in_flight:
            # None means that the other caller gave up, perhaps only because its own run was cancelled.
            if (shared := await asyncio.shield(self._in_flight[key])) is not None:
                return Verdict.FromString(shared)
        if key in self._kept:
            return Verdict.FromString(self._kept[key])
        self._in_flight[key] = asyncio.get_running_loop().create_future()
        shared = None
        try:
            verdict = await reach()
            shared = _free_of_charge(verdict)
            if verdict.outcome in SETTLED:
                self._kept[key] = shared
            return verdict
        finally:
            self._in_flight.pop(key).set_result(shared)


def _free_of_charge(verdict: Verdict) -> bytes:
    copy = Verdict()
    copy.CopyFrom(verdict)
    copy.judge_calls = copy.judge_tokens = 0
    copy.ClearField("judge_cost")
    return copy.SerializeToString()
