"""Lets attempts through to one model as fast as its ramp, its throttling and its configured rates allow."""

import asyncio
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


@dataclass(slots=True)
class _Waiter:
    limits: Limits
    size: int
    wanted: Callable[[], bool]
    turn: asyncio.Future[Permit | None]


class Gate:
    def __init__(self, key: str, rates: Rates, policy: RetryPolicy, clock: Callable[[], float]) -> None:
        self._key, self._rates, self._clock, self._poll = key, rates, clock, policy.poll
        self._ramp, self._throttle, self._allowance = Ramp(), Throttle(policy), rates.of(key)
        self._allowance.on_refund = self._admit
        self._in_flight = 0
        self._waiting: FairQueue[_Waiter] = FairQueue()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = self._swept_at = 0.0

    def enter(self, limits: Limits, size: int) -> Permit | None:
        """A permit for a request of `size` bytes, if it need not wait."""
        now = self._clock()
        return None if self._waiting or self._opens_at(limits) > now else self._start(limits, size, now)

    async def wait(self, limits: Limits, size: int, wanted: Callable[[], bool], *, again: bool) -> Permit | None:
        """A permit, or None once the call is not wanted. Trying `again`, it leads its run: its deadline runs."""
        waiter = _Waiter(limits, size, wanted, asyncio.get_running_loop().create_future())
        self._waiting.join(waiter, ahead=again)
        if self._waiting.first is waiter:
            self._admit()
        try:
            return await waiter.turn
        except asyncio.CancelledError:
            if not waiter.turn.cancelled() and (admitted := waiter.turn.result()):
                self.leave(limits, size, admitted, None)
            raise

    def leave(self, limits: Limits, size: int, admitted: Permit, outcome: Reply | Fault | None) -> None:
        (call, tokens), now = admitted, self._clock()
        if limits.ramp:
            self._ramp.count(self._in_flight, now)
        self._in_flight -= 1
        if isinstance(outcome, Reply):
            if cap := self._throttle.cap:
                cap.replied(call.beside, now - call.at)
            if limits.ramp:
                length = outcome.completion_tokens or (len(outcome.text) + len(outcome.reasoning)) // 3
                self._ramp.replied(now - call.at, length + 1, now, limits.timeout, limits.ceiling)
            if tokens:
                self._rates.spend(self._key, limits.endpoint, 0, self._allowance.used(size, outcome) - tokens)
        elif outcome is not None:
            if outcome.kind is FaultKind.THROTTLED:
                self._throttle.refused(call, outcome.retry_after, self._in_flight, now)
            if tokens and outcome.kind in _UNBILLED:
                self._rates.spend(self._key, limits.endpoint, 0, -tokens)
        if self._waiting:
            # Later, so that the caller can first declare the endpoint down, and other refusals can come in.
            self._wake_in(0.0, now)

    def _opens_at(self, limits: Limits) -> float:
        if (cap := self._throttle.cap) and self._in_flight >= cap.limit:
            return math.inf
        at = self._throttle.opens_at
        if limits.ramp:
            at = max(at, self._ramp.opens_at(self._in_flight))
        return max(at, self._allowance.opens_at) if limits.rated else at

    def _start(self, limits: Limits, size: int, now: float) -> Permit:
        tokens = 0.0
        if limits.rated:
            tokens = self._allowance.estimate(size) if limits.endpoint.tokens_per_minute else 0.0
            self._rates.spend(self._key, limits.endpoint, 1, tokens)
        if limits.ramp:
            self._ramp.count(self._in_flight, now)
        call = self._throttle.started(self._in_flight, now)
        self._in_flight += 1
        return call, tokens

    def _admit(self) -> None:
        now, waiting = self._clock(), self._waiting
        while waiting:
            waiter = waiting.first
            if _stays(waiter):
                if (wait := self._opens_at(waiter.limits) - now) > 0:
                    stagger = random.uniform(0, _STAGGER_SECONDS) if self._allowance.shared else 0.0
                    self._wake_in(min(max(wait, 0.001) + stagger, self._poll), now)
                    return
                waiter.turn.set_result(self._start(waiter.limits, waiter.size, now))
            waiting.pop()

    def _wake_in(self, seconds: float, now: float) -> None:
        if self._timer is not None:
            if self._timer_at <= now + seconds:
                return
            self._timer.cancel()
        self._timer, self._timer_at = asyncio.get_running_loop().call_later(seconds, self._wake), now + seconds

    def _wake(self) -> None:
        self._timer = None
        if (now := self._clock()) - self._swept_at >= self._poll:
            self._swept_at = now
            self._waiting.keep(_stays)
        self._admit()


def _stays(waiter: _Waiter) -> bool:
    if not waiter.turn.done() and not waiter.wanted():
        waiter.turn.set_result(None)
    return not waiter.turn.done()
