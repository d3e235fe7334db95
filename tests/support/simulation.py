"""Simulated providers on a virtual clock, behind the real model client."""

import asyncio
import math
import random
import selectors

from assay.models.client import ModelClient
from assay.targets.faults import Fault, FaultKind
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to the next timer instead of waiting for it."""

    def __init__(self):
        self.now = 0.0
        loop = self

        class Jumping(selectors.SelectSelector):
            def select(self, timeout=None):
                assert timeout is not None, "everything is waiting, and nothing will wake it"
                loop.now += timeout
                return []

        super().__init__(Jumping())

    def time(self):
        return self.now


def simulate(main, seed=0):
    state = random.getstate()
    random.seed(seed)
    try:
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            return runner.run(main)
    finally:
        random.setstate(state)


def now():
    return asyncio.get_running_loop().time()


def bucket(rate, burst=None, retry_after=1.0):
    """A limit. Like the others, it gives None to accept a call, or else its Retry-After, 0 for none."""
    burst = burst or max(rate, 1)
    left, at = burst, 0.0

    def limit(provider):
        nonlocal left, at
        left, at = min(burst, left + (now() - at) * rate), now()
        if left < 1:
            return retry_after
        left -= 1
        return None

    return limit


def per_minute(calls, tells=True):
    def limit(provider):
        full = len(provider.accepted) >= calls and provider.accepted[-calls] // 60 == now() // 60
        return (math.ceil(60 - now() % 60) if tells else 0) if full else None

    return limit


def at_once(calls, retry_after=1.0):
    return lambda provider: retry_after if provider.active >= calls else None


def by_chance(share, retry_after=1.0):
    return lambda provider: retry_after if random.random() < share else None


class Provider:
    """Replies take `latency` on average, in proportion to lengths that vary by `spread`, `lanes` at a time."""

    def __init__(self, *limits, latency=0.0, spread=0.0, lanes=10**6, round_trip=0.004, faults=0.0):
        self.limits, self.latency, self.spread = limits, latency, spread
        self.round_trip, self.faults, self._lanes = round_trip, faults, asyncio.Semaphore(lanes)
        self.accepted, self.refused, self.tokens = [], [], []
        self.active = self.peak = self.timeouts = 0

    async def ask(self, messages, attempt):
        await asyncio.sleep(self.round_trip * random.uniform(0.4, 0.6))
        outcome = await self._outcome(attempt.timeout)
        await asyncio.sleep(self.round_trip / 2)
        return outcome

    async def _outcome(self, seconds):
        for limit in self.limits:
            if (wait := limit(self)) is not None:
                self.refused.append(now())
                return Fault(FaultKind.THROTTLED, "HTTP 429", wait or None)
        if random.random() < self.faults:
            return Fault(FaultKind.TRANSIENT, "HTTP 500")
        length = random.lognormvariate(-(self.spread**2) / 2, self.spread)
        reply = Reply(text="A", prompt_tokens=100, completion_tokens=math.ceil(400 * length))
        self.accepted.append(now())
        self.tokens.append(reply.prompt_tokens + reply.completion_tokens)
        self.active += 1
        self.peak = max(self.peak, self.active)
        try:
            async with asyncio.timeout(seconds), self._lanes:
                await asyncio.sleep(self.latency * (0.1 + 0.9 * length))
        except TimeoutError:
            self.timeouts += 1
            return Fault(FaultKind.TIMEOUT, "timed out")
        finally:
            self.active -= 1
        return reply

    @property
    def refused_share(self):
        return len(self.refused) / (len(self.refused) + len(self.accepted))


def client_of(**providers):
    """A client whose models, by name, are these providers."""

    class Simulated(ModelClient):
        async def _new_target(self, endpoint):
            return providers[endpoint.model]

    return Simulated(clock=asyncio.get_running_loop().time)


async def ask_all(client, calls, concurrency=None, model="m", **fields):
    """Get so many replies, none failed, and say when the last came."""
    fields |= {"concurrency": concurrency or 256, "ramp": concurrency is None}
    endpoint = Endpoint(name=model, model=model, base_url="http://127.0.0.1/v1", **fields)
    messages, left = [ChatMessage(role="user", content="Q")], iter(range(calls))

    async def work():
        for _ in left:
            reply = await client.ask(endpoint, messages)
            assert not reply.failed, reply.error

    await asyncio.gather(*(work() for _ in range(min(calls, endpoint.concurrency))))
    return now()


def run(provider, calls, concurrency=None, *, workers=1, bus=None, seed=0, **fields):
    """The seconds that so many replies take."""

    async def main():
        clients = [client_of(m=provider) for _ in range(workers)]
        for client in clients if bus else ():
            await client.share_rates(bus)
        try:
            return max(await asyncio.gather(*(ask_all(c, calls // workers, concurrency, **fields) for c in clients)))
        finally:
            for client in clients:
                await client.close()

    return simulate(main(), seed)
