"""Cuts a submission into messages."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from assay.domain.ids import digest
from assay.errors import InputError
from assay.readers import Source
from assay.readers.folders import stem_of
from assay.rpc.parts import PART_BYTES, PART_ROWS
from assay.v1.domain_pb2 import Item
from assay.v1.runs_pb2 import GivenReply, RunSettings, SubmitRunRequest

Row = tuple[Item | None, GivenReply | None]


def as_sources(sources: Source | Iterable[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike | Mapping) else list(sources)


def check_counts(least: int, **counts: int | None) -> None:
    """Refuse what a message cannot carry, or would take for a setting that was left out."""
    for name, count in counts.items():
        if count is not None and not (isinstance(count, int) and least <= count < 2**32):
            raise InputError(f"`{name}` cannot be {count!r}. Give a whole number from {least} to {2**32 - 1}.")


def name_after(sources: list[Source]) -> str:
    stems = [stem_of(Path(source)) for source in sources if not isinstance(source, Mapping)]
    if not stems:
        raise InputError("The run needs a name, as there is no file to name it after.")
    stems = sorted(set(stems))
    name = "+".join(stems)
    return name if len(name) <= 80 else f"{stems[0][:60]}+{digest(name)[:8]}"


def parts_of(settings: RunSettings, rows: Iterable[Row]) -> Iterator[SubmitRunRequest]:
    part, count, size = SubmitRunRequest(settings=settings), 0, 0
    for item, reply in rows:
        if item is not None:
            part.items.append(item)
            size += item.ByteSize()
        if reply is not None:
            part.replies.append(reply)
            size += reply.ByteSize()
        count += 1
        if count >= PART_ROWS or size >= PART_BYTES:
            yield part
            part, count, size = SubmitRunRequest(), 0, 0
    yield part
