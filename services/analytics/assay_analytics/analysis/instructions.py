"""Which instructions each answer follows. Only runs that have such items read their verdicts for it."""

from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from assay.domain.vocabulary import DecidedBy
from assay.kinds.instructions import Instructions, instructions_of
from assay.store import items, scores
from assay.store.figures import DECIDER_CODES
from assay.v1.domain_pb2 import Verdict
from assay_analytics.analysis.frame import Frame, Items
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT, IS_SETTLED

UNKNOWN = -1
_AT_ONCE = 1000


def instructions_by_item(connection: Connection, run_id: int, listed: Items) -> dict[int, tuple[str, ...]]:
    is_such = listed.types_where(lambda kind: isinstance(kind, Instructions))[listed.type]
    return {
        number: tuple(one.id for one in instructions_of(item))
        for numbers in _pieces(np.flatnonzero(is_such).tolist())
        for number, item in items.load(connection, run_id, numbers).items()
    }


def with_instructions(connection: Connection, run_id: int, grading: int, frame: Frame) -> Frame:
    if not (names := frame.items.instructions):
        return frame
    is_such = np.isin(np.arange(len(frame.items.ids)), list(names))
    followed = np.full((len(frame.slot), 2), UNKNOWN, np.int64)
    # A label says nothing of single instructions.
    known = is_such[frame.item] & IS_SETTLED[frame.outcome] & (frame.decided_by != DECIDER_CODES[DecidedBy.LABEL])
    right = np.flatnonzero(known & (frame.outcome == CORRECT))
    followed[known] = 0
    followed[right] = np.array([(1 << len(names[item])) - 1 for item in frame.item[right].tolist()], np.int64)[:, None]
    for rows in _pieces(np.flatnonzero(known & (frame.outcome != CORRECT)).tolist()):
        row_of = dict(zip(frame.slot[rows].tolist(), rows, strict=True))
        for slot, verdict in scores.verdicts_among(connection, run_id, grading, list(row_of)):
            followed[row_of[slot]] = _bits(verdict)
    # Where a person only agrees that the reply is wrong, the program's checks stand.
    agreed = np.flatnonzero(known & frame.overridden & (frame.outcome == INCORRECT))
    row_of = dict(zip(frame.slot[agreed].tolist(), agreed.tolist(), strict=True))
    for slots in _pieces(list(row_of)):
        for slot, verdict in scores.history_among(connection, run_id, grading, slots):
            if not all(check.passed for check in verdict.checks) and verdict.decided_by == DecidedBy.RULE:
                followed[row_of[slot]] = _bits(verdict)
    return replace(frame, followed=followed)


def _bits(verdict: Verdict) -> tuple[int, int]:
    """An empty or refused reply has no checks, and so follows nothing."""
    checks = list(enumerate(verdict.checks))
    return sum(one.passed << n for n, one in checks), sum((one.passed or one.passed_loosely) << n for n, one in checks)


def _pieces(numbers: list[int]) -> list[list[int]]:
    return [numbers[start : start + _AT_ONCE] for start in range(0, len(numbers), _AT_ONCE)]
