"""What an endpoint's refusals say about its limits. No I/O and no clock.

A limit on the rate has nothing to spare whenever it refuses. So the calls accepted between two refusals,
over the time between them, are that rate, whatever bursts it allows.
"""

import math
from collections import deque
from typing import NamedTuple

from assay.models.concurrency_cap import ConcurrencyCap
from assay.models.faults import RetryPolicy

# Calls that a late timer held back may catch up by this many seconds.
_SLACK = 0.05
_TIMER_SECONDS = 0.002
# This share of calls may be refused, and this many calls beyond it, before anything changes.
_TOLERANCE = 0.05
_PACED_TOLERANCE = 0.035
_EXCESS = 3.5
# A measurement of the rate spans this many calls, or this many refusals.
_SPAN_CALLS = 30
_SPAN_REFUSALS = 4
# The pace rises by this share with each call, which gets about one call in forty refused.
_CREEP = 0.002
_TRIAL_CALLS = 40
_TRIAL_REFUSALS = 14
# The longest period over which providers count calls, short of daily quotas.
_WINDOW = 60.0
_NOISE_SECONDS = 600.0


class Call(NamedTuple):
    number: int
    at: float
    active: float
    """The seconds for which the endpoint had been in use, so without long gaps."""
    others: int
    """The calls that were in flight when it started."""


class _Mark(NamedTuple):
    number: int
    refusals: int
    active: float


class Throttle:
    """Sets no limit until the endpoint refuses calls, and one that soon binds nothing once it has stopped."""

    def __init__(self, policy: RetryPolicy) -> None:
        self._policy = policy
        self.cap: ConcurrencyCap | None = None
        self.opens_at = 0.0
        """When the next call may start."""
        self._rate, self._measured, self._doubling = 0.0, False, 1.0
        self._creep = _CREEP
        self._sent = self._refusals = self._pauses = 0
        self._active, self._started_at = 0.0, -math.inf
        self._older = self._newer = self._anchor = _Mark(0, 0, 0.0)
        self._recent: deque[int] = deque(maxlen=_SPAN_REFUSALS)
        self._quiet_since = (0, 0.0)
        # Numbers of calls: the last before the pace changed, before the cap was suspected, and of a trial.
        self._decided = self._suspected = self._trial_ends = 0
        self._excess, self._excess_at = 0.0, 0
        self._noise, self._noise_ends = 0.0, 0.0

    def started(self, in_flight: int, now: float) -> Call:
        gap, self._started_at = now - self._started_at, now
        self._active += gap if gap < _WINDOW else _WINDOW
        if self._active - self._newer.active >= _WINDOW:
            mark = _Mark(self._sent, self._refusals, self._active)
            self._older, self._newer = self._newer if gap < _WINDOW else mark, mark
        self._sent += 1
        if self._rate:
            self._pace(now)
        return Call(self._sent, now, self._active, in_flight)

    def refused(self, call: Call, retry_after: float | None, in_flight: int, now: float) -> None:
        """`in_flight` counts the calls that are still running."""
        self._refusals += 1
        self._recent.append(call.number)
        if now >= self._noise_ends:
            self._noise = 0.0
        if call.number <= self._decided:
            # It left before the last change of pace, so it says nothing about the new one.
            anchor = self._anchor
            self._anchor = _Mark(max(call.number, anchor.number), self._refusals, max(call.active, anchor.active))
            if call.number <= self._suspected:
                self.cap = ConcurrencyCap(in_flight) if in_flight else None
            return
        if self.cap:
            if self.cap.explains(call.number, max(call.others, in_flight), self._sent):
                return
            # The pace has been doubling unchecked behind the cap.
            if self._noise:
                self._rate = max(self._rate, self.cap.rate)
            self._quiet_since, self.cap = (self._sent, now), None
        if self._rate and not self._noise:
            self._adjust(call, retry_after, in_flight, now)
        elif self._too_many(call, _TOLERANCE + 1.5 * self._noise, _EXCESS * (1 + 8 * self._noise)):
            self._guess(call, retry_after, in_flight, now)

    def _pace(self, now: float) -> None:
        """Creep above a measured rate, and keep doubling a guessed one or one that has long met no refusal."""
        if self._sent == self._trial_ends:
            self._noise = (self._refusals - self._anchor.refusals) / _TRIAL_CALLS + 0.01
            self._noise_ends, self._excess, self._measured = now + _NOISE_SECONDS, 0.0, False
            self._change_pace(2 * self._rate, now)
        calls, seconds = self._sent - self._quiet_since[0], now - self._quiet_since[1]
        calm_calls, calm_seconds = (100, self._calm_seconds()) if self._measured else (0, 0.0)
        doublings = max(0.0, (calls - calm_calls) / 200, (seconds - calm_seconds) / self._doubling)
        gain = 2.0 if self._trial_ends else max(1 + self._creep * calls, 2 ** min(doublings, 30))
        # Catching up above the known rate would be a burst just when the limit is near.
        slack = max(_SLACK / gain**2, _TIMER_SECONDS)
        self.opens_at = max(self.opens_at, now - slack) + 1 / (self._rate * gain)
        if self.cap:
            self.opens_at = max(self.opens_at, now + self.cap.spacing - _TIMER_SECONDS)

    def _calm_seconds(self) -> float:
        """How long a measured rate stands. Long pauses point to a limit that refuses only once a minute."""
        return 1.5 * _WINDOW if self._doubling > 2 else min(max(4.0, _SPAN_CALLS / self._rate), 1.5 * _WINDOW)

    def _guess(self, call: Call, retry_after: float | None, in_flight: int, now: float) -> None:
        """Whether calls were too many at once or too many a second shows only later, so both are limited."""
        self._suspect_cap(in_flight)
        # A burst that was accepted stands for at least a second's allowance, however short the pause.
        pause = max(self._pause(retry_after, now), 1.0) if self._within(4 * _SPAN_REFUSALS + in_flight) else 0.0
        since = max(self._older, self._anchor)
        rate = max(self._accepted(since, call), 1) / max(call.active - since.active + pause, 1e-3)
        self._measured, self._excess = False, 0.0
        self._settle(call, rate / (1 - self._noise), now)

    def _adjust(self, call: Call, retry_after: float | None, in_flight: int, now: float) -> None:
        accepted, refusals = self._accepted(self._anchor, call), self._refusals - self._anchor.refusals
        rate = accepted / max(call.active - self._anchor.active, 1e-3)
        if self._within(_SPAN_REFUSALS):
            if accepted:
                self._pauses = 0
            self._pause(retry_after, now)
            self._measured, self._excess = self._measured or accepted > 0, 0.0
            self._settle(call, rate or self._rate, now)
        elif self._trial_ends:
            if refusals >= _TRIAL_REFUSALS:
                self._excess = 0.0
                self._suspect_cap(in_flight)
                self._settle(call, rate or self._rate, now)
        elif not self._measured:
            # Allowance may have gone unused, in a pause or at too slow a pace, so this can only be too low.
            self._measured = rate < 1.15 * self._rate
            self._settle(call, max(rate, self._rate), now)
        elif self._too_many(call, _PACED_TOLERANCE, _EXCESS):
            # Slowing down has not helped. At twice the pace a limit refuses every other call, and chance no more.
            self._settle(call, rate or self._rate, now)
            self._trial_ends = self._sent + _TRIAL_CALLS
        elif accepted + refusals < _SPAN_CALLS and refusals < _SPAN_REFUSALS:
            self._quiet_since = (self._sent, now)
        else:
            self._settle(call, rate or self._rate, now)

    def _settle(self, call: Call, rate: float, now: float) -> None:
        # The fewer calls a rate rests on, the further it may be out.
        self._creep = _CREEP * max(1.0, _SPAN_CALLS / max(call.number - self._anchor.number, 5))
        self._anchor, self._decided = _Mark(call.number, self._refusals, call.active), self._sent
        self.opens_at = max(self.opens_at, now + 1 / rate)
        self._change_pace(rate, now)

    def _change_pace(self, rate: float, now: float) -> None:
        self._rate, self._trial_ends, self._quiet_since = rate, 0, (self._sent, max(self.opens_at, now))

    def _suspect_cap(self, in_flight: int) -> None:
        self.cap, self._suspected = ConcurrencyCap(in_flight) if in_flight else None, self._sent

    def _pause(self, retry_after: float | None, now: float) -> float:
        """Every call is being refused, so all wait."""
        self._pauses += 1
        pause = retry_after or self._policy.delay(self._pauses)
        if pause > self._policy.throttled:
            return 0.0  # Nobody would wait so long. Each call finds that out for itself.
        self.opens_at = max(self.opens_at, now + pause)
        self._doubling = min(max(pause, 1.0), 15.0)
        return pause

    def _too_many(self, call: Call, share: float, excess: float) -> bool:
        """Whether refusals, with this one, are `excess` calls ahead of their tolerated `share`."""
        allowed = share * max(0, call.number - self._excess_at)
        self._excess, self._excess_at = max(0.0, self._excess - allowed) + 1, max(call.number, self._excess_at)
        return self._excess > excess

    def _within(self, calls: int) -> bool:
        """Whether the latest refusals all fell among so many calls in a row."""
        return len(self._recent) == _SPAN_REFUSALS and max(self._recent) - min(self._recent) < calls

    def _accepted(self, since: _Mark, call: Call) -> int:
        return max(0, call.number - since.number - (self._refusals - since.refusals))
