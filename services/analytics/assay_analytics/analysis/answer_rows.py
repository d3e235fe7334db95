"""The stored figures of one model's replies and scores: read whole, or brought up to date."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.ids import REPEAT_BITS, slot_of
from assay.store import figures, replies, scores
from assay.store.runs import Run
from assay_analytics.analysis.changes import Changed, Slots

ANSWERS_AT_ONCE = 1 << 16
"""Keeps each joined value far below what a database allows, and each step that holds the GIL short."""

_STORED_REPLY, SCORE = (
    np.dtype([(name, f"<{code}") for name, code in fields.items()])
    for fields in (figures.REPLY_FIELDS, figures.SCORE_FIELDS)
)
REPLY = np.dtype([*_STORED_REPLY.descr, ("version", "<i4")])


class Rows(NamedTuple):
    """In any order. Outdated scores are among them."""

    replies: NDArray[Any]
    scores: NDArray[Any]


def read_rows(connection: Connection, run: Run, grading: int, model: int) -> Rows:
    step = max(ANSWERS_AT_ONCE // run.repeats, 1) << REPEAT_BITS
    starts = range(slot_of(model), slot_of(model) + (run.item_count << REPEAT_BITS), step)
    spans = [range(start, min(start + step, starts.stop)) for start in starts]
    return Rows(
        _joined(REPLY, [_replies(connection, run.id, span) for span in spans]),
        _joined(SCORE, [_scores(connection, run.id, grading, span) for span in spans]),
    )


def updated_rows(connection: Connection, run: Run, grading: int, rows: Rows, changed: Changed) -> Rows:
    new_replies = [_replies(connection, run.id, some) for some in _pieces(changed.replies)]
    new_scores = [_scores(connection, run.id, grading, some) for some in _pieces(changed.scores)]
    return Rows(
        _joined(REPLY, [_without(rows.replies, changed.replies), *new_replies]),
        _joined(SCORE, [_without(rows.scores, changed.scores), *new_scores]),
    )


class Squeezed(NamedTuple):
    """An array of records without the bytes that are the same in all, which are half of them or more."""

    first: NDArray[Any]
    varies: NDArray[np.bool_]
    rest: NDArray[np.uint8]

    @classmethod
    def of(cls, records: NDArray[Any]) -> Self:
        table = _bytes_of(records)
        varies = (table != table[:1]).any(axis=0)
        return cls(records[:1].copy(), varies, table[:, varies])

    def records(self) -> NDArray[Any]:
        records = np.repeat(self.first, len(self.rest))
        _bytes_of(records)[:, self.varies] = self.rest
        return records


def _replies(connection: Connection, run_id: int, slots: range | list[int]) -> NDArray[Any]:
    packed, replaced = replies.packed(connection, run_id, slots)
    stored = np.frombuffer(packed, _STORED_REPLY)
    rows = np.empty(len(stored), REPLY)
    _bytes_of(rows)[:, : stored.itemsize], rows["version"] = _bytes_of(stored), 1
    if replaced:
        slot, version = np.array(replaced.split(), np.int64).reshape(-1, 2).T
        order = np.argsort(rows["slot"])
        rows["version"][order[np.searchsorted(rows["slot"], slot, sorter=order)]] = version
    return rows


def _scores(connection: Connection, run_id: int, grading: int, slots: range | list[int]) -> NDArray[Any]:
    return np.frombuffer(scores.packed(connection, run_id, grading, slots), SCORE)


def _pieces(slots: Slots) -> list[list[int]]:
    return [slots[start : start + ANSWERS_AT_ONCE].tolist() for start in range(0, len(slots), ANSWERS_AT_ONCE)]


def _without(records: NDArray[Any], slots: Slots) -> NDArray[Any]:
    return _bytes_of(records)[~np.isin(records["slot"], slots)] if len(slots) else records


def _joined(kind: np.dtype[Any], parts: list[NDArray[Any]]) -> NDArray[Any]:
    # As bytes, since NumPy copies records field by field.
    return np.frombuffer(b"".join(part.tobytes() for part in parts), kind)


def _bytes_of(records: NDArray[Any]) -> NDArray[np.uint8]:
    return records.view(np.uint8).reshape(len(records), records.itemsize)
