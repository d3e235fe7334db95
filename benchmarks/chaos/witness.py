"""A durable consumer on NATS that keeps every delivery, repeats included."""

import asyncio
from contextlib import suppress

import nats
from nats.aio.msg import Msg
from nats.js.api import AckPolicy

from assay.bus.streams import EVENTS
from assay.v1.events_pb2 import AnswerScored, ModelTotalled, RunCompleted
from benchmarks.chaos.checks import Seen

_BODIES = {"scored": AnswerScored, "totals": ModelTotalled, "completed": RunCompleted}


async def witness(url: str, run: str, seen: list[Seen]) -> None:
    """Adds the run's events to `seen` until it is cancelled."""

    async def ignore(error: Exception) -> None:
        """Lost connections are the point."""

    options = {"max_reconnect_attempts": -1, "reconnect_time_wait": 0.2, "error_cb": ignore}
    stream, consumer = str(EVENTS.name), f"witness-{run}"
    connection = await nats.connect(url.split(","), **options)
    try:
        jetstream = connection.jetstream(timeout=2)
        subscription = await jetstream.pull_subscribe_bind(consumer, stream)
        # A request that is answered just as it is cancelled swallows the cancellation.
        while (task := asyncio.current_task()) and not task.cancelling():
            with suppress(TimeoutError, nats.errors.Error):
                await jetstream.add_consumer(stream, durable_name=consumer, ack_policy=AckPolicy.EXPLICIT, ack_wait=5)
                while not task.cancelling():
                    for message in await subscription.fetch(256, timeout=1):
                        seen += _read(message, run)
                        await message.ack()
            await asyncio.sleep(0.2)
    finally:
        with suppress(ConnectionError, nats.errors.Error):
            await connection.close()


def _read(message: Msg, run: str) -> list[Seen]:
    _, _, kind, _, name, *_ = message.subject.split(".")
    if name != run or kind not in _BODIES:
        return []
    body = _BODIES[kind].FromString(message.data)
    if isinstance(body, AnswerScored):
        return [Seen(body.id, (body.model, body.item_id, body.reply, body.outcome))]
    return [Seen(body.id)]
