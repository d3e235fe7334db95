"""Putting work of any size on a queue, and sending signals."""

from collections.abc import Sequence
from contextlib import suppress

import structlog

from assay.bus import streams
from assay.bus.blob_store import BODY_HEADER, Bodies
from assay.bus.broker import TRANSIENT, Broker
from assay.bus.publisher import Outgoing, Publisher
from assay.v1.bus_pb2 import Bundle

log = structlog.get_logger()

BUNDLE_HEADER = "Assay-Bundle"
_MOST_BUNDLED, _BUNDLE_BYTES = 16, 2**18
_SPREAD = 16
"""Work is bundled only so far that it still makes this many messages, for the replicas to share."""


class Sender:
    def __init__(self, broker: Broker, publisher: Publisher) -> None:
        self._broker, self._publisher = broker, publisher
        self.bodies = Bodies(broker, publisher, streams.BODIES)

    async def send(self, subject: str, payloads: Sequence[bytes], *, quick: bool = False) -> None:
        """A payload over the server's limit goes to the blob store, and the queue carries its name."""
        size = max(min(len(payloads) // _SPREAD, _MOST_BUNDLED), 1) if quick else 1
        limit, messages = self._broker.client.max_payload, []
        for start in range(0, len(payloads), size):
            some = payloads[start : start + size]
            if some[1:] and sum(map(len, some)) < min(limit // 2, _BUNDLE_BYTES):
                messages.append(Outgoing(subject, Bundle(payloads=some).SerializeToString(), {BUNDLE_HEADER: "1"}))
            else:
                messages += [
                    Outgoing(subject, payload)
                    if len(payload) <= limit
                    else Outgoing(subject, b"", {BODY_HEADER: await self.bodies.park(payload)})
                    for payload in some
                ]
        await self._publisher.store(streams.work_stream(subject), messages)

    async def signal(self, subject: str, payload: bytes) -> None:
        if len(payload) > self._broker.client.max_payload or not self._broker.known_to_fit(subject):
            log.warning("oversized signal dropped", subject=subject[:80], bytes=len(payload))
            return
        with suppress(*TRANSIENT):
            await self._broker.client.publish(subject, payload)
