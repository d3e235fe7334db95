"""The dead-letter queue (`assay set-aside`): failed messages, kept until an operator retries or drops them."""

import asyncio
import re
from contextlib import suppress
from hashlib import blake2b

import structlog
from google.protobuf.message import DecodeError, Message

from assay.bus import streams, topics
from assay.bus.blob_store import BlobStore, Bodies
from assay.bus.broker import Broker
from assay.bus.publisher import Publisher
from assay.bus.sender import Sender
from assay.domain.ids import digest
from assay.errors import NotFoundError
from assay.v1.bus_pb2 import MessageSetAside
from assay.v1.work_pb2 import QueryPlanned, ReplyCollected, RunEnded, VerdictReached

log = structlog.get_logger()

_SMALL_BYTES = 32 * 2**10
_ID_DIGITS = 16
_LONGEST_NAME = 200


class DeadLetters:
    def __init__(self, broker: Broker, publisher: Publisher, sender: Sender) -> None:
        self._broker, self._sender = broker, sender
        self._blobs = BlobStore(broker, publisher, streams.SET_ASIDE)
        self._bodies = Bodies(broker, publisher, streams.SET_ASIDE_BODIES)
        self._adding = asyncio.Lock()

    async def add(self, queue: str, payload: bytes, event: Message | None, cause: str) -> None:
        """Keep the message in place of any earlier one for the same work, and signal that."""
        entry = _describe(queue, payload, event, cause)
        async with self._adding:
            _, earlier = await self._find(entry.id) or (0, None)
            if len(payload) <= min(_SMALL_BYTES, self._broker.client.max_payload // 2):
                entry.payload = payload
            else:
                entry.body = await self._bodies.park(payload)
            await self._blobs.put({entry.id: entry.SerializeToString()})
            if earlier:
                await self._bodies.discard(earlier.body)
        log.error("message set aside", id=entry.id, queue=queue, run=entry.answer.run, cause=cause)
        await self._sender.signal(topics.SET_ASIDE.subject, entry.SerializeToString())

    async def entries(self) -> list[MessageSetAside]:
        """Oldest first."""
        found = [entry for key in await self._blobs.keys() if (entry := await self._find(key))]
        return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]

    async def retry(self, entry_id: str) -> None:
        """Put the message back on its queue, and tell the planner, which had given up on it, to resume the run."""
        sequence, entry = await self._require(entry_id)
        payload = await self._bodies.fetch(entry.body) if entry.body else entry.payload
        if payload is None:
            raise NotFoundError(f"The broker has lost the body of {entry_id}. Drop it, and submit its run again.")
        await self._sender.send(entry.queue, [payload])
        await self._sender.signal(topics.RETRIED.subject, entry.answer.SerializeToString())
        await self._remove(sequence, entry)

    async def drop(self, entry_id: str) -> None:
        await self._remove(*await self._require(entry_id))

    async def _remove(self, sequence: int, entry: MessageSetAside) -> None:
        # By sequence, so that a retry which has already failed again stays.
        await self._blobs.remove(sequence)
        await self._bodies.discard(entry.body)

    async def _find(self, entry_id: str) -> tuple[int, MessageSetAside] | None:
        if re.fullmatch(f"[0-9a-f]{{{_ID_DIGITS}}}", entry_id) and (blob := await self._blobs.get(entry_id)):
            with suppress(DecodeError):
                return blob.sequence, MessageSetAside.FromString(blob.value)
        return None

    async def _require(self, entry_id: str) -> tuple[int, MessageSetAside]:
        if found := await self._find(entry_id):
            return found
        raise unknown(entry_id)


def unknown(entry_id: str) -> NotFoundError:
    return NotFoundError(f'No message with the id "{entry_id}" is set aside. `assay set-aside list` shows the ids.')


def _describe(queue: str, payload: bytes, event: Message | None, cause: str) -> MessageSetAside:
    entry = MessageSetAside(queue=queue, cause=cause, size=len(payload))
    entry.time.GetCurrentTime()
    match event:
        case QueryPlanned():
            entry.MergeFrom(MessageSetAside(answer=event.answer, item_id=event.item_id[:_LONGEST_NAME]))
        case ReplyCollected() | VerdictReached():
            item_id = event.item.id[:_LONGEST_NAME] if isinstance(event, ReplyCollected) else ""
            entry.MergeFrom(MessageSetAside(answer=event.answer, grading=event.basis.grading, item_id=item_id))
        case RunEnded():
            entry.answer.run_id, entry.answer.epoch, entry.grading = event.run_id, event.epoch, event.grading
    answer = entry.answer
    # The entry must fit in one message, whatever was wrong with the one that it describes.
    for name in ("run", "model", "team", "item_type") if entry.HasField("answer") else ():
        setattr(answer, name, getattr(answer, name)[:_LONGEST_NAME])
    # A planner's repeat may differ in its epoch, and a judge's in its wording.
    work = (answer.team, answer.run, answer.run_id, answer.slot, entry.grading)
    entry.id = digest(queue, work if answer.run_id else blake2b(payload).hexdigest())[:_ID_DIGITS]
    return entry
