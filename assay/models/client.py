"""Asking any target, with its key, retries, pacing and metering."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from time import monotonic

import aiohttp
import structlog

from assay.bus.base import Bus
from assay.domain.conversations import with_system_prompt
from assay.domain.ids import model_key
from assay.errors import AssayError
from assay.models.config import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT
from assay.models.fair_queue import FairSemaphore
from assay.models.faults import EndpointDown, RetryPolicy, Withdrawn
from assay.models.gate import Gate, Limits
from assay.models.meter import Meter
from assay.models.prices import cost_of
from assay.models.rates import Rates
from assay.models.retries import Health, Retries, Retry, explain
from assay.models.usage import request_bytes, usage_of, with_tools
from assay.targets.base import NO_CONTEXT, NO_PICTURES, Attempt
from assay.targets.connections import open_session
from assay.targets.faults import Fault, FaultKind, quote
from assay.targets.guard import GuardedTarget
from assay.targets.registry import build_target
from assay.targets.transport import HttpTarget
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, RequestContext

log = structlog.get_logger()


@dataclass
class _Route:
    """One endpoint's state. Aliases of a model share only the slots and the gate, so one's bad key stops no other."""

    limits: Limits
    slots: FairSemaphore
    gate: Gate
    health: Health = field(default_factory=Health)
    target: HttpTarget | GuardedTarget | None = None
    starting: asyncio.Lock = field(default_factory=asyncio.Lock)


class ModelClient:
    """Serves every endpoint of a process, on one event loop, with at most `most_calls` calls in hand for them all."""

    def __init__(
        self,
        policy: RetryPolicy = RetryPolicy(),  # noqa: B008
        clock: Callable[[], float] = monotonic,
        *,
        most_calls: int | None = None,
    ) -> None:
        self._most_calls, self._calls = most_calls, FairSemaphore(policy.poll)
        self._policy, self._clock = policy, clock
        self._rates = Rates(clock)
        self._session: aiohttp.ClientSession | None = None
        self._routes: dict[bytes, _Route] = {}
        self._per_model: dict[str, tuple[FairSemaphore, Gate]] = {}
        self.pauses: list[Callable[[], bool]] = []
        """No attempt begins while one of these is true. Those in flight go on."""

    async def share_rates(self, bus: Bus) -> None:
        """Keep to configured rates together with every other client that shares them on this bus."""
        await self._rates.share(bus)

    async def ask(
        self,
        endpoint: Endpoint,
        messages: Sequence[ChatMessage],
        wanted: Callable[[], bool] = lambda: True,
        *,
        proven: bool = False,
        meter: Meter | None = None,
        context: RequestContext = NO_CONTEXT,
        pictures: Mapping[str, bytes] = NO_PICTURES,
    ) -> Reply:
        """The model's reply, which is `failed` if this one request cannot succeed.

        The endpoint's system prompt goes first unless `messages` has one. Raises `EndpointDown` if no
        request can succeed, and `Withdrawn` if `wanted()` turns false before an attempt. A `proven` endpoint
        has answered another client, so its silence is an outage and not a wrong address. `meter` is asked
        before each attempt, and told what it used.
        """
        route = self._route(endpoint)
        health = route.health
        messages = with_system_prompt(messages, endpoint.system_prompt)
        if proven:
            self.take_as_proven(endpoint)
        # The slot is kept while backing off, so that a struggling endpoint gets fewer calls, not new ones.
        await route.slots.acquire(route.limits.ceiling, wanted)
        try:
            async with self._calls.one_of(self._most_calls, wanted) if self._most_calls else nullcontext():
                outcome = await self._ask_with_retries(
                    endpoint, route, health, messages, wanted, meter or Meter(), context, pictures
                )
            if isinstance(outcome, Reply):
                return outcome
            if health.down is None:
                health.down, route.health = outcome, Health()
                log.info("endpoint down", model=endpoint.name, kind=outcome.kind.value, cause=outcome.detail)
            raise EndpointDown(
                explain(endpoint, health.down),
                settings_rejected=health.down.kind is FaultKind.PARAMETERS,
                never_reached=health.down.kind is FaultKind.UNREACHABLE and health.replied_at is None,
            )
        finally:
            route.slots.release()

    def take_as_proven(self, endpoint: Endpoint) -> None:
        if (health := self._route(endpoint).health).replied_at is None:
            health.replied_at = self._clock()

    async def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            await session.close()
        await self._rates.close()

    def _attempt_began(self, endpoint: Endpoint) -> None:
        """For a subclass that counts calls."""

    def _attempt_ended(self, outcome: Reply | Fault | None) -> None:
        """The outcome is None if the attempt was cancelled."""

    def _paused(self) -> bool:
        return any(pause() for pause in self.pauses)

    def _route(self, endpoint: Endpoint) -> _Route:
        identity = endpoint.SerializeToString()
        route = self._routes.get(identity)
        if route is None:
            timeout, key = endpoint.timeout or DEFAULT_TIMEOUT, model_key(endpoint)
            if key not in self._per_model:
                self._per_model[key] = (
                    FairSemaphore(self._policy.poll),
                    Gate(key, self._rates, self._policy, self._clock),
                )
            ceiling = endpoint.concurrency or DEFAULT_CONCURRENCY
            rated = bool(endpoint.requests_per_minute or endpoint.tokens_per_minute)
            # A copy, since a part of a message keeps all of it alive.
            limits = Limits(Endpoint.FromString(identity), timeout, ceiling, endpoint.ramp, rated)
            route = self._routes[identity] = _Route(limits, *self._per_model[key])
        return route

    def _open_session(self) -> aiohttp.ClientSession:
        self._session = self._session or open_session()
        return self._session

    async def _new_target(self, endpoint: Endpoint) -> HttpTarget | GuardedTarget:
        """On a thread, since importing a plugin or loading its model would stall every lease."""
        target = await asyncio.to_thread(build_target, endpoint)
        # An HTTP target times the gaps between tokens, and limits the reply's size as it arrives.
        return target if isinstance(target, HttpTarget) else GuardedTarget(target)

    async def _start_target(self, route: _Route, health: Health, key: str) -> Fault | None:
        async with route.starting:
            try:
                if route.target is None and health.down is None:
                    route.target = await self._new_target(route.limits.endpoint)
            except (Exception, SystemExit) as error:
                cause = str(error).rstrip(".") if isinstance(error, AssayError) else repr(error)
                return Fault(FaultKind.SETUP, quote(cause, key))
        return None

    async def _ask_with_retries(
        self,
        endpoint: Endpoint,
        route: _Route,
        health: Health,
        messages: Sequence[ChatMessage],
        wanted: Callable[[], bool],
        meter: Meter,
        context: RequestContext,
        pictures: Mapping[str, bytes],
    ) -> Reply | Fault:
        billed = with_tools(messages, context.tools)
        limits, gate, size = route.limits, route.gate, request_bytes(endpoint, billed)
        retries = None

        def due() -> bool:
            return health.down is None and wanted() and not self._paused()

        while health.down is None:
            if not wanted():
                raise Withdrawn
            if self._paused():
                await asyncio.sleep(self._policy.poll / 4)
                continue
            key = _key(endpoint.api_key_env)
            if isinstance(key, Fault):
                return key
            # After the key, which a restored run lacks: an archive must not choose what code is loaded.
            if route.target is None:
                if failure := await self._start_target(route, health, key):
                    return failure
                continue
            if unfit := _unfit(route.target, messages, context):
                return unfit
            if not await meter.begin(size, due):
                continue
            if (admitted := gate.enter(limits, size)) is None:
                meter.hold_up(queued=True)
                admitted = await gate.wait(limits, size, due, retry=retries is not None)
                meter.hold_up(queued=False)
            if admitted is None:
                meter.end(None)
                continue
            connect = self._policy.first_connect if health.replied_at is None else self._policy.connect
            attempt = Attempt(key, limits.timeout, connect, self._open_session, context, pictures)
            outcome, started = None, self._clock()
            health.in_flight += 1
            self._attempt_began(endpoint)
            try:
                outcome = await route.target.ask(messages, attempt)
            except Fault as raised:
                outcome = raised
            finally:
                health.in_flight -= 1
                self._attempt_ended(outcome)
                gate.leave(limits, size, admitted, outcome)
                meter.end(usage_of(endpoint, billed, outcome, self._clock() - started))
            now = self._clock()
            if isinstance(outcome, Reply):
                health.replied_at, health.failures_in_a_row = now, 0
                outcome.latency = now - started
                if (cost := cost_of(outcome, endpoint)) is not None:
                    outcome.cost = cost
                return outcome

            fault = Fault(outcome.kind, quote(outcome.detail, key), outcome.retry_after)
            retries = retries or Retries(self._policy, health)
            step = retries.after(fault, started, now)
            if not isinstance(step, Retry):
                if isinstance(step, Reply):
                    log.info("call gave no reply", model=endpoint.name, cause=step.error)
                return step
            log.debug("call will be retried", model=endpoint.name, cause=fault.detail, delay=step.delay)
            if not step.doubtful:
                await self._back_off(now + step.delay, health, wanted)
            elif not await self._another_succeeds(health, wanted):
                return fault
        return health.down

    async def _back_off(self, until: float, health: Health, wanted: Callable[[], bool]) -> None:
        while (left := until - self._clock()) > 0 and health.down is None:
            if not wanted():
                raise Withdrawn
            await asyncio.sleep(min(left, self._policy.poll))

    async def _another_succeeds(self, health: Health, wanted: Callable[[], bool]) -> bool:
        """Whether a call now in flight gets a reply. If so, the fault was not the whole endpoint's."""
        before = health.replied_at
        while health.in_flight and health.replied_at == before and health.down is None:
            await self._back_off(self._clock() + self._policy.poll / 10, health, wanted)
        return health.replied_at != before


def _unfit(target: object, messages: Sequence[ChatMessage], context: RequestContext) -> Fault | None:
    """Asked without its picture or its tools, a model would still answer, and be scored as wrong."""
    if context.tools and not getattr(target, "takes_tools", False):
        if context.HasField("episode"):
            return Fault(FaultKind.UNFIT, "it takes no native tools, which an episode needs")
        return Fault(FaultKind.UNFIT, "it takes no native tools; --tools prompt describes them in the prompt instead")
    if not getattr(target, "takes_pictures", False) and any(
        part.HasField("picture") for message in (*messages, *context.later_turns) for part in message.parts
    ):
        return Fault(FaultKind.UNFIT, "it takes no pictures")
    return None


def _key(variable: str) -> str | Fault:
    if not variable:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:
        return Fault(FaultKind.NO_KEY, f"{variable} is not set")
    if not (key.isascii() and key.isprintable()):
        return Fault(FaultKind.NO_KEY, f"{variable} holds characters that no key has")
    return key
