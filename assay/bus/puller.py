"""A JetStream pull consumer: fetches one replica's work, sends heartbeats for it, and acknowledges it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import orjson
import structlog
from google.protobuf.message import DecodeError
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig
from nats.js.errors import NotFoundError

from assay.bus.batches import handle_batches
from assay.bus.blob_store import BODY_HEADER
from assay.bus.broker import RETRY_SECONDS, TRANSIENT, Broker
from assay.bus.sender import BUNDLE_HEADER
from assay.bus.streams import work_stream
from assay.v1.bus_pb2 import Bundle

log = structlog.get_logger()

_DURABLE = "workers"
_PULL_SECONDS = 1.0
_PULL_BYTES = 16 * 2**20
"""Well under the 64 MiB backlog at which a server drops a client as too slow."""
_FIRST_DELAY_SECONDS, _LAST_DELAY_SECONDS = 0.5, 30.0
_ACK, _NAK, _IN_PROGRESS = b"+ACK", b"-NAK", b"+WPI"
_SHORT_REPLY_TOKENS = 9


@dataclass(eq=False, slots=True)
class _Held:
    """A message, which is acknowledged once all of its deliveries are."""

    reply: str
    stream_created: str | None
    key: str
    unsettled: int = 0
    ack: bytes = _ACK


class Delivery(NamedTuple):
    """One piece of work: a message, or a part of a bundle."""

    message: _Held
    key: str
    """The same at each delivery of the work, and for no other work."""
    times: int
    payload: bytes
    body: str | None
    """The name of its payload, if that is in the blob store."""


def _deliveries(message: Msg, stream_created: str | None) -> list[Delivery]:
    # Msg.metadata does the same at several times the cost.
    tokens = message.reply.split(".")
    stream, _, times, sequence, _, stored = tokens[2:8] if len(tokens) == _SHORT_REPLY_TOKENS else tokens[4:10]
    held, headers = _Held(message.reply, stream_created, f"{stream}.{sequence}.{stored}"), message.headers or {}
    if BUNDLE_HEADER in headers:
        with suppress(DecodeError):
            if payloads := Bundle.FromString(message.data).payloads:
                return [Delivery(held, f"{held.key}.{n}", int(times), one, None) for n, one in enumerate(payloads)]
    return [Delivery(held, held.key, int(times), message.data, headers.get(BODY_HEADER))]


class Puller:
    """Keeps one pull request open and hands on messages as they come.

    nats-py's `fetch` would hold a partial batch back until its timeout.
    """

    def __init__(self, broker: Broker, subject: str, ack_wait: float) -> None:
        self._broker, self._subject, self._ack_wait = broker, subject, ack_wait
        self._stream = work_stream(subject)
        self._inbox = broker.client.new_inbox()
        self._arrived: deque[Delivery] = deque()
        self._changed = asyncio.Event()
        self._requested = 0
        self._held: dict[str, _Held] = {}
        self._unsent: list[tuple[_Held, bytes]] = []
        self._declared_in: int | None = None
        self._stream_created: str | None = None

    async def run(
        self, handle: Callable[[Sequence[Delivery]], Awaitable[None]], capacity: int, stop: asyncio.Event
    ) -> None:
        subscription = await self._broker.client.subscribe(self._inbox, cb=self._on_message)
        heartbeat = asyncio.create_task(self._send_heartbeats())

        async def release_on_stop() -> None:
            # An open request would go on drawing work that other replicas could be doing.
            await stop.wait()
            with suppress(*TRANSIENT):
                async with asyncio.timeout(_PULL_SECONDS):
                    await subscription.drain()  # type: ignore[no-untyped-call]

        release = asyncio.create_task(release_on_stop())
        try:
            await handle_batches(self._take, handle, capacity=capacity, stop=stop)
            await release
        finally:
            release.cancel()
            heartbeat.cancel()
            with suppress(*TRANSIENT):
                await subscription.unsubscribe()
            self._unsent += [(message, _NAK) for message in self._held.values()]
            await self._settle((), _NAK)

    async def acknowledge(self, deliveries: Sequence[Delivery]) -> None:
        await self._settle(deliveries, _ACK)

    async def redeliver(self, deliveries: Sequence[Delivery]) -> None:
        """Send a negative acknowledgement, with exponential backoff."""
        failures = min((delivery.times for delivery in deliveries), default=1)
        delay = min(_FIRST_DELAY_SECONDS * 2 ** min(failures - 1, 10), _LAST_DELAY_SECONDS)
        await self._settle(deliveries, b'%b {"delay":%d}' % (_NAK, delay * 1e9))

    async def _on_message(self, message: Msg) -> None:
        if message.reply:
            deliveries = _deliveries(message, self._stream_created)
            held = deliveries[0].message
            # After an election the broker may deliver again a message that is still being handled here.
            if self._held.setdefault(held.key, held) is held:
                held.unsettled = len(deliveries)
                self._arrived += deliveries
            self._requested -= 1
        else:
            # A status: the request has ended. Expiry and a full load are its ordinary ends.
            self._requested = 0
            status = message.headers or {}
            if status.get("Status") != "408" and "MaxBytes" not in status.get("Description", ""):
                self._invalidate()
        self._changed.set()

    async def _take(self, limit: int) -> list[Delivery]:
        while not self._arrived:
            # A request that is answered just as it is cancelled swallows the cancellation.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
            await self._broker.connected()
            self._changed.clear()
            try:
                if self._requested <= 0:
                    await self._request(limit)
                if not self._arrived:
                    async with asyncio.timeout(2 * _PULL_SECONDS):
                        await self._changed.wait()
            except TRANSIENT as error:
                if not isinstance(error, TimeoutError) and self._broker.client.is_connected:
                    log.warning("cannot pull work, retrying", queue=self._subject, error=str(error))
                self._requested = 0
                self._invalidate()
            if self._declared_in is None and not self._arrived:
                await asyncio.sleep(RETRY_SECONDS)
        return [self._arrived.popleft() for _ in range(min(limit, len(self._arrived)))]

    async def _request(self, limit: int) -> None:
        await self._declare()
        client = self._broker.client
        request = {
            "batch": limit,
            "expires": int(_PULL_SECONDS * 1e9),
            "max_bytes": max(_PULL_BYTES, 2 * client.max_payload),
        }
        self._requested = limit
        subject = f"$JS.API.CONSUMER.MSG.NEXT.{self._stream.name}.{_DURABLE}"
        await client.publish(subject, orjson.dumps(request), self._inbox)

    def _invalidate(self) -> None:
        self._declared_in = None
        self._broker.invalidate(self._stream)

    async def _declare(self) -> None:
        if self._declared_in == (session := self._broker.session):
            return
        self._stream_created = await self._broker.declare(self._stream)
        # Each replica bounds what it holds, so the consumer needs no bound of its own.
        consumer = ConsumerConfig(
            durable_name=_DURABLE, ack_policy=AckPolicy.EXPLICIT, ack_wait=self._ack_wait, max_ack_pending=-1
        )
        jetstream, stream, ack_wait = self._broker.jetstream, str(self._stream.name), None
        # Reading a consumer needs only its own leader, whereas creating one needs the cluster's too.
        with suppress(NotFoundError):
            ack_wait = (await jetstream.consumer_info(stream, _DURABLE)).config.ack_wait
        if ack_wait != self._ack_wait:
            await jetstream.add_consumer(stream, consumer)
        self._declared_in = session

    async def _settle(self, deliveries: Iterable[Delivery], ack: bytes) -> None:
        for delivery in deliveries:
            message = delivery.message
            message.unsettled -= 1
            if ack != _ACK:
                message.ack = ack
            if not message.unsettled:
                del self._held[message.key]
                self._unsent.append((message, message.ack))
        acks, self._unsent = self._unsent, []
        if not await self._send_acks(acks):
            self._unsent += acks

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(self._ack_wait / 4)
            await self._settle((), _ACK)
            await self._send_acks([(message, _IN_PROGRESS) for message in self._held.values()])

    async def _send_acks(self, acks: Sequence[tuple[_Held, bytes]]) -> bool:
        client = self._broker.client
        if not (acks and client.is_connected):
            return False
        try:
            await self._declare()
            for message, ack in acks:
                # A new stream numbers from 1 again, so settling an old message would delete another.
                if message.stream_created == self._stream_created:
                    await client.publish(message.reply, ack)
        except TRANSIENT:
            return False
        return True
