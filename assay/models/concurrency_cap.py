"""A limit on concurrent calls that an endpoint is suspected of having. No I/O and no clock."""

_MOST_REPLIES_PER_PROBE = 40


class ConcurrencyCap:
    """Tested now and then with one call more. It rises ever faster while such calls are accepted."""

    def __init__(self, in_flight: int) -> None:
        self.limit = self._proven = self._highest = in_flight
        self._step = self._replies = self._sent_before_drop = self._refusals_expected = 0
        self._replies_per_probe = 1
        self._latency = 0.0

    @property
    def rate(self) -> float:
        """The calls a second that it lets through, or 0 before the first reply."""
        return self.limit / self._latency if self._latency else 0.0

    @property
    def spacing(self) -> float:
        """Seconds between calls. Calls that leave together can hit a limit on bursts, which would pass for this one."""
        leeway = 1.4 if self._step else 1.4 + 4 / self.limit**0.5
        return self._latency / self.limit / leeway

    def replied(self, others: int, latency: float) -> None:
        """The call had started with `others` calls in flight."""
        self._latency += (latency - self._latency) / 8 if self._latency else latency
        if others + 1 < self.limit:
            return
        self._replies += 1
        if self._step or self._replies >= self._replies_per_probe:
            self._step += 1
            self._proven, self.limit = self.limit, self.limit + self._step
            self._highest = max(self._highest, self._proven)

    def explains(self, number: int, others: int, sent: int) -> bool:
        """Whether call `number` of the `sent` so far was refused for this limit, and not for another."""
        if number <= self._sent_before_drop:
            self._refusals_expected -= 1
            return self._refusals_expected >= 0
        # Replies on their way back count as in flight here and not there, so a proof may be a little too high.
        if others < max(1, 0.9 * self._highest - 1):
            return False
        self._replies_per_probe = min(3 * self._replies_per_probe, _MOST_REPLIES_PER_PROBE)
        self._proven, self._refusals_expected = min(self._proven, others), 2 * self._step + 4
        self.limit, self._step, self._replies, self._sent_before_drop = self._proven, 0, 0, sent
        return True
