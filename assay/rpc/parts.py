"""The parts in which a large upload or download travels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile

from assay.v1.runs_pb2 import SubmitRunRequest

PART_ROWS = 2000
PART_BYTES = 1 << 20


@contextmanager
def spooled(parts: Iterable[SubmitRunRequest]) -> Iterator[Iterator[SubmitRunRequest]]:
    """Take in every part, on disk if need be, before giving out the first."""
    with SpooledTemporaryFile(max_size=4 * PART_BYTES) as spool:
        sizes = [spool.write(part.SerializeToString()) for part in parts]
        spool.seek(0)
        yield (SubmitRunRequest.FromString(spool.read(size)) for size in sizes)
