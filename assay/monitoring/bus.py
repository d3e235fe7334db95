"""The JetStream bus with Prometheus counters, updated once a batch."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from assay.bus.base import Announcement, Handler, M, Topic
from assay.bus.jetstream import JetStreamBus
from assay.monitoring import metrics
from assay.v1.work_pb2 import VerdictReached


class CountedBus(JetStreamBus):
    async def send(self, queue: Topic[M], events: Sequence[M]) -> None:
        await super().send(queue, events)
        verdicts = [event.verdict for event in events if isinstance(event, VerdictReached)]
        for (decided_by, outcome), count in Counter([(one.decided_by, one.outcome) for one in verdicts]).items():
            metrics.VERDICTS.labels(decided_by or "none", outcome).inc(count)

    async def consume(self, queue: Topic[M], handler: Handler[M], **terms: Any) -> None:
        handled = metrics.HANDLED.labels(queue.subject)

        async def counted(events: Sequence[M]) -> None:
            try:
                await handler(events)
            except Exception as error:
                metrics.ERRORS.labels("handler", type(error).__name__).inc()
                raise
            handled.inc(len(events))

        await super().consume(queue, counted, **terms)

    async def announce(self, announcements: Sequence[Announcement]) -> None:
        await super().announce(announcements)
        for kind, count in Counter([one.subject.split(".", 3)[2] for one in announcements]).items():
            metrics.EVENTS.labels(kind).inc(count)

    async def check(self) -> None:
        """Refresh the backlog gauge. On failure it is cleared, since a stale value would go on scaling the workers."""
        try:
            async with asyncio.timeout(2):
                backlog = await self.backlog()
        except Exception:
            metrics.BACKLOG.clear()
            raise
        for queue, count in backlog.items():
            metrics.BACKLOG.labels(queue).set(count)
