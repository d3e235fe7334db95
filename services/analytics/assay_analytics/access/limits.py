"""How much a server takes from a team."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar

from google.protobuf.message import Message

from assay.domain.limits import MB
from assay.errors import LimitError
from assay.messages import msg
from assay.store.database import Database, sql
from assay.store.plans import UNFINISHED
from assay.v1.runs_pb2 import RunSettings, SubmitRunRequest
from assay_analytics.caller import Caller, Limits

M = TypeVar("M", bound=Message)

_UNDER_WAY = sql(f"SELECT name FROM runs WHERE team = :team AND NOT cancelled AND NOT embedded AND {UNFINISHED}")


def within_bytes(parts: Iterator[M], limits: Limits) -> Iterator[M]:
    size = 0
    for part in parts:
        size += part.ByteSize()
        if size > limits.upload_mb * MB:
            raise _too_large(f"{limits.upload_mb:,} MB", "ASSAY_MAX_UPLOAD_MB")
        yield part


def within_rows(
    parts: Iterator[SubmitRunRequest], settings: RunSettings, models: int, limits: Limits
) -> Iterator[SubmitRunRequest]:
    items = replies = 0
    for part in parts:
        items, replies = items + len(part.items), replies + len(part.replies)
        if items > limits.items:
            raise _too_large(f"{limits.items:,} items", "ASSAY_MAX_ITEMS")
        if replies + min(items, settings.limit or items) * models * (settings.repeats or 1) > limits.answers:
            raise _too_large(f"{limits.answers:,} answers", "ASSAY_MAX_ANSWERS")
        yield part


def _too_large(limit: str, variable: str) -> LimitError:
    return LimitError(
        msg(
            "The upload has more than {limit}, which is this server's limit. Nothing was stored. Split it, or "
            "ask the operator to raise {variable}.",
            limit=limit,
            variable=variable,
        )
    )


class Places:
    """A team's runs under way. One that is still being uploaded has its place too."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = Lock()
        self._arriving: dict[str, list[str]] = defaultdict(list)

    @contextmanager
    def taken(self, caller: Caller, run: str) -> Iterator[None]:
        with self._lock:
            arriving = self._arriving[caller.team]
            if caller.limits:
                with self._database.reading() as connection:
                    under_way = {*connection.scalars(_UNDER_WAY, {"team": caller.team}), *arriving}
                if run not in under_way and len(under_way) >= caller.limits.runs:
                    raise LimitError(
                        f'The team "{caller.team}" has {len(under_way)} runs under way, and this server\'s limit '
                        f"is {caller.limits.runs} (ASSAY_MAX_RUNS). Wait for one to end, or `assay cancel` it."
                    )
            arriving.append(run)
        try:
            yield
        finally:
            with self._lock:
                arriving.remove(run)


MAX_CALLS = 512
"""Each call has a thread, a stream for as long as it lasts. Further calls are refused at once."""
