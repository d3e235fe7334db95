"""Caches frames until their run changes. Every analytic gets its frame here."""

import sys
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.store import order, outbox, replies, samples
from assay.store.runs import Grading, Run
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.frame import PENDING, Frame, Grouping
from assay_analytics.analysis.frame_loading import load_frame
from assay_analytics.analysis.unfinished import narrowed, narrowed_round

BUDGET_BYTES = 512 << 20
"""Room for about 7 million answers."""


def stamp_of(connection: Connection, run: Run) -> Hashable:
    """Changes with anything that can change one of the run's frames.

    Items, models and replies from a file change only with a submission or a key's review, and
    every verdict moves the outbox.
    """
    collected = replies.changes(connection, run.id)
    rounds = run.asking.HasField("sampling") and samples.latest(connection, run.id)
    return run.epoch, run.submitted, run.key_changes, collected, rounds, outbox.position(connection, run.id).stored


class Frames:
    def __init__(self) -> None:
        self._cache = Cache(BUDGET_BYTES, _size_of)

    def load(self, connection: Connection, run: Run, grading: Grading) -> Frame:
        """The frame is shared, so its arrays are read-only. `run` must come from the same reading transaction."""
        stamp = stamp_of(connection, run)
        return self._cache.get((run.id, grading.number), stamp, lambda: _frozen(load_frame(connection, run, grading)))

    def for_scores(self, connection: Connection, run: Run, grading: Grading) -> Frame:
        """As `load`, but an unfinished run is narrowed to its scored prefix: see `unfinished.py`."""
        frame, asked = self.load(connection, run, grading), [model.endpoint is not None for model in run.models]
        if not any(asked) or not (frame.outcome == PENDING).any():
            return frame
        key, stamp = (run.id, grading.number, "narrowed"), stamp_of(connection, run)
        return self._cache.get(key, stamp, lambda: _frozen(_narrowed(connection, run, frame, asked)))


def _narrowed(connection: Connection, run: Run, frame: Frame, asked: list[bool]) -> Frame:
    if run.asking.HasField("sampling") and (plan := samples.load(connection, run)):
        return narrowed_round(frame, plan, samples.counts_before(connection, run.id, plan), asked)
    return narrowed(frame, order.asking_order(connection, run), asked)


def _arrays(frame: Frame) -> Iterator[NDArray[Any]]:
    for value in (*vars(frame).values(), *vars(frame.items).values()):
        if isinstance(value, Grouping):
            yield value.code
        elif isinstance(value, np.ndarray):
            yield value
    for wider in filter(None, (frame.unfinished and frame.unfinished.whole, frame.entire)):
        yield from (value for value in vars(wider).values() if isinstance(value, np.ndarray))


def _frozen(frame: Frame) -> Frame:
    for array in _arrays(frame):
        array.flags.writeable = False
    return frame


def _size_of(frame: Frame) -> int:
    items = frame.items
    names = (frame.models, items.ids, items.themes, items.subtheme.names, items.domain.names, items.capability.names)
    texts = sum(sys.getsizeof(some) + sum(map(sys.getsizeof, some)) for some in names)
    return texts + sum(array.nbytes for array in _arrays(frame))
