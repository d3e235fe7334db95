"""Pictures on their way to or from a server. One can be larger than a message, and all of them than memory."""

from collections.abc import Iterator
from os import SEEK_END
from tempfile import SpooledTemporaryFile

from assay.rpc.parts import PART_BYTES
from assay.v1.domain_pb2 import PictureChunk, PicturePart


def chunks_of(data: bytes, size: int = PART_BYTES) -> Iterator[PictureChunk]:
    for start in range(0, len(data), size):
        yield PictureChunk(data=data[start : start + size], more=start + size < len(data))


class PictureSpool:
    """Keeps each picture once, on disk if need be."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(max_size=4 * PART_BYTES)  # noqa: SIM115
        self._starts: dict[str, int] = {}
        self.parts: dict[str, PicturePart] = {}
        """By digest."""

    def add(self, part: PicturePart, data: bytes) -> None:
        if part.digest not in self.parts:
            self.parts[part.digest], self._starts[part.digest] = part, self._file.seek(0, SEEK_END)
            self._file.write(data)

    def read(self, digest: str) -> bytes:
        self._file.seek(self._starts[digest])
        return self._file.read(self.parts[digest].size)

    def close(self) -> None:
        self._file.close()
