"""CREA-Eval's decoupling of objective accuracy and short-answer F-score across themes."""

import math
from dataclasses import dataclass

import numpy as np

from assay.messages import msg
from assay_analytics.analysis.metrics.counts import Floats, share
from assay_analytics.analysis.metrics.intervals import Interval
from assay_analytics.analysis.metrics.means import Sums, effective_sizes, means

MIN_THEMES = 3
_SEED = 0
_DRAWS = (200, 1000)
_DRAWN_THEMES = 5000
"""Draws times themes, within the limits of `_DRAWS`, so that many themes stay quick."""

FEW_THEMES = msg("it needs 3 or more themes with both objective and short-answer items")
THIN_THEME = msg("under 95% is settled in a theme, and each Diff depends on every theme")
ZERO_VECTOR = msg("the objective or the short-answer score is zero in every theme")
LONE_THEME = msg("a theme has no Diff if the objective or the short-answer score is zero in all the others")


@dataclass(frozen=True)
class Decoupling:
    diff: Floats
    """For each theme. More negative is more decoupled."""
    lead: Floats
    """For each theme. Negative where short answers lag, positive where objective answers do."""
    mean_diff: float = math.nan
    distance: float = math.nan
    reason: str | None = None


def decoupling(objective: Floats, subjective: Floats) -> Decoupling:
    """Compare two scores over the themes that have both. NaN is a score withheld for low coverage."""
    if reason := _obstacle(objective, subjective):
        unknown = np.full(objective.shape, np.nan)
        return Decoupling(diff=unknown, lead=unknown, reason=reason)

    a, f = _unit(objective), _unit(subjective)
    cosine = min(float(a @ f), 1.0)
    diff = _without_noise(_diff(a, f))
    return Decoupling(
        diff=diff,
        lead=_without_noise(f - a),
        mean_diff=float(diff.mean()),
        distance=round(1 - cosine, 12),
        reason=LONE_THEME if np.isnan(diff).any() else None,
    )


def decoupling_intervals(objective: Sums, subjective: Sums) -> tuple[Floats, Interval]:
    """Bootstrap bounds of each theme's Diff and of the distance, for themes that `decoupling` finds no obstacle in."""
    themes = len(objective)
    draws = int(np.clip(_DRAWN_THEMES // themes, *_DRAWS))
    random = np.random.default_rng(_SEED)
    a, f = (_unit(_resampled(sums, draws, random)) for sums in (objective, subjective))
    seen_a, seen_f = _unit(means(objective)), _unit(means(subjective))
    # A draw with a zero vector has no Diff, and sorts last.
    diff = np.sort(_diff(a, f), axis=0)
    tail, known = int(0.025 * draws), np.count_nonzero(~np.isnan(diff), axis=0)
    bounds = np.stack([diff[tail], diff[np.maximum(known - 1 - tail, 0), np.arange(themes)]], axis=-1)
    seen = _diff(seen_a, seen_f)
    # With many small themes, noise pulls Diff one way, once in the scores and again in the draws.
    pull = diff[known // 2, np.arange(themes)] - seen
    bounds -= 2 * np.stack([np.maximum(pull, 0), np.minimum(pull, 0)], axis=-1)
    # Noise adds to 1 - cos, which is half the squared length of F - A, so percentiles would never reach down to 0.
    length, noise = float(np.linalg.norm(seen_f - seen_a)), np.linalg.norm(f - a - (seen_f - seen_a), axis=-1)
    shortest = max(0.0, length - _percentile(noise, 0.975))
    longest = max(length, _percentile(np.linalg.norm(f - a, axis=-1), 0.975))
    return _without_noise(bounds), (shortest**2 / 2, longest**2 / 2)


def _resampled(sums: Sums, draws: int, random: np.random.Generator) -> Floats:
    """Each theme's score over items drawn with replacement, from counts alone."""
    # One item fewer, since the variance seen in n items is short by one part in n.
    size = np.maximum(np.round(effective_sizes(sums)) - 1, 1)[:, np.newaxis]
    # Half an answer each way, or a theme with all answers right would never vary.
    score = (means(sums)[:, np.newaxis] * size + 0.5) / (size + 1)
    return np.asarray(random.binomial(size.astype(np.int64), score, (len(sums), draws)) / size).T


def _percentile(values: Floats, level: float) -> float:
    known = np.sort(values[~np.isnan(values)])
    return float(known[int(level * len(known))])


def _unit(scores: Floats) -> Floats:
    return share(scores, np.linalg.norm(scores, axis=-1, keepdims=True))


def _diff(a: Floats, f: Floats) -> Floats:
    """From unit vectors, with the themes on the last axis."""
    products = a * f
    without = share(_sum_of_others(products), np.sqrt(_sum_of_others(a * a) * _sum_of_others(f * f)))
    return np.asarray(10 * (products.sum(axis=-1, keepdims=True) - without))


def _obstacle(objective: Floats, subjective: Floats) -> str | None:
    if objective.size < MIN_THEMES:
        return FEW_THEMES
    if np.isnan(objective).any() or np.isnan(subjective).any():
        return THIN_THEME
    if not objective.any() or not subjective.any():
        return ZERO_VECTOR
    return None


def _sum_of_others(values: Floats) -> Floats:
    return np.asarray(values.sum(axis=-1, keepdims=True) - values)


def _without_noise(values: Floats) -> Floats:
    # Scores in step must give 0, whose sign names no laggard. Adding 0.0 turns -0.0 into 0.0.
    return np.round(values, 12) + 0.0
