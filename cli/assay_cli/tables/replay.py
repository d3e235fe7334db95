"""A replay, for a terminal."""

from rich.console import Console

from assay.domain.money import money
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Row, Table
from assay.sampling.replay_summary import Figure, Replay, ReplayRow
from assay_cli.tables.drawing import print_notes, print_table

_METHODS = {"uniform_each": "uniform, each", "uniform_shared": "uniform, shared"}
_NOTES = (
    "Means over the seeds, against the full results; --json adds standard errors. Error is the root mean square, in "
    "points.",
    "Covered is how often a 95% interval holds the full score. Uniform rows get the default's calls, in a sample for "
    "each model or in one that all share.",
)


def print_replay(replay: Replay, console: Console) -> None:
    cost = "" if replay.full_cost is None else f", costing {money(replay.full_cost)}"
    console.print(
        f"{f.counted(len(replay.models), 'model')} on {f.counted(replay.items, 'item')}. "
        f"In full: {f.counted(replay.full_calls, 'call')}{cost}."
    )
    rows = (_cells(row, replay.full_calls) for row in replay.rows)
    print_table(console, Table.of(f"Replayed with {f.counted(replay.seeds, 'seed')}", rows, _NOTES))
    print_notes(console, replay.notes)


def _cells(row: ReplayRow, full_calls: int) -> Row:
    return {
        "At most": f"{100 * row.share:g}% {_METHODS.get(row.method, row.method)}",
        "Calls": f.count(row.calls),
        "Of all": f.share(row.calls / full_calls),
        "Cost": f.cost(row.cost),
        "Spearman": f.ten_thousandths(_mean(row.spearman)),
        "Error": f.hundredths(100 * row.score_error.value),
        "Covered": f.share(_mean(row.coverage)),
        "Best right": f.whole_share(_mean(row.best_right)),
        "Worse right": f.whole_share(_mean(row.worse_right)),
        "Goal met": f.whole_share(_mean(row.goal_met)),
    }


def _mean(figure: Figure | None) -> float | None:
    return None if figure is None else figure.value
