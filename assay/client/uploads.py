"""Cuts a submission into messages."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile

from assay.errors import InputError
from assay.ids import digest
from assay.items import Source
from assay.items.folders import stem_of
from assay.v1.domain_pb2 import Item
from assay.v1.runs_pb2 import GivenReply, RunSettings, SubmitRunRequest

PART_ROWS = 2000
PART_BYTES = 1 << 20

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


@contextmanager
def spooled(parts: Iterable[SubmitRunRequest]) -> Iterator[Iterator[SubmitRunRequest]]:
    """Take in every part, on disk if need be, before giving out the first."""
    with SpooledTemporaryFile(max_size=4 * PART_BYTES) as spool:
        sizes = [spool.write(part.SerializeToString()) for part in parts]
        spool.seek(0)
        yield (SubmitRunRequest.FromString(spool.read(size)) for size in sizes)
