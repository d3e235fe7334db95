"""Agreement and Cohen's κ between two raters of the same answers."""

import numpy as np

from assay.domain.intervals import wilson
from assay.messages import msg
from assay.v1.audit_pb2 import Agreement
from assay_analytics.analysis.metrics.counts import Floats, Indexes, tally
from assay_analytics.analysis.metrics.intervals import Interval, effective_size

_DRAWS = 4000
_PRIOR_ANSWERS = 2.0


def agreement(one: Indexes, other: Indexes, item: Indexes) -> Agreement:
    """Each array has an entry for each answer: its class on either side, and its item."""
    if not len(item):
        return Agreement(reason=msg("no answer is settled on both sides"))
    same = one == other
    share = float(same.mean())
    result = Agreement(agreement=share, agreement_interval=wilson(share, effective_size(same - share, item)))
    classes, codes = np.unique(np.concatenate([one, other]), return_inverse=True)
    if len(classes) == 1:
        result.reason = msg("κ needs more than one outcome")
        return result
    one, other = codes[: len(item)], codes[len(item) :]
    table = tally(one, other, (len(classes), len(classes))) / len(item)
    kappa = float(_kappa(table))
    influence = same - (1 - kappa) * (table.sum(axis=0)[one] + table.sum(axis=1)[other])
    low, high = _kappa_interval(table, effective_size(influence - influence.mean(), item))
    result.kappa, result.kappa_interval[:] = kappa, (min(low, kappa), max(high, kappa))
    return result


def _kappa(tables: Floats) -> Floats:
    """The last two axes hold a confusion matrix of shares."""
    chance = (tables.sum(axis=-1) * tables.sum(axis=-2)).sum(axis=-1)
    return np.asarray((np.trace(tables, axis1=-2, axis2=-1) - chance) / (1 - chance))


def _kappa_interval(table: Floats, size: float) -> Interval:
    # A bootstrap or a standard error would give perfect agreement on ten answers no width at all.
    weights = table.ravel() * size + _PRIOR_ANSWERS / table.size
    tables = np.random.default_rng(0).dirichlet(weights, _DRAWS).reshape(_DRAWS, *table.shape)
    low, high = np.quantile(_kappa(tables), [0.025, 0.975])
    return float(low), float(high)
