"""Putting work of any size on a queue, and sending signals."""

from collections.abc import Iterable
from contextlib import suppress

import structlog

from assay.bus import streams
from assay.bus.blob_store import BODY_HEADER, Bodies
from assay.bus.broker import TRANSIENT, Broker
from assay.bus.publisher import Outgoing, Publisher

log = structlog.get_logger()


class Sender:
    def __init__(self, broker: Broker, publisher: Publisher) -> None:
        self._broker, self._publisher = broker, publisher
        self.bodies = Bodies(broker, publisher, streams.BODIES)

    async def send(self, subject: str, payloads: Iterable[bytes]) -> None:
        """A payload over the server's limit goes to the blob store, and the queue carries its name."""
        messages = [
            Outgoing(subject, payload)
            if len(payload) <= self._broker.client.max_payload
            else Outgoing(subject, b"", {BODY_HEADER: await self.bodies.park(payload)})
            for payload in payloads
        ]
        await self._publisher.store(streams.work_stream(subject), messages)

    async def signal(self, subject: str, payload: bytes) -> None:
        if len(payload) > self._broker.client.max_payload or not self._broker.known_to_fit(subject):
            log.warning("oversized signal dropped", subject=subject[:80], bytes=len(payload))
            return
        with suppress(*TRANSIENT):
            await self._broker.client.publish(subject, payload)
