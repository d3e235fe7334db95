"""Outcome counts, from which most metrics follow.

A `Counts` array has one entry for each outcome code on its last axis. The other axes are cells.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assay.domain.vocabulary import MIN_COVERAGE_PERCENT, SETTLED, Outcome
from assay.messages import msg
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, OUTCOMES, TRUNCATED, Frame

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.signedinteger[Any]]

CODES = CUT_BY_PROVIDER + 1
CORRECT = OUTCOMES.index(Outcome.CORRECT)
INCORRECT = OUTCOMES.index(Outcome.INCORRECT)
IS_SETTLED = np.array([*(outcome in SETTLED for outcome in OUTCOMES), False, False])

LOW_COVERAGE = msg("under 95% is settled")


def tally(row: Indexes, column: Indexes, shape: tuple[int, int], weight: Floats | None = None) -> NDArray[Any]:
    """Count how often each pair of indexes occurs, or add up its weights."""
    flat = row.astype(np.int64) * shape[1] + column
    return np.bincount(flat, weight, shape[0] * shape[1]).reshape(shape)


def counts_by_model(frame: Frame) -> tuple[Counts, Floats | None]:
    """Each model's outcome counts, and for a sampled run its weighted counts too."""
    tallied = frame.model, frame.outcome, (len(frame.models), CODES)
    return tally(*tallied), None if frame.weight is None else tally(*tallied, frame.weight)


def first_answers(model: Indexes, item: Indexes) -> Flags:
    """In answers sorted by model and item, flag each model's first answer to each item. The rest are repeats."""
    first = np.ones(len(model), np.bool_)
    first[1:] = (model[1:] != model[:-1]) | (item[1:] != item[:-1])
    return first


def as_named(outcome: Indexes) -> Indexes:
    """With one code for every truncated answer, as users see them."""
    return np.where(outcome == CUT_BY_PROVIDER, TRUNCATED, outcome)


def total(counts: Counts) -> Counts:
    return np.asarray(counts.sum(axis=-1))


def settled(counts: Counts) -> Counts:
    return total(counts[..., IS_SETTLED])


def low_coverage(counts: Counts) -> Flags:
    """Flag the cells in which too much is unsettled for one figure to stand for them."""
    return low_coverage_of(settled(counts), total(counts))


def low_coverage_of(part: Counts | int, whole: Counts | int) -> Flags:
    # In integers, so that exactly 95% never falls short by a rounding error.
    return np.asarray(100 * part < MIN_COVERAGE_PERCENT * whole)


def low_share(coverage: Floats) -> Flags:
    """For a coverage that is a weighted mean, and so has no counts."""
    return np.asarray(np.round(100 * np.nan_to_num(coverage), 9) < MIN_COVERAGE_PERCENT)


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """Divide, giving NaN where the whole is zero."""
    return np.asarray(np.divide(part, np.where(np.equal(whole, 0), np.nan, whole)))
