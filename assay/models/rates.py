"""Configured request and token rates, which all workers keep to together.

Each worker acts as if the whole rate were its own, and also counts what the others say they have used.
"""

import asyncio
import math
import secrets
from collections.abc import Callable

from assay.bus.base import Bus
from assay.bus.topics import SPENT
from assay.models.usage import BYTES_PER_TOKEN
from assay.v1.domain_pb2 import Endpoint, Reply
from assay.v1.rates_pb2 import RateSpent

# Seconds' worth that may be saved up. Tokens need more, or refunds after a short reply would be lost.
_SAVED_REQUESTS = 0.1
_SAVED_TOKENS = 1.0
_SIGNAL_SECONDS = 0.01
_FIRST_REPLY_TOKENS = 1024.0


class RateLimit:
    """One model's rates, each kept as the time until which it has been spent. No I/O and no clock."""

    def __init__(self) -> None:
        self._requests_until = self._tokens_until = -math.inf
        self._reply_tokens = _FIRST_REPLY_TOKENS
        self._replies = 0
        self.shared = False
        self.on_refund: Callable[[], None] = lambda: None

    @property
    def opens_at(self) -> float:
        return max(self._requests_until, self._tokens_until)

    def spend(self, request_seconds: float, token_seconds: float, now: float) -> None:
        self._requests_until = max(self._requests_until, now - _SAVED_REQUESTS) + request_seconds
        self._tokens_until = max(self._tokens_until, now - _SAVED_TOKENS) + token_seconds

    def estimate(self, size: int) -> float:
        """The tokens that a request of so many bytes will use, with its reply."""
        return max(1.0, size / BYTES_PER_TOKEN + self._reply_tokens)

    def used(self, size: int, reply: Reply) -> float:
        """The tokens that it did use, from which later estimates learn."""
        prompt = reply.prompt_tokens or size / BYTES_PER_TOKEN
        if reply.HasField("completion_tokens"):
            tokens = prompt + reply.completion_tokens
        else:
            tokens = prompt + len((reply.reasoning + reply.text).encode()) / BYTES_PER_TOKEN
        self._replies += 1
        self._reply_tokens += (tokens - size / BYTES_PER_TOKEN - self._reply_tokens) / min(self._replies, 20)
        return tokens


class Rates:
    """A process's rate limits."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._sender = secrets.token_hex(8)
        self._limits: dict[str, RateLimit] = {}
        self._bus: Bus | None = None
        self._unsent: dict[str, RateSpent] = {}
        self._sending: asyncio.Task[None] | None = None

    async def share(self, bus: Bus) -> None:
        self._bus = bus
        await bus.listen(SPENT, self._receive)

    async def close(self) -> None:
        if self._sending:
            await self._sending

    def of(self, key: str) -> RateLimit:
        if key not in self._limits:
            self._limits[key] = RateLimit()
        return self._limits[key]

    def spend(self, key: str, endpoint: Endpoint, requests: int, tokens: float) -> None:
        request_seconds = 60 * requests / (endpoint.requests_per_minute or math.inf)
        token_seconds = 60 * tokens / (endpoint.tokens_per_minute or math.inf)
        self.of(key).spend(request_seconds, token_seconds, self._clock())
        if self._bus is None or not (request_seconds or token_seconds):
            return
        unsent = self._unsent.setdefault(key, RateSpent(sender=self._sender, endpoint=key))
        unsent.request_seconds += request_seconds
        unsent.token_seconds += token_seconds
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send(self._bus))

    async def _send(self, bus: Bus) -> None:
        while self._unsent:
            unsent, self._unsent = self._unsent, {}
            for spent in unsent.values():
                await bus.signal(SPENT, spent)
            await asyncio.sleep(_SIGNAL_SECONDS)

    def _receive(self, spent: RateSpent) -> None:
        if spent.sender != self._sender and math.isfinite(spent.request_seconds + spent.token_seconds):
            limit = self.of(spent.endpoint)
            limit.shared = True
            limit.spend(spent.request_seconds, spent.token_seconds, self._clock())
            if spent.token_seconds < 0:
                limit.on_refund()
