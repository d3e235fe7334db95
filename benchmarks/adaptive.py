"""Replays published results through the adaptive scheduler, and prints the tables of docs/reference/sampling.md.

OPENBLAS_NUM_THREADS=1 python benchmarks/adaptive.py mmlu_pro_correct.csv stated_confidence.csv

The first table has the columns question_id, category and one for each model, with 1 or 0. The second has model, set,
item_id and correct; only the items that all of its models answered are used.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from assay.client.matrices import read_matrix
from assay.sampling.comparison import Figure, mean_of, summarised, trials_of
from assay.sampling.design import draw_design
from assay.sampling.estimation import estimate
from assay.sampling.goals import Decision, Goal, Strategy
from assay.sampling.matrix import Matrix
from assay.sampling.replay import paid_for, play
from assay.sampling.trials import Trial

FIRST_SEED = 10_000
"""Past every seed that the scheduler's constants were chosen on."""
SHARES = (0.05, 0.02, 0.1, 0.3)
PARTS = ("ranking", "held-out", "stopping", "new-model", "bias")
HEADINGS = ("Goal", "Method", "Calls", "Spearman", "Default's lead", "Score error", "Coverage", "Reach", "Best right")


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


def heading(title: str, matrix: Matrix) -> None:
    print(f"\n{title}: {len(matrix.models)} models, {len(matrix.content):,} items\n")
    line(*HEADINGS)
    line(*["---"] * len(HEADINGS))


def rows(name: str, played: dict[str, list[Trial]], full: int) -> None:
    for method, own in played.items():
        row = summarised(method, 1, own)
        leads = [ours.spearman - theirs.spearman for ours, theirs in zip(played["default"], own, strict=True)]
        line(
            name,
            method,
            f"{row.calls / full:.2%}",
            shown(row.spearman, 5),
            shown(mean_of(leads) if row.spearman and method != "default" else None, 5),
            shown(row.score_error, 2, 100),
            shown(row.coverage, 1, 100),
            f"{100 * row.reach:.2f}",
            shown(row.best_right, 1, 100),
        )


def replay(matrix: Matrix, name: str, goal: Goal, seeds: int) -> None:
    rows(name, trials_of(matrix, goal, range(FIRST_SEED, FIRST_SEED + seeds))[0], matrix.scores.size)


def new_model(matrix: Matrix, seeds: int) -> None:
    """Each model in turn is the new one, on seeds of its own, so that the trials are independent."""
    played: dict[str, list[Trial]] = defaultdict(list)
    for number, model in enumerate(matrix.models):
        own = range(FIRST_SEED + number * seeds, FIRST_SEED + (number + 1) * seeds)
        for method, trials in trials_of(matrix.as_new(model), Goal(0.05), own, [Strategy.DEFAULT])[0].items():
            played[method] += trials
    # One model has no other to share a sample with.
    del played["uniform_shared"]
    rows("5%", played, len(matrix.content))


def bias(matrix: Matrix, seeds: int) -> None:
    errors = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        plan = play(draw_design(matrix.content, matrix.stratum, seed), Goal(0.05), matrix.scores)
        errors.append(estimate(plan.design, plan.counts, paid_for(plan, matrix.scores)).means - matrix.means)
    print("\nbias: each model's mean error at 5%, in points\n")
    for model in np.argsort(matrix.means):
        line(matrix.models[model], f"{matrix.means[model]:.1%}", shown(mean_of([own[model] for own in errors]), 2, 100))


def run(tuned: Matrix, held_out: Matrix, parts: Sequence[str], seeds: int) -> None:
    for part in parts:
        if part == "bias":
            bias(tuned, seeds)
            continue
        matrix = held_out if part == "held-out" else tuned
        heading(part, matrix)
        if part == "new-model":
            new_model(matrix, seeds)
        elif part == "stopping":
            replay(matrix, "best", Goal(decision=Decision.BEST), 4 * seeds)
            replay(matrix, "±2 points", Goal(precision=0.02), seeds)
        else:
            for share in SHARES:
                replay(matrix, f"{share:.0%}", Goal(share), 4 * seeds if share == SHARES[0] else seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("matrix", type=Path)
    parser.add_argument("held_out", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS, help="Default: all.")
    parser.add_argument("--seeds", type=int, default=100, help="Rankings at 5%% and `best` get four times as many.")
    arguments = parser.parse_args()
    run(read_matrix(arguments.matrix), long_matrix(arguments.held_out), arguments.part or PARTS, arguments.seeds)


if __name__ == "__main__":
    main()
