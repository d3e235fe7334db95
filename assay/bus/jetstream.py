"""The bus between processes: NATS JetStream, from server 2.9.10 on."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import structlog
from google.protobuf.message import DecodeError, Message
from nats.aio.msg import Msg
from nats.js.api import StreamConfig
from nats.js.errors import NotFoundError

from assay.bus import streams, users
from assay.bus.base import Announcement, Handler, M, Topic
from assay.bus.blob_store import BlobStore
from assay.bus.broker import TRANSIENT, Broker, cause_of
from assay.bus.dead_letters import DeadLetters
from assay.bus.handling import Handling
from assay.bus.poison_messages import PoisonDetector
from assay.bus.publisher import Outgoing, Publisher
from assay.bus.puller import Puller
from assay.bus.sender import Sender
from assay.bus.startup_check import start
from assay.bus.topics import QUEUES
from assay.errors import UnavailableError
from assay.settings import Settings

log = structlog.get_logger()


class JetStreamBus:
    """Work may have any size. Past the server's limits, `announce` raises InputError and sends nothing."""

    def __init__(self, broker: Broker, publisher: Publisher, ack_wait: float) -> None:
        self._broker, self._publisher, self._ack_wait = broker, publisher, ack_wait
        self._sender = Sender(broker, publisher)
        self.set_aside = DeadLetters(broker, publisher, self._sender)
        self._handlings: set[Handling[Any]] = set()

    @classmethod
    async def open(cls, settings: Settings, name: str, *, ack_wait: float = 10.0) -> Self:
        """Connect within a few seconds or raise UnavailableError; from then on, reconnect for ever.

        A cluster gets a minute to elect its leaders. Work held by a consumer that has sent no heartbeat for
        `ack_wait` seconds is redelivered to another.
        """
        broker = Broker.of(settings, name)
        await broker.open()
        publisher = Publisher(broker)
        try:
            await publisher.start()
            await start(broker)
        except BaseException:
            await broker.close()
            raise
        return cls(broker, publisher, ack_wait)

    @property
    def connected(self) -> bool:
        return self._broker.client.is_connected

    async def backlog(self) -> dict[str, int]:
        """Unfinished messages by queue, and those under "set_aside". Does not wait out an outage."""

        async def count(stream: StreamConfig) -> int:
            try:
                return int((await self._broker.request(f"STREAM.INFO.{stream.name}"))["state"]["messages"])
            except NotFoundError:
                return 0

        counted = {queue.subject: streams.work_stream(queue.subject) for queue in QUEUES}
        counted["set_aside"] = streams.SET_ASIDE
        try:
            return dict(zip(counted, await asyncio.gather(*map(count, counted.values())), strict=True))
        except TRANSIENT as error:
            cause = cause_of(error) if self.connected else "not connected"
            raise UnavailableError(f"NATS at {self._broker.address} gave no backlog ({cause}).") from None

    async def history(self) -> str:
        self._broker.invalidate(streams.EVENTS)
        return await self._broker.retrying(streams.EVENTS, lambda: self._broker.declare(streams.EVENTS))

    async def send(self, queue: Topic[M], events: Sequence[M]) -> None:
        payloads = [event.SerializeToString(deterministic=True) for event in events]
        await self._sender.send(
            queue.subject, payloads, quick=bool(queue.is_quick and all(map(queue.is_quick, events)))
        )

    async def consume(self, queue: Topic[M], handler: Handler[M], *, capacity: int, stop: asyncio.Event) -> None:
        puller = Puller(self._broker, queue.subject, self._ack_wait)
        poison = PoisonDetector(BlobStore(self._broker, self._publisher, streams.DEATHS))
        handling = Handling(
            queue, handler, stop, puller=puller, bodies=self._sender.bodies, poison=poison, set_aside=self.set_aside
        )
        self._handlings.add(handling)
        try:
            await puller.run(handling.handle, capacity, stop)
        finally:
            self._handlings.remove(handling)

    async def acknowledge(self, events: Sequence[Message]) -> None:
        for handling in list(self._handlings):
            await handling.acknowledge(events)

    async def signal(self, topic: Topic[M], event: M) -> None:
        await self._sender.signal(topic.subject, event.SerializeToString())

    async def listen(self, topic: Topic[M], listener: Callable[[M], None]) -> None:
        async def deliver(message: Msg) -> None:
            try:
                listener(topic.type.FromString(message.data))
            except DecodeError:
                log.error("undecodable signal dropped", subject=topic.subject, bytes=len(message.data))
            except Exception:
                log.exception("listener failed", subject=topic.subject)

        client = self._broker.client
        await self._broker.check_subject(topic.subject)
        await client.subscribe(topic.subject, cb=deliver)
        with suppress(*TRANSIENT):
            # A ping can overtake what is buffered, so only the second proves that the server knows.
            for _ in range(2 if client.is_connected else 0):
                await client.flush(timeout=2)

    async def announce(self, announcements: Sequence[Announcement]) -> None:
        messages = [
            Outgoing(each.subject, each.event.SerializeToString(), {"Nats-Msg-Id": each.id}) for each in announcements
        ]
        await self._publisher.store(streams.EVENTS, messages)

    async def add_consumer(self, reader: users.Reader) -> bool:
        """Make a team's durable consumer, and say whether it is new."""
        return await users.add_consumer(self._broker, reader)

    async def close(self) -> None:
        await self._broker.close()
