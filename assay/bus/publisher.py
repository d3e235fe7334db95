"""Publishes to a JetStream stream in pipelined windows, in order, and retries until every message is stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import orjson
import structlog
from nats.aio.msg import Msg
from nats.js.api import StreamConfig

from assay.bus.broker import RETRY_SECONDS, TRANSIENT, Broker
from assay.tasks import wait_for

log = structlog.get_logger()

_WINDOW = 512
_ACK_SECONDS = 5.0
_HEADERS_FRAME, _HEADER_FRAME = len("NATS/1.0\r\n\r\n"), len(": \r\n")


class Outgoing(NamedTuple):
    subject: str
    payload: bytes
    headers: dict[str, str] | None = None

    @property
    def size(self) -> int:
        if not self.headers:
            return len(self.payload)
        lines = sum(len(name) + _HEADER_FRAME + len(value.encode()) for name, value in self.headers.items())
        return len(self.payload) + _HEADERS_FRAME + lines


@dataclass
class _Attempt:
    expected: int
    answered: int = 0
    stored: set[int] = field(default_factory=set)
    problem: str = "no acknowledgement"
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Publisher:
    """Counts a window's acknowledgements together. nats-py's `publish_async` never gives up on one."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._inbox = broker.client.new_inbox()
        self._attempts: dict[str, _Attempt] = {}
        self._numbers = count()

    async def start(self) -> None:
        await self._broker.client.subscribe(f"{self._inbox}.*.*", cb=self._on_answer)

    async def store(self, stream: StreamConfig, messages: Sequence[Outgoing]) -> None:
        position, checked, reported = 0, None, None
        window: Sequence[Outgoing] = ()
        while window or position < len(messages):
            if not window:
                window = messages[position : position + _WINDOW]
                position += len(window)
            await self._broker.connected()
            try:
                if checked != (session := self._broker.session):
                    await self._check([*window, *messages[position:]])
                    checked = session
                await self._broker.declare(stream)
                attempt = await self._attempt(window, session)
                window = [message for index, message in enumerate(window) if index not in attempt.stored]
                problem = attempt.problem
            except TRANSIENT as error:
                problem = str(error) or type(error).__name__
            if window:
                if problem != reported:
                    log.warning("messages not stored yet, retrying", stream=stream.name, problem=problem)
                    reported = problem
                self._broker.invalidate(stream)
                await asyncio.sleep(RETRY_SECONDS)

    async def _check(self, messages: Sequence[Outgoing]) -> None:
        largest = max(messages, key=lambda message: message.size)
        self._broker.check_size(largest.subject, largest.size)
        await self._broker.check_subject(max((message.subject for message in messages), key=len))

    async def _attempt(self, window: Sequence[Outgoing], session: int) -> _Attempt:
        client, number = self._broker.client, str(next(self._numbers))
        attempt = self._attempts[number] = _Attempt(len(window))
        try:
            if session != self._broker.session:
                return attempt
            # Nothing here yields, so the window is one write: an outage can cut off only its end.
            for index, (subject, payload, headers) in enumerate(window):
                await client.publish(subject, payload, f"{self._inbox}.{number}.{index}", headers)
            for _ in range(round(_ACK_SECONDS / RETRY_SECONDS)):
                done = await wait_for(attempt.done, RETRY_SECONDS)
                if done or not client.is_connected or session != self._broker.session:
                    break
            return attempt
        finally:
            del self._attempts[number]

    async def _on_answer(self, answer: Msg) -> None:
        _, number, index = answer.subject.rsplit(".", 2)
        if (attempt := self._attempts.get(number)) is None:
            return
        if not answer.data:
            attempt.problem = "no stream takes the subject"
        elif error := orjson.loads(answer.data).get("error"):
            attempt.problem = error.get("description", "refused")
        else:
            attempt.stored.add(int(index))
        attempt.answered += 1
        if attempt.answered == attempt.expected:
            attempt.done.set()
