"""Replays published results through the scheduler, and prints the figures of docs/sampling.md.

OPENBLAS_NUM_THREADS=1 python benchmarks/adaptive.py mmlu_pro_correct.csv stated_confidence.csv

The first table has the columns question_id, category and one for each model, with 1 or 0. The second has model, set,
item_id and correct; only the items that all of its models answered are used.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assay.client.matrices import read_matrix
from assay.sampling import trials
from assay.sampling.design import draw_design, history_features
from assay.sampling.estimation import estimate
from assay.sampling.goals import Decision, Goal, Strategy
from assay.sampling.matrix import Matrix
from assay.sampling.replay import paid_for, play
from assay.sampling.replay_summary import Figure, mean_of, summarised, trials_of
from assay.sampling.trials import Trial

FIRST_SEED = 10_000
"""Past every seed that the estimator's constants were chosen on."""
SHARES = (0.02, 0.05, 0.1, 0.3)


def long_matrix(path: Path) -> Matrix:
    items: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            items[row["set"], row["item_id"]][row["model"]] = float(row["correct"])
    models = sorted({model for scores in items.values() for model in scores})
    whole = [item for item, scores in items.items() if len(scores) == len(models)]
    scores = np.array([[items[item][model] for item in whole] for model in models])
    return Matrix.of(models, ["/".join(item) for item in whole], [name for name, _ in whole], scores)


def shown(figure: Figure | None, decimals: int, scale: int = 1) -> str:
    if figure is None:
        return ""
    return f"{scale * figure.value:.{decimals}f} ± {scale * (figure.standard_error or 0):.{decimals}f}"


def line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells: str) -> None:
    line(*cells)
    line(*["---"] * len(cells))


def first(seeds: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + seeds)


def beside_uniform(matrix: Matrix, goal: Goal, seeds: range) -> tuple[list[Trial], list[Trial]]:
    ours = [trials.adaptive(matrix, goal, seed) for seed in seeds]
    return ours, [trials.uniform(matrix, goal, s, own.items, shared=True) for s, own in zip(seeds, ours, strict=True)]


def error_ratio(ours: Sequence[Trial], theirs: Sequence[Trial]) -> Figure:
    """Of the score errors, with the delta method's standard error for pairs."""
    top, bottom = (np.array([trial.squared_error for trial in own]) for own in (ours, theirs))
    ratio = float(np.sqrt(top.mean() / bottom.mean()))
    return Figure(ratio, mean_of(ratio / 2 * (top / top.mean() - bottom / bottom.mean())).standard_error)


def ranking(matrix: Matrix, seeds: int, strategy: Strategy = Strategy.DEFAULT) -> None:
    heading("Calls", "Spearman", "Lead", "Score error", "Of uniform's", "Best right", "Lead", "Coverage")
    for share in SHARES:
        ours, theirs = beside_uniform(matrix, Goal(share, strategy), first(seeds))
        row, pairs = summarised("", share, ours), list(zip(ours, theirs, strict=True))
        line(
            f"{share:.0%}",
            shown(row.spearman, 4),
            shown(mean_of([own.spearman - other.spearman for own, other in pairs]), 5),
            shown(row.score_error, 2, 100),
            shown(error_ratio(ours, theirs), 3),
            shown(row.best_right, 1, 100),
            shown(mean_of([own.best_right - other.best_right for own, other in pairs]), 1, 100),
            shown(row.coverage, 1, 100),
        )


def rele(matrix: Matrix, seeds: int) -> None:
    ranking(matrix, seeds, Strategy.RELE)


def ranking_with_history(matrix: Matrix, seeds: int) -> None:
    """Every second model is history, and the others are ranked."""
    history = history_features(matrix.scores[1::2].astype(np.float32))
    rest = replace(matrix, models=matrix.models[::2], scores=matrix.scores[::2], calls=matrix.calls[::2])
    ranking(replace(rest, history=history), seeds)


def new_model(matrix: Matrix, seeds: int) -> None:
    """Each model in turn is the new one, on seeds of its own, so that the trials are independent."""
    heading("Calls", "Score error", "Of uniform's", "Coverage")
    news = [matrix.as_new(model) for model in matrix.models]
    for share in SHARES:
        ours: list[Trial] = []
        theirs: list[Trial] = []
        for number, new in enumerate(news):
            own, other = beside_uniform(new, Goal(share), first(seeds)[number :: len(news)])
            ours += own
            theirs += other
        row = summarised("", share, ours)
        line(
            f"{share:.0%}",
            shown(row.score_error, 2, 100),
            shown(error_ratio(ours, theirs), 3),
            shown(row.coverage, 1, 100),
        )


def stopping(matrix: Matrix, seeds: int) -> None:
    heading("Goal", "Method", "Calls", "Score error", "Coverage", "Reach", "Best right")
    for name, goal in (("best", Goal(decision=Decision.BEST)), ("±2 points", Goal(precision=0.02))):
        for method, own in trials_of(matrix, goal, first(seeds))[0].items():
            row = summarised(method, 1, own)
            line(
                name,
                method,
                f"{row.calls / matrix.scores.size:.2%}",
                shown(row.score_error, 2, 100),
                shown(row.coverage, 1, 100),
                f"{100 * row.reach:.2f}",
                shown(row.best_right, 1, 100),
            )


def lean(matrix: Matrix, seeds: int, *, as_new: bool = False) -> None:
    """The mean error that is furthest from 0 among the models, at the smallest share, as it falls with size."""
    runs = [matrix.as_new(model) for model in matrix.models] if as_new else [matrix]
    errors = []
    for seed in first(seeds):
        design, means = draw_design(matrix.content, matrix.stratum, seed), []
        # A ranking's sample does not depend on the answers or the history, so one plan serves every run.
        plan = play(design, Goal(SHARES[0]), runs[0].scores)
        for run in runs:
            own = design if run.history is None else replace(design, history=run.history[design.item])
            means += estimate(own, plan.counts, paid_for(plan, run.scores)).means.tolist()
        errors.append(means - matrix.means)
    leans = [mean_of(own) for own in np.transpose(errors)]
    print("Largest lean in points:", shown(max(leans, key=lambda figure: abs(figure.value)), 2, 100), flush=True)


def new_model_lean(matrix: Matrix, seeds: int) -> None:
    lean(matrix, seeds, as_new=True)


PARTS: dict[str, tuple[Callable[[Matrix, int], None], int]] = {
    "ranking": (ranking, 2000),
    "lean": (lean, 10_000),
    "new-model": (new_model, 2000),
    "new-model-lean": (new_model_lean, 5000),
    "history": (ranking_with_history, 500),
    "rele": (rele, 200),
    "stopping": (stopping, 100),
}
"""Each with its number of seeds."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("matrix", type=Path)
    parser.add_argument("held_out", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS, help="Default: all.")
    parser.add_argument("--seeds", type=int, help="In place of each part's own number.")
    arguments = parser.parse_args()
    matrices = read_matrix(arguments.matrix), long_matrix(arguments.held_out)
    for part in arguments.part or PARTS:
        measure, seeds = PARTS[part]
        for matrix in matrices:
            print(f"\n{part}: {len(matrix.models)} models, {len(matrix.content):,} items\n")
            measure(matrix, arguments.seeds or seeds)


if __name__ == "__main__":
    main()
