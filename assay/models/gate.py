"""Lets attempts through to one model as fast as its ramp, its throttling and its configured rates allow."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from assay.models.fair_queue import FairQueue
from assay.models.faults import RetryPolicy
from assay.models.ramp import Ramp
from assay.models.rates import Rates
from assay.models.throttle import Call, Throttle
from assay.targets.faults import Fault, FaultKind
from assay.v1.domain_pb2 import Endpoint, Reply

# Workers that wait for the same moment spread out by this much, so that the later ones hear of the first.
_STAGGER_SECONDS = 0.05
_UNBILLED = (FaultKind.THROTTLED, FaultKind.UNREACHABLE)


@dataclass(frozen=True, slots=True)
class Limits:
    """What a caller's endpoint asks of the gate. Aliases of one model may differ in it."""

    endpoint: Endpoint
    timeout: float
    ceiling: int
    ramp: bool
    rated: bool


Permit = tuple[Call, float]
"""An admitted attempt, and the tokens that were set aside for it."""


class Gate:
    def __init__(self, key: str, rates: Rates, policy: RetryPolicy, clock: Callable[[], float]) -> None:
        self._key, self._rates, self._clock = key, rates, clock
        self._ramp, self._throttle, self._rate_limit = Ramp(), Throttle(policy), rates.of(key)
        self._in_flight, self._waiting = 0, FairQueue(policy.poll)
        self._rate_limit.on_refund = self._waiting.admit

    def enter(self, limits: Limits, size: int) -> Permit | None:
        """A permit for a request of `size` bytes, if it need not wait."""
        now = self._clock()
        return None if self._waiting or self._opens_at(limits) > now else self._start(limits, size, now)

    async def wait(self, limits: Limits, size: int, wanted: Callable[[], bool], *, retry: bool) -> Permit | None:
        """A permit, or None once the call is not wanted. A retry goes first in its run: its deadline is nearer."""
        return await self._waiting.wait(
            lambda: self._delay(limits),
            lambda: self._start(limits, size, self._clock()),
            lambda permit: self.leave(limits, size, permit, None),
            wanted,
            ahead=retry,
        )

    def leave(self, limits: Limits, size: int, admitted: Permit, outcome: Reply | Fault | None) -> None:
        (call, tokens), now = admitted, self._clock()
        if limits.ramp:
            self._ramp.count(self._in_flight, now)
        self._in_flight -= 1
        if isinstance(outcome, Reply):
            if cap := self._throttle.cap:
                cap.replied(call.others, now - call.at)
            if limits.ramp:
                length = outcome.completion_tokens or (len(outcome.text) + len(outcome.reasoning)) // 3
                self._ramp.replied(now - call.at, length + 1, now, limits.timeout, limits.ceiling)
            if tokens:
                self._rates.spend(self._key, limits.endpoint, 0, self._rate_limit.used(size, outcome) - tokens)
        elif outcome is not None:
            if outcome.kind is FaultKind.THROTTLED:
                self._throttle.refused(call, outcome.retry_after, self._in_flight, now)
            if tokens and outcome.kind in _UNBILLED:
                self._rates.spend(self._key, limits.endpoint, 0, -tokens)
        if self._waiting:
            # Later, so that the caller can first declare the endpoint down, and other refusals can come in.
            self._waiting.admit_in(0.0)

    def _opens_at(self, limits: Limits) -> float:
        if (cap := self._throttle.cap) and self._in_flight >= cap.limit:
            return math.inf
        at = self._throttle.opens_at
        if limits.ramp:
            at = max(at, self._ramp.opens_at(self._in_flight))
        return max(at, self._rate_limit.opens_at) if limits.rated else at

    def _start(self, limits: Limits, size: int, now: float) -> Permit:
        tokens = 0.0
        if limits.rated:
            tokens = self._rate_limit.estimate(size) if limits.endpoint.tokens_per_minute else 0.0
            self._rates.spend(self._key, limits.endpoint, 1, tokens)
        if limits.ramp:
            self._ramp.count(self._in_flight, now)
        call = self._throttle.started(self._in_flight, now)
        self._in_flight += 1
        return call, tokens

    def _delay(self, limits: Limits) -> float:
        if (seconds := self._opens_at(limits) - self._clock()) <= 0:
            return 0.0
        return max(seconds, 0.001) + (random.uniform(0, _STAGGER_SECONDS) if self._rate_limit.shared else 0.0)
