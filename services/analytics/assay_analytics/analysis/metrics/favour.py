"""Judge bias: whether a judge passes one group of replies, such as long ones, more readily than the rest."""

import math

import numpy as np

from assay.domain.intervals import Z
from assay.messages import msg
from assay.v1.audit_pb2 import Favour
from assay_analytics.analysis.metrics.counts import Flags, Indexes
from assay_analytics.analysis.metrics.intervals import clustered_squares

MIN_REPLIES = 20
_UNSEEN_ERRORS = 2


def favour(passed: Flags, right: Flags, group: Flags, kind: Indexes, item: Indexes) -> Favour:
    """The Mantel-Haenszel difference in pass rate between `group` and the rest.

    Only replies of one `kind` that are equally `right` are set side by side. Otherwise a strong model would
    seem ill-treated, since it gives the judge more right replies to fail and fewer wrong ones to pass.
    """
    cell = 4 * kind.astype(np.int64) + 2 * right + group
    cells = 4 * (int(kind.max(initial=0)) + 1)
    size = np.bincount(cell, minlength=cells).reshape(-1, 2)
    if size[size.all(axis=1)].sum(axis=0).min() < MIN_REPLIES:
        return Favour(reason=msg("it takes 20 comparable replies in the group and 20 outside it"))
    weight = size.prod(axis=1) / np.maximum(size.sum(axis=1), 1)
    # What one more pass in a cell adds to the difference.
    step = (np.outer(weight / weight.sum(), [-1, 1]) / np.maximum(size, 1)).ravel()
    passes = np.bincount(cell, passed, cells)
    difference = float(step @ passes)
    influence = step[cell] * (passed - passes[cell] / size.ravel()[cell])
    # A cell in which no error was seen is not known to have none.
    reach = Z * math.sqrt(clustered_squares(influence, item) + _UNSEEN_ERRORS * np.square(step).sum())
    low, high = max(-1.0, difference - reach), min(1.0, difference + reach)
    finding = "favours" if low > 0 else "disfavours" if high < 0 else "none_found"
    return Favour(difference=difference, interval=(low, high), finding=finding)


def is_long(length: Indexes, kind: Indexes) -> Flags:
    """Flag the replies that are longer than the median of their kind."""
    long = np.zeros(len(length), np.bool_)
    for one in np.unique(kind):
        own = kind == one
        long[own] = length[own] > np.median(length[own])
    return long
