"""The items and replies of chosen answers, a page at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from google.protobuf.message import Message
from sqlalchemy import Connection

from assay.domain.ids import item_of
from assay.kinds import traits_of
from assay.store import items, replies
from assay.store.pages import PAGE_BYTES
from assay.v1.domain_pb2 import Item, Reply

Entry = TypeVar("Entry", bound=Message)

_BATCH = 25
"""Few, since one reply can fill a page."""


def texts_of(connection: Connection, run_id: int, slots: Sequence[int]) -> Iterator[tuple[int, Item, Reply]]:
    for start in range(0, len(slots), _BATCH):
        batch = slots[start : start + _BATCH]
        asked = items.load(connection, run_id, sorted({item_of(slot) for slot in batch}))
        said = replies.load(connection, run_id, batch)
        yield from ((slot, asked[item_of(slot)], said[slot]) for slot in batch)


def tools_of(item: Item) -> str:
    """The tools on offer, as JSON. To a kind that offers none, a column of that name is just a tag."""
    return item.tags.get("tools", "") if "tools" in traits_of(item.type).question_tags else ""


def one_page(entries: Iterable[Entry]) -> list[Entry]:
    page, size = [], 0
    for entry in entries:
        page.append(entry)
        size += entry.ByteSize()
        if size > PAGE_BYTES:
            break
    return page
