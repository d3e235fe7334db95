"""What each model's replies cost and how long they took, as a table."""

from collections.abc import Sequence

from rich.console import Console

from assay.v1.profiles_pb2 import ModelUsage
from assay_cli.tables.figures import MISSING, field, money
from assay_cli.tables.grid import Grid, print_grid

_HEADINGS = ["Cost", "Tokens\nin", "Tokens\nout", "Median\nseconds", "p95\nseconds"]
_REUSED = "A reused reply counts as its original call. "
_COUNTED = "The judge's calls are left out."
_PARTIAL = "+ marks a cost that leaves out replies without usage."


def print_usage(console: Console, models: Sequence[tuple[str, ModelUsage]], *, reused: bool) -> bool:
    """Whether anything was known, and so printed. The names must be safe to print."""
    rows = [
        [
            money(usage.cost, usage.HasField("cost")) + "+" * _is_partial(usage),
            *(field(usage, name, ",") for name in ("prompt_tokens", "completion_tokens")),
            *(field(usage, name, ".2f") for name in ("median_latency", "p95_latency")),
        ]
        for _, usage in models
    ]
    if all(figure == MISSING for row in rows for figure in row):
        return False
    grid = Grid("Model", [name for name, _ in models], _HEADINGS, rows, key=_REUSED * reused + _COUNTED)
    print_grid(console, "Usage", grid, legend=_PARTIAL * any(_is_partial(usage) for _, usage in models))
    return True


def _is_partial(usage: ModelUsage) -> bool:
    return 0 < usage.costed < usage.replies
