"""Replays a matrix over many seeds, by each strategy and by uniform sampling at the same number of calls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assay.errors import InputError
from assay.sampling import trials
from assay.sampling.goals import Goal, Strategy
from assay.sampling.matrix import Matrix
from assay.sampling.trials import Trial

_BASELINES = {"uniform_each": False, "uniform_shared": True}


@dataclass(frozen=True)
class Figure:
    """A mean over the seeds."""

    value: float
    standard_error: float | None


@dataclass(frozen=True)
class ReplayRow:
    """One method at one share. Scores and shares run from 0 to 1, and None stands for what does not apply."""

    method: str
    """default, rele, uniform_each or uniform_shared."""
    share: float
    """The most that it might spend."""
    calls: float
    cost: float | None
    spearman: Figure | None
    score_error: Figure
    """The root of the mean squared gap to the full results."""
    coverage: Figure
    """How often a 95% interval holds the full result."""
    reach: float
    """The furthest that any interval reached from its estimate, in any seed."""
    best_right: Figure | None
    worse_right: Figure | None
    """How often every model's verdict against the baseline is right."""
    goal_met: Figure | None
    """How often the precision or the decision came before the share ran out."""


@dataclass(frozen=True)
class Replay:
    models: list[str]
    items: int
    seeds: int
    first_seed: int
    full_calls: int
    full_cost: float | None
    rows: list[ReplayRow]
    notes: list[str]


def compare(matrix: Matrix, goals: Sequence[Goal], seeds: range) -> Replay:
    rows, notes = [], []
    for goal in goals:
        played, skipped = trials_of(matrix, goal, seeds)
        rows += [summarised(method, goal.share, own) for method, own in played.items()]
        notes += skipped
    if not rows:
        raise InputError(notes[-1])
    cost = None if matrix.costs is None else float(matrix.costs.sum())
    size, calls = len(matrix.content), int(matrix.calls.sum())
    return Replay(list(matrix.models), size, len(seeds), seeds.start, calls, cost, rows, notes)


def trials_of(
    matrix: Matrix, goal: Goal, seeds: range, strategies: Sequence[Strategy] = tuple(Strategy)
) -> tuple[dict[str, list[Trial]], list[str]]:
    """Each method's trials, and why any is left out. The baselines get the calls that the first strategy made."""
    played: dict[str, list[Trial]] = {}
    skipped = []
    for strategy in strategies:
        if goal.decision and strategy == Strategy.RELE:
            continue
        try:
            played[strategy.value] = [trials.adaptive(matrix, replace(goal, strategy=strategy), s) for s in seeds]
        except InputError as error:
            if not played:
                return {}, [str(error)]
            skipped.append(f"No row for {strategy}: {error}")
    spent = [trial.items for trial in next(iter(played.values()))]
    for name, shared in _BASELINES.items():
        played[name] = [trials.uniform(matrix, goal, s, n, shared=shared) for s, n in zip(seeds, spent, strict=True)]
    return played, skipped


def summarised(method: str, share: float, played: Sequence[Trial]) -> ReplayRow:
    columns = dict(zip(Trial._fields, np.array(played, np.float64).T, strict=True))
    figures = {name: mean_of(column.tolist()) for name, column in columns.items()}
    known = {name: figure for name, figure in figures.items() if not math.isnan(figure.value)}
    squares = figures["squared_error"]
    error = math.sqrt(squares.value)
    return ReplayRow(
        method=method,
        share=share,
        calls=figures["calls"].value,
        cost=known["cost"].value if "cost" in known else None,
        spearman=known.get("spearman"),
        score_error=Figure(error, squares.standard_error and squares.standard_error / (2 * error)),
        coverage=figures["coverage"],
        reach=float(columns["reach"].max()),
        best_right=known.get("best_right"),
        worse_right=known.get("worse_right"),
        goal_met=known.get("goal_met"),
    )


def mean_of(values: Sequence[float]) -> Figure:
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else None
    return Figure(float(np.mean(values)), error)
