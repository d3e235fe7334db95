"""Compares two raters criterion by criterion. Checks are in no frame, so only rubric items' verdicts are read."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from assay.v1.audit_pb2 import Agreement
from assay.v1.domain_pb2 import Verdict
from assay_analytics.analysis.metrics.agreement import agreement
from assay_analytics.analysis.metrics.counts import Indexes

BOTH_FAIL, FALSE_FAIL, FALSE_PASS, BOTH_PASS, ONE_SIDED = range(5)
"""The columns of a tally. Of the first four, bit 1 is the audited side's result and bit 0 the other's."""

Side = Callable[[Sequence[int]], Mapping[int, Verdict]]
"""A rater's verdicts on some slots."""

_AT_ONCE = 2000


def tally_criteria(slots: Indexes, rows: Indexes, own: Side, against: Side) -> NDArray[np.uint8]:
    """A row for each of `slots`, of which only `rows` are read. A rubric has at most 100 criteria."""
    counts = np.zeros((len(slots), ONE_SIDED + 1), np.uint8)
    for start in range(0, len(rows), _AT_ONCE):
        some = rows[start : start + _AT_ONCE]
        wanted = slots[some].tolist()
        sides = own(wanted), against(wanted)
        for row, slot in zip(some.tolist(), wanted, strict=True):
            one, other = (side[slot].checks if slot in side else () for side in sides)
            if len(one) != len(other):
                counts[row, ONE_SIDED] = max(len(one), len(other))
                continue
            for mine, theirs in zip(one, other, strict=True):
                counts[row, 2 * mine.passed + theirs.passed] += 1
    return counts


def criteria_agreement(counts: NDArray[np.uint8], item: Indexes) -> Agreement | None:
    """The intervals take each item as one cluster, with all the criteria of all its answers."""
    if not counts.any():
        return None
    rows, cells = np.nonzero(counts[:, :ONE_SIDED])
    rows, cells = (np.repeat(column, counts[rows, cells]) for column in (rows, cells))
    result, totals = agreement(cells >> 1, cells & 1, item[rows]), counts.sum(axis=0).tolist()
    result.compared, result.unsettled = len(rows), totals[ONE_SIDED]
    result.false_passes, result.false_fails = totals[FALSE_PASS], totals[FALSE_FAIL]
    return result
