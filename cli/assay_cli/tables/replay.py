"""A replay, for a terminal."""

from rich.console import Console

from assay.sampling.replay_summary import Figure, Replay, ReplayRow
from assay_cli.tables.figures import MISSING, counted, money
from assay_cli.tables.grid import Grid, print_grid, print_notes

_METHODS = {"uniform_each": "uniform, each", "uniform_shared": "uniform, shared"}
_LEGEND = (
    "Means over the seeds, against the full results; --json adds standard errors. Error is the root mean square, in "
    "points.\nCovered is how often a 95% interval holds the full score. Uniform rows get the default's calls, in a "
    "sample for each model or in one that all share."
)


def print_replay(replay: Replay, console: Console) -> None:
    cost = "" if replay.full_cost is None else f", costing {money(replay.full_cost)}"
    console.print(
        f"{counted(len(replay.models), 'model')} on {counted(replay.items, 'item')}. "
        f"In full: {counted(replay.full_calls, 'call')}{cost}."
    )
    rows = [_cells(row, replay.full_calls) for row in replay.rows]
    headings = [heading for heading in rows[0] if any(row[heading] != MISSING for row in rows)]
    labels = [f"{100 * row.share:g}% {_METHODS.get(row.method, row.method)}" for row in replay.rows]
    grid = Grid("At most", labels, headings, [[row[heading] for heading in headings] for row in rows])
    print_grid(console, f"Replayed with {counted(replay.seeds, 'seed')}", grid, legend=_LEGEND)
    print_notes(console, replay.notes)


def _cells(row: ReplayRow, full_calls: int) -> dict[str, str]:
    return {
        "Calls": f"{row.calls:,.0f}",
        "Of all": f"{row.calls / full_calls:.1%}",
        "Cost": MISSING if row.cost is None else money(row.cost),
        "Spearman": _shown(row.spearman, ".4f"),
        "Error": f"{100 * row.score_error.value:.2f}",
        "Covered": _shown(row.coverage, ".1%"),
        "Best right": _shown(row.best_right, ".0%"),
        "Worse right": _shown(row.worse_right, ".0%"),
        "Goal met": _shown(row.goal_met, ".0%"),
    }


def _shown(figure: Figure | None, spec: str) -> str:
    return MISSING if figure is None else format(figure.value, spec)
