"""`assay run board:NAME`."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout

import typer
from rich.console import Console

import assay
from assay.client.options import RunOptions
from assay.domain.money import money
from assay.domain.progress import stopped_at_budget
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Row, Table
from assay.v1.runs_pb2 import BoardRun, Run
from assay_cli.output import print_result, say, warn
from assay_cli.tables.boards import print_board
from assay_cli.tables.drawing import print_table
from assay_cli.tables.estimate import print_estimate

# Imported before the redirection below, as a console decides on colours when it is made.
from assay_cli.terminal import results  # noqa: F401


def run_board(
    name: str, models: list[str], options: RunOptions, follow: Callable[["assay.Client", str], object], as_json: bool
) -> None:
    with assay.Client(on_notice=warn) as client:
        # A function that is being asked may print.
        with redirect_stdout(sys.stderr):
            done = client.run_board(name, models, follower=lambda run: follow(client, run.name), **options)
        if done.HasField("estimate"):
            say(f"Dry run: board {done.board}. Nothing was stored and nothing was called.", "bold")
            print_result(done, _print_estimates, as_json)
            return
        print_result(client.board(done.board), print_board, as_json)
    if done.HasField("spent"):
        say(f"Spent {money(done.spent)}{f' of a budget of {money(done.budget)}' * done.HasField('budget')} in all.")
    if not done.complete:
        how = " with a higher --budget, or --budget none," * stopped_at_budget(done.runs[-1].progress)
        say(f"Not every suite is complete. The same command{how} finishes them.")
        raise typer.Exit(1)


def _print_estimates(done: BoardRun, console: Console) -> None:
    def row(run: Run) -> Row:
        estimate = run.estimate
        return {
            "Run": run.name,
            "Items": f.count(run.items),
            "Judge": next(grading.judge for grading in run.gradings if grading.primary),
            "Calls": f.count(sum(one.calls for one in (*estimate.models, *estimate.judges))),
            "Cost": f.cost(estimate.cost) if estimate.HasField("cost") else "unknown",
        }

    print_table(console, Table.of("Suites", map(row, done.runs)))
    print_estimate(done.estimate, console)
