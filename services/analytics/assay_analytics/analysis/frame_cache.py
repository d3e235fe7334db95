"""Caches frames until their run changes, and then reads only what has changed. Every analytic gets its frame here."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.sampling.plan import Plan
from assay.store import order, samples
from assay.store.runs import Grading, Model, Run
from assay_analytics.analysis.answer_rows import Rows, Squeezed, read_rows, updated_rows
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.changes import Changes, Stamp
from assay_analytics.analysis.frame import PENDING, Frame, Grouping, Items
from assay_analytics.analysis.frame_loading import (
    COLUMNS,
    Columns,
    Listed,
    columns_of,
    filled,
    load_items,
    outline_of,
    plan_of,
    within,
)
from assay_analytics.analysis.unfinished import narrowed, narrowed_round

BUDGET_BYTES = 512 << 20
"""Room for about 7 million answers in frames, and as much again for the rows of 10 million in runs under way."""
_ITEMS_BUDGET_BYTES = 128 << 20
SMALL_RUN = 50_000
"""Up to so many answers, a finished model's rows are kept too, and a report and a frame share one reading."""


def is_small(run: Run) -> bool:
    return run.item_count * run.repeats * len(run.models) <= SMALL_RUN


class _Stamped(NamedTuple):
    stamp: Stamp
    frame: Frame


class _KeptRows(NamedTuple):
    stamp: Stamp
    tables: list[Squeezed]

    @property
    def size(self) -> int:
        return 1024 + sum(table.rest.nbytes for table in self.tables)


class Frames:
    def __init__(self) -> None:
        self._frames = Cache[_Stamped](BUDGET_BYTES, lambda one: _size_of(one.frame))
        self._rows = Cache[_KeptRows](BUDGET_BYTES, lambda one: one.size)
        self._items = Cache[Listed](_ITEMS_BUDGET_BYTES, lambda one: _size_of_items(one.items) + 5 * len(one.version))
        self._outlines = Cache[Frame](_ITEMS_BUDGET_BYTES, _size_of)
        self._orders = Cache[NDArray[np.int32]](_ITEMS_BUDGET_BYTES, lambda one: one.nbytes)

    def load(self, connection: Connection, run: Run, grading: Grading) -> Frame:
        """The frame is shared, so its arrays are read-only. `run` must come from the same reading transaction."""
        changes, key = Changes(connection, run), (run.id, grading.number)
        return self._frames.get(
            key, changes.stamp, lambda: self._renewed(changes, grading, self._frames.latest(key))
        ).frame

    def for_scores(self, connection: Connection, run: Run, grading: Grading) -> Frame:
        """As `load`, but an unfinished run is narrowed to its scored prefix: see `unfinished.py`."""
        frame, asked = self.load(connection, run, grading), [model.endpoint is not None for model in run.models]
        if not any(asked) or not (frame.outcome == PENDING).any():
            return frame
        changes, key = Changes(connection, run), (run.id, grading.number, "narrowed")
        stamp = changes.stamp
        return self._frames.get(
            key, stamp, lambda: _Stamped(stamp, _frozen(self._narrowed(changes, frame, asked)))
        ).frame

    def outline(self, changes: Changes, grading: Grading) -> Frame:
        """The frame without any answer."""
        connection, run, stamp = changes.connection, changes.run, changes.stamp
        # It counts the copied replies, which are collected like any others.
        return self._outlines.get(
            (run.id, grading.number),
            (stamp.of_items, stamp.collected),
            lambda: outline_of(connection, run, grading, self._listed(changes).items),
        )

    def of_model(self, changes: Changes, grading: Grading, model: Model) -> Frame:
        """As `for_scores`, with only that model's answers. It is not for a sampled run, and is not kept."""
        parts = [self._columns(changes, grading, model, None)]
        frame = filled(changes.connection, changes.run, grading, self.outline(changes, grading), parts)
        if model.endpoint is None or not (frame.outcome == PENDING).any():
            return frame
        return self._narrowed(changes, frame, [other is model for other in changes.run.models])

    def _renewed(self, changes: Changes, grading: Grading, old: _Stamped | None) -> _Stamped:
        connection, run = changes.connection, changes.run
        plan = plan_of(connection, run)

        def part_of(model: Model) -> Columns:
            same_sample = old and old.stamp.rounds == changes.stamp.rounds
            if old and same_sample and changes.untouched(old.stamp, grading.number, model.number):
                entire = old.frame.entire or old.frame
                return {name: getattr(entire, name)[entire.rows(model.number)] for name in COLUMNS}
            return self._columns(changes, grading, model, plan)

        parts = map(part_of, run.models)
        frame = filled(connection, run, grading, self.outline(changes, grading), parts, plan)
        return _Stamped(changes.stamp, _frozen(frame))

    def _listed(self, changes: Changes) -> Listed:
        return self._items.get(
            changes.run.id, changes.stamp.of_items, lambda: load_items(changes.connection, changes.run)
        )

    def _columns(self, changes: Changes, grading: Grading, model: Model, plan: Plan | None) -> Columns:
        connection, run = changes.connection, changes.run
        kept = self._rows.latest(key := (run.id, grading.number, model.number))
        if kept and (changed := changes.since(kept.stamp, grading.number, model.number)):
            old = Rows(*(table.records() for table in kept.tables))
            rows = updated_rows(connection, run, grading.number, old, changed)
        else:
            rows = read_rows(connection, run, grading.number, model.number)
        columns = within(plan, model, columns_of(run, model, self._listed(changes), rows), rows)
        # A finished model changes rarely, and reading it again costs no more than computing its figures.
        unfinished = (plan and not plan.stop) or (columns["outcome"] == PENDING).any()
        kept = _KeptRows(changes.stamp, list(map(Squeezed.of, rows))) if unfinished or is_small(run) else None
        # Models are read in turn, so if all cannot stay, each would be dropped just before it is needed.
        self._rows.put(key, kept if kept and (model.number + 1) * kept.size < 0.9 * BUDGET_BYTES else None)
        return columns

    def _narrowed(self, changes: Changes, frame: Frame, asked: list[bool]) -> Frame:
        connection, run = changes.connection, changes.run
        if plan := plan_of(connection, run):
            return narrowed_round(frame, plan, samples.counts_before(connection, run.id, plan), asked)
        asking = self._orders.get(run.id, changes.stamp.of_items, lambda: np.array(order.asking_order(connection, run)))
        return narrowed(frame, asking, asked)


def _own_arrays(holder: Frame | Items) -> Iterator[NDArray[Any]]:
    for value in vars(holder).values():
        if isinstance(value, Grouping):
            yield value.code
        elif isinstance(value, np.ndarray):
            yield value


def _arrays(frame: Frame) -> Iterator[NDArray[Any]]:
    for one in filter(None, (frame, frame.unfinished and frame.unfinished.whole, frame.entire)):
        yield from _own_arrays(one)


def _frozen(frame: Frame) -> Frame:
    for array in (*_arrays(frame), *_own_arrays(frame.items)):
        array.flags.writeable = False
    return frame


def _size_of(frame: Frame) -> int:
    return _size_of_items(frame.items) + sum(array.nbytes for array in _arrays(frame))


def _size_of_items(items: Items) -> int:
    names = (items.ids, items.themes, items.subtheme.names, items.domain.names, items.capability.names)
    texts = sum(sys.getsizeof(some) + sum(map(sys.getsizeof, some)) for some in names)
    return texts + sum(array.nbytes for array in _own_arrays(items))
