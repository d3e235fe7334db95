"""How many calls an endpoint can work on at once, judged by its replies. No I/O and no clock."""

import math

START = 8

_ROUND_SECONDS = 0.25
# More calls in flight must bring this many times the replies, or they only wait in the server's queue.
_LEAST_GAIN = 1.25
_LONGEST_REST = 32
# A queue this short harms nobody, and may well be our own event loop's.
_HARMLESS_SECONDS = 0.05


class Ramp:
    """Climbs in rounds, each of about one reply for every call in flight, and steps back where that did not pay."""

    def __init__(self) -> None:
        self._limit = START
        self._steps: list[tuple[int, float]] = []
        """The limits below this one, and the replies a second that each gave."""
        self._opening = (START, 0.0, 0.0)
        """The limit before the last step up, and when the new places begin and finish opening."""
        self._rest, self._next_rest = 0, 1
        self._best_latency = self._best_per_token = math.inf
        self._counted_at = 0.0
        self._begin(0.0)

    def _begin(self, now: float) -> None:
        self._began = now
        self._replies = self._tokens = self._peak = 0
        self._latency = self._busy = 0.0

    def opens_at(self, in_flight: int) -> float:
        """When one more call may join so many. Places open one by one, since providers refuse bursts."""
        if in_flight >= self._limit:
            return math.inf
        before, start, end = self._opening
        return 0.0 if in_flight < before else start + (end - start) * (in_flight - before) / (self._limit - before)

    def count(self, in_flight: int, now: float) -> None:
        """So many calls have been in flight since the last count."""
        if not self._peak:
            self._began = now
        self._busy += in_flight * (now - self._counted_at)
        self._counted_at = now
        if in_flight > self._peak:
            self._peak = in_flight

    def replied(self, latency: float, tokens: int, now: float, timeout: float, ceiling: int) -> None:
        self._replies += 1
        self._latency += latency
        self._tokens += tokens
        if latency < self._best_latency:
            self._best_latency = latency
        if latency < self._best_per_token * tokens:
            self._best_per_token = latency / tokens
        lasted = now - self._began
        complete = self._replies >= max(self._limit, START) and lasted >= _ROUND_SECONDS
        if complete or (min(lasted, self._busy / self._replies) > timeout / 2 and self._slowdown() >= 2):
            self._end_round(now, timeout, ceiling)

    def _end_round(self, now: float, timeout: float, ceiling: int) -> None:
        # By Little's law. The mean over replies alone would leave out the slow calls that are still running.
        latency = max(self._busy / self._replies, 1e-6)
        throughput = self._limit / latency
        slowdown = self._slowdown()
        if slowdown >= 2 and latency > timeout / 2:
            self._fall_to(max(1, int(throughput * timeout / 4)))
        elif self._peak >= self._limit:
            queues = slowdown >= 2 and latency > _HARMLESS_SECONDS
            if queues and self._steps and throughput < _LEAST_GAIN * self._steps[-1][1]:
                self._fall_to(self._steps[-1][0])
            elif self._rest:
                self._rest -= 1
            elif (limit := min(self._limit * _factor(slowdown, timeout / latency), ceiling)) > self._limit:
                self._steps.append((self._limit, throughput))
                self._opening = (self._limit, now, now + max(latency / 2, _ROUND_SECONDS))
                self._limit = limit
        self._begin(now)

    def _slowdown(self) -> float:
        """At most how many times longer replies took than they would have alone, whatever their lengths."""
        by_length = self._latency / max(self._best_per_token * self._tokens, 1e-9)
        # This one proves something only when all took alike: the first reply of a queue may just have been long.
        plain = self._latency / max(self._best_latency * self._replies, 1e-9)
        return min(plain, by_length) if plain < 1.25 else by_length

    def _fall_to(self, limit: int) -> None:
        self._limit, self._opening = limit, (limit, 0.0, 0.0)
        self._steps = [step for step in self._steps if step[0] < limit]
        self._rest, self._next_rest = self._next_rest, min(2 * self._next_rest, _LONGEST_REST)


def _factor(slowdown: float, headroom: float) -> int:
    """Bold where nothing queues. Even if all the new calls do, they should finish in a third of the timeout."""
    factor = 16 if slowdown < 1.25 else 4 if slowdown < 2 else 2
    return max(2 if slowdown < 1.4 else 1, int(min(factor, headroom / 3)))
