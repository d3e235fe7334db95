"""Allocates a number of calls among models or strata, within lower and upper bounds."""

import numpy as np

from assay.sampling.design import Counts, Floats


def spread(shares: Floats, floors: Counts, ceilings: Counts, total: int) -> Floats:
    """Amounts in proportion to the positive `shares`, each within its bounds, that add up to `total` if they can."""
    scales = np.concatenate([floors / shares, ceilings / shares])
    order = np.argsort(scales, kind="stable")
    slopes = np.maximum(np.cumsum(np.concatenate([shares, -shares])[order]), 0)
    totals = floors.sum() + np.concatenate([[0], np.cumsum(slopes[:-1] * np.diff(scales[order]))])
    return np.asarray(np.clip(np.interp(total, totals, scales[order]) * shares, floors, ceilings))


def levelled(present: Counts, ceilings: Counts, calls: int) -> Counts:
    """Water-filling: raise the lowest counts to one level, using at most `calls`. A remainder may be left."""
    level = spread(np.ones(len(present)), present, ceilings, int(present.sum()) + calls)
    return np.floor(level + 1e-6).astype(np.int64)


def towards(present: Counts, targets: Floats | Counts, calls: int) -> Counts:
    """Move every count the same share of the way up to its target, for at most so many calls."""
    wanted = np.maximum(targets - present, 0).ravel()
    calls = max(min(calls, round(float(wanted.sum()))), 0)
    exact = wanted * (calls / max(wanted.sum(), 1e-9))
    added = np.floor(exact + 1e-9).astype(np.int64)
    # What rounding down has left goes to the largest remainders.
    room = np.flatnonzero(added < np.ceil(wanted - 1e-9))
    added[room[np.argsort((added - exact)[room], kind="stable")[: max(calls - added.sum(), 0)]]] += 1
    return present + added.reshape(present.shape)
