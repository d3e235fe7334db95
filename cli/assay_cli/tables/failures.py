"""A board's failures in the terminal."""

from rich.console import Console

from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Cell, Table
from assay.v1.failures_pb2 import ListFailuresResponse
from assay_cli.tables.answers import print_answer
from assay_cli.tables.drawing import print_heading, print_line, print_table

_MOST_ROWS = 20


def print_failures(found: ListFailuresResponse, console: Console) -> None:
    unsettled = f" Unsettled, and so not listed: {found.unsettled:,}." if found.unsettled else ""
    print_line(console, f"Failures that match: {found.total:,}.{unsettled}")
    if found.sampled:
        print_line(console, "Some runs are sampled, so this counts only the answers that were asked for.")
    for head, counts in (("Model", found.by_model), ("Suite", found.by_suite), ("Theme", found.by_theme)):
        rows = ([Cell(one.name), f.count(one.failures), f.count(one.settled)] for one in counts[:_MOST_ROWS])
        notes = [f"--json has {len(counts) - _MOST_ROWS:,} more."] * (len(counts) > _MOST_ROWS)
        print_table(console, Table(f"By {head.lower()}", [head, "Failures", "Settled"], rows, notes))
    for failure in found.failures:
        print_answer(failure.answer, console, f"Suite {failure.suite}, item")
    if len(found.failures) < found.total:
        hint = "--limit and --skip show others, and --output writes them all."
        print_heading(console, f"{len(found.failures):,} shown. {hint}", "dim")
