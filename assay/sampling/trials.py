"""One trial of a replay: runs a sampling method with one seed, and measures its error against the full results."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.domain.intervals import Z
from assay.sampling.design import Flags, Floats, draw_design, random_keys
from assay.sampling.estimation import Estimates, estimate, padded_variance
from assay.sampling.goals import Decision, Goal, Stop, Strategy, worse_or_not
from assay.sampling.matrix import Matrix
from assay.sampling.replay import paid_for, play

_TIE = 1e-12


class Trial(NamedTuple):
    """NaN stands for what does not apply."""

    items: int
    """Over all models."""
    calls: int
    cost: float
    spearman: float
    squared_error: float
    coverage: float
    reach: float
    best_right: float
    worse_right: float
    goal_met: float


def adaptive(matrix: Matrix, goal: Goal, seed: int) -> Trial:
    default = goal.strategy == Strategy.DEFAULT
    design = draw_design(
        matrix.content, matrix.stratum, seed, matrix.history, proportional=default, points=matrix.points
    )
    plan = play(design, goal, matrix.scores, costs=matrix.stratum_costs(design))
    estimates = estimate(design, plan.counts, paid_for(plan, matrix.scores))
    worse = _looks_worse(estimates, goal)
    if goal.decision == Decision.WORSE:
        surely, surely_not = worse_or_not(estimates, goal, design.size)
        worse = surely | (worse & ~surely_not)
    asked = [plan.items_of(model) for model in range(len(matrix.models))]
    trial = _evaluated(matrix, goal, asked, estimates, Z * goal.widening(design.size), worse)
    met = plan.stop not in (Stop.SHARE, Stop.OPEN)
    return trial._replace(goal_met=float(met)) if goal.precision or goal.decision else trial


def uniform(matrix: Matrix, goal: Goal, seed: int, items: int, *, shared: bool) -> Trial:
    """Means, by points, of simple random samples, of so many items over all models. `shared` makes them one sample.

    That one uses the same random keys as the seed's design, without strata, so chance largely cancels between the two.
    """
    models, size = matrix.scores.shape
    length = max(round(items / models), 1)
    if shared:
        asked = [np.argsort(random_keys(matrix.content, seed))[:length]] * models
    else:
        random = np.random.default_rng([seed, 0])
        asked = [random.choice(size, length, replace=False) for _ in range(models)]
    values = np.take_along_axis(matrix.scores, np.array(asked), axis=1)
    settled = (~np.isnan(values)).sum(axis=1)
    points = np.ones(size) if matrix.points is None else matrix.points
    weights = points[np.array(asked)] * ~np.isnan(values)
    usual = weights.sum(axis=1) / np.where(settled, settled, np.nan)
    means = np.nansum(values * weights, axis=1) / (usual * settled)
    squares = np.nansum((weights * (values - means[:, None])) ** 2, axis=1)
    own = padded_variance(squares, settled, points.max() ** 2) / np.nan_to_num(usual, nan=1) ** 2
    estimates = Estimates([], means, np.diag(own / np.maximum(settled, 1) * (1 - length / size)))
    return _evaluated(matrix, goal, asked, estimates, Z, _looks_worse(estimates, goal))


def _looks_worse(estimates: Estimates, goal: Goal) -> Flags:
    """Within the margin either verdict is right, so the best guess divides it in the middle."""
    return np.asarray(estimates.means - estimates.means[goal.baseline] < -goal.margin / 2 - _TIE)


def _evaluated(
    matrix: Matrix, goal: Goal, asked: Sequence[NDArray[np.integer]], estimates: Estimates, z: float, worse: Flags
) -> Trial:
    truth, bounds = matrix.means, estimates.intervals(z)
    # A model whose sample has nothing settled is not left out, which would flatter the method.
    means = np.nan_to_num(estimates.means)
    gaps = truth - truth[goal.baseline]
    verdicts_hold = np.where(worse, gaps < -_TIE, gaps >= -goal.margin - _TIE).all()
    leaders = truth[means >= means.max() - _TIE]
    margin = goal.margin if goal.decision == Decision.BEST else 0
    return Trial(
        items=sum(map(len, asked)),
        calls=int(_total(matrix.calls, asked)),
        cost=np.nan if matrix.costs is None else _total(matrix.costs, asked),
        spearman=spearman(means, truth),
        squared_error=float(np.mean((means - truth) ** 2)),
        coverage=float(np.mean((bounds[:, 0] - _TIE <= truth) & (truth <= bounds[:, 1] + _TIE))),
        reach=float(np.nan_to_num(np.abs(bounds - means[:, None]), nan=1).max()),
        best_right=float(np.mean(leaders >= truth.max() - margin - _TIE)) if len(truth) > 1 else np.nan,
        worse_right=float(verdicts_hold) if goal.decision == Decision.WORSE else np.nan,
        goal_met=np.nan,
    )


def _total(table: NDArray[np.int64] | Floats, asked: Sequence[NDArray[np.integer]]) -> float:
    return float(sum(row[items].sum() for row, items in zip(table, asked, strict=True)))


def spearman(estimated: Floats, truth: Floats) -> float:
    """NaN if the truth has no order, and 0 if only the estimates have none."""
    ours, theirs = (
        np.sign(np.subtract.outer(rounded, rounded)).sum(axis=1) for rounded in (estimated.round(12), truth.round(12))
    )
    if not theirs.any():
        return np.nan
    return float(ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs))) if ours.any() else 0.0
