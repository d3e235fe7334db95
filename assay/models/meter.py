"""Counts every attempt that is made for one purpose, whatever comes of it."""

from collections.abc import Callable

from assay.models.usage import add_usage
from assay.v1.work_pb2 import Usage


class Meter:
    """Its attempts come one after another. This one only counts; a run's also waits for the budget."""

    def __init__(self) -> None:
        self.used = Usage()

    async def begin(self, request_bytes: int, wanted: Callable[[], bool]) -> bool:
        """Whether the attempt may start, which it may not once it is not `wanted`. Can raise `Unfunded`."""
        return True

    def hold_up(self, *, queued: bool) -> None:
        """The attempt that has begun is waiting for its turn, and so costs nothing yet; or now has it."""

    def end(self, usage: Usage | None) -> None:
        if usage is not None:
            add_usage(self.used, usage)
