"""The parts in which a large upload or download travels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from google.protobuf.message import Message

Part = TypeVar("Part", bound=Message)

PART_ROWS = 2000
PART_BYTES = 1 << 20


@contextmanager
def spooled(parts: Iterable[Part]) -> Iterator[Iterator[Part]]:
    """Take in every part, on disk if need be, before giving out the first. So a slow end holds nothing open."""
    with SpooledTemporaryFile(max_size=4 * PART_BYTES) as spool:
        written = [(type(part), spool.write(part.SerializeToString())) for part in parts]
        spool.seek(0)
        yield (kind.FromString(spool.read(size)) for kind, size in written)
