"""The `Bus` protocol: work queues (at least once), signals (best effort) and published events."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from google.protobuf.message import Message

M = TypeVar("M", bound=Message)


@dataclass(frozen=True)
class Topic(Generic[M]):
    """A subject and the type of its messages."""

    subject: str
    type: type[M]
    is_quick: Callable[[M], bool] | None = None
    """Whether handling an event is quick and costs no money. Only then may it share a message, and so its fate."""


class Announcement(NamedTuple):
    """An event for other teams."""

    subject: str
    id: str
    event: Message


Handler = Callable[[Sequence[M]], Awaitable[None]]


class Bus(Protocol):
    async def send(self, queue: Topic[M], events: Sequence[M]) -> None:
        """Queue work, and return once the bus has it. Waits while the queue is full or the broker away."""

    async def consume(self, queue: Topic[M], handler: Handler[M], *, capacity: int, stop: asyncio.Event) -> None:
        """Hand batches of work to `handler` until `stop` is set, then wait for those in progress.

        Each event goes to one of the queue's consumers. Batches are handled concurrently, up to `capacity`
        events in all, and may take minutes. A batch is acknowledged when its handler returns. If the
        handler raises, a broker tries each event again alone, and dead-letters one that keeps failing; but
        UnavailableError and OSError count against no event. In one process a failure is a bug or a full disk,
        which must surface: the other batches are cancelled and `consume` raises the handler's error.
        """

    async def acknowledge(self, events: Sequence[Message]) -> None:
        """Acknowledge part of a batch early, so that it is not redelivered if the rest fails."""

    async def signal(self, topic: Topic[M], event: M) -> None:
        """Tell whoever is listening now. Never waits and never fails: a signal may be lost."""

    async def listen(self, topic: Topic[M], listener: Callable[[M], None]) -> None:
        """Call `listener` for each signal from now on, until the bus closes."""

    async def announce(self, announcements: Sequence[Announcement]) -> None:
        """Publish events for other teams in order, and return once the bus has stored them."""

    async def history(self) -> str:
        """Identifies the event stream. A new value means that the stream was recreated, and its events are lost."""

    async def close(self) -> None: ...
