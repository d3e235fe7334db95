"""An item's pictures, put where its texts say."""

import re
from collections.abc import Iterator, Sequence

from assay.v1.domain_pb2 import ChatMessage, Item, MessagePart

_MARK = re.compile(r"<image ([1-9]\d{0,2})>")


def unplaced(item: Item, *texts: str) -> list[MessagePart]:
    """The pictures that none of the texts has a mark for."""
    placed = {int(number) for text in texts for number in _MARK.findall(text)} if item.pictures else ()
    return [MessagePart(picture=one) for number, one in enumerate(item.pictures[:], 1) if number not in placed]


def with_pictures(message: ChatMessage, item: Item, first: Sequence[MessagePart] = ()) -> ChatMessage:
    """`<image 1>` becomes the item's first picture. A message without any stays plain text."""
    if not item.pictures:
        return message
    parts = [*first, *_parts(message.content, item)]
    for part in message.parts:
        parts += _parts(part.text, item) if part.HasField("text") else [part]
    return ChatMessage(role=message.role, parts=parts) if any(part.HasField("picture") for part in parts) else message


def _parts(text: str, item: Item) -> Iterator[MessagePart]:
    start = 0
    for mark in _MARK.finditer(text):
        if int(mark[1]) <= len(item.pictures):
            # Some APIs refuse a part that is only white space.
            if text[start : mark.start()].strip():
                yield MessagePart(text=text[start : mark.start()])
            yield MessagePart(picture=item.pictures[int(mark[1]) - 1])
            start = mark.end()
    if text[start:].strip():
        yield MessagePart(text=text[start:])
