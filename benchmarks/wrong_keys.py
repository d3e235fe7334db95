"""How many wrong keys `assay item-health` finds, when some keys of a published table are changed at random.

python benchmarks/wrong_keys.py mmlu_pro_chosen.csv [--seeds 10]

The table has question_id, category and answer, then each model's chosen letter. Outcomes are worked out again
from the changed keys, and go to the function that serves the command.
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.metrics.wrong_keys import vote

LETTERS = {letter: number for number, letter in enumerate("ABCDEFGHIJ")}
CHANGED, TOP = 0.02, 0.05
HEADER = """| Models | A changed key is | Items listed | Precision | Recall | Recall in the top 5% (lowest to highest) |
|---|---|--:|--:|--:|--:|"""


class Results(NamedTuple):
    theme: NDArray[np.int64]
    key: NDArray[np.int64]
    choice: NDArray[np.int64]
    """By model and item, or -1 where none was read."""


def read(path: Path) -> Results:
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, *rows = csv.reader(file)
    letters = np.array([[LETTERS[cell] if cell else -1 for cell in row[2:]] for row in rows]).T
    return Results(np.unique([row[1] for row in rows], return_inverse=True)[1], letters[0], letters[1:])


def listed(theme: NDArray[np.int64], key: NDArray[np.int64], choice: NDArray[np.int64]) -> NDArray[np.int64]:
    model, item = np.indices(choice.shape).reshape(2, -1)
    outcome = np.where(choice == key, CORRECT, INCORRECT).ravel()
    chosen = np.where(choice < 0, 0, 1 << choice.clip(0)).astype(np.uint32).ravel()
    return vote(model, item, outcome, chosen, theme).ranked()


def trial(results: Results, models: Sequence[int], allowed: NDArray[np.bool_], seed: int) -> list[float]:
    """`allowed` flags the options of each item that a changed key may become."""
    random, items = np.random.default_rng(seed), len(results.key)
    allowed = allowed & (np.arange(len(LETTERS)) != results.key[:, None])
    changed = random.choice(np.flatnonzero(allowed.any(axis=1)), round(CHANGED * items), replace=False)
    key = results.key.copy()
    key[changed] = [random.choice(np.flatnonzero(allowed[item])) for item in changed]
    found = np.isin(listed(results.theme, key, results.choice[models]), changed)
    top = found[: round(TOP * items)].sum()
    return [len(found) / items, found.sum() / max(len(found), 1), found.sum() / len(changed), top / len(changed)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path, metavar="CSV")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args(arguments)
    results = read(options.table)
    ranked = np.argsort(-(results.choice == results.key).mean(axis=1)).tolist()
    picked = np.stack([(results.choice == letter).any(axis=0) for letter in LETTERS.values()], axis=1)
    # The table does not say how many options an item has, only that it has these.
    shown = np.arange(len(LETTERS)) <= np.maximum(results.choice.max(axis=0), results.key)[:, None]
    anything = ("any other letter", np.ones_like(picked))
    print(HEADER)
    for name, models, (change, allowed) in [
        (f"All {len(ranked)}", ranked, anything),
        (f"All {len(ranked)}", ranked, ("an option known to exist", shown)),
        (f"All {len(ranked)}", ranked, ("an option that some model chose", picked)),
        ("The best 3", ranked[:3], anything),
        ("Best, middle, worst", [ranked[0], ranked[len(ranked) // 2], ranked[-1]], anything),
    ]:
        trials = np.array([trial(results, models, allowed, seed) for seed in range(options.seeds)])
        means, top = " | ".join(f"{mean:.1%}" for mean in trials.mean(axis=0)), trials[:, -1]
        print(f"| {name} | {change} | {means} ({top.min():.0%} to {top.max():.0%}) |")
    print(f"\nWith no key changed, {len(listed(*results)) / len(results.key):.1%} of the items are listed.")


if __name__ == "__main__":
    main()
