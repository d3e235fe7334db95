"""Commands that change a primary grading: promote, and the steps of swapping the judge of many runs."""

from typing import TYPE_CHECKING, Annotated, Unpack

import typer
from typer import Argument, Option

import assay
from assay.client.options import JUDGE_HELP, RunChoice
from assay_cli.commands import options
from assay_cli.commands.flags import run_flag, with_flags
from assay_cli.output import print_result, say

if TYPE_CHECKING:
    from assay.v1.gradings_pb2 import Swap, SwappedRun

swap = typer.Typer(name="swap", help="Swap the judge of many runs.", no_args_is_help=True)

Judge = Annotated[str, Option("--judge", metavar="JUDGE", help=JUDGE_HELP)]
Runs = Annotated[list[str] | None, Argument(metavar="[RUN]...", help="Runs by name.")]
Force = Annotated[
    bool,
    Option("--force", help="Promote even if the grading is unfinished or has fewer verdicts, or the run is under way."),
]
Rehearse = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]
_BUDGET_HELP = "The most to spend on all of these runs under this judge, earlier commands included."


def promote(
    run: options.RunName,
    grading: Annotated[str, Argument(metavar="GRADING", help="As `assay status` lists it.")],
    force: Force = False,
) -> None:
    """Choose which of a run's gradings its reports use. That one is called primary. Nothing is judged again."""
    with assay.Client() as client:
        row = client.promote(run, grading, force=force)
    changed = f'"{row.grading}" is now the primary grading. "{row.against}" is kept. ' if row.against else ""
    say(f"{changed}{row.note}".strip())


@swap.command("shadow")
@with_flags
def shadow_judge(
    judge: Judge,
    runs: Runs = None,
    budget: Annotated[float | None, run_flag("budget", _BUDGET_HELP)] = None,
    dry_run: Annotated[bool, run_flag("dry_run")] = False,
    as_json: options.AsJson = False,
    **choice: Unpack[RunChoice],
) -> None:
    """Grade runs with a candidate judge, leaving their reports as they are. Run it again to finish what is missing."""

    def tell(row: "SwappedRun") -> None:
        if row.grading and row.state != "skipped":
            say(f"{row.run}: {row.state}")

    with assay.Client() as client:
        result = client.shadow_judge(judge, runs or (), budget=budget, dry_run=dry_run, on_run=tell, **choice)
    _show(result, as_json, dry_run)


@swap.command("audit")
@with_flags
def audit_judge(
    judge: Judge,
    runs: Runs = None,
    labels: Annotated[bool, Option("--labels", help="Compare with people's labels instead.")] = False,
    as_json: options.AsJson = False,
    **choice: Unpack[RunChoice],
) -> None:
    """Compare the candidate with the primary gradings, pooled and by run."""
    with assay.Client() as client:
        _show(client.audit_judge(judge, runs or (), labels=labels, **choice), as_json)


@swap.command("promote")
@with_flags
def promote_judge(
    judge: Judge,
    runs: Runs = None,
    force: Force = False,
    dry_run: Rehearse = False,
    as_json: options.AsJson = False,
    **choice: Unpack[RunChoice],
) -> None:
    """Make the candidate's gradings the primary ones."""
    with assay.Client() as client:
        _show(client.promote_judge(judge, runs or (), force=force, dry_run=dry_run, **choice), as_json, dry_run)


@swap.command("rollback")
@with_flags
def roll_back_judge(
    judge: Judge,
    runs: Runs = None,
    dry_run: Rehearse = False,
    as_json: options.AsJson = False,
    **choice: Unpack[RunChoice],
) -> None:
    """Give each run the primary grading that it had before."""
    with assay.Client() as client:
        _show(client.roll_back_judge(judge, runs or (), dry_run=dry_run, **choice), as_json, dry_run)


def _show(result: "Swap", as_json: bool, dry_run: bool = False) -> None:
    from assay.domain.vocabulary import SwapState
    from assay_cli.tables.swap import print_swap

    if dry_run:
        say("Dry run. Nothing was stored and nothing was called.", "bold")
    print_result(result, print_swap, as_json)
    if not dry_run and any(row.state == SwapState.LEFT for row in result.runs):
        raise typer.Exit(1)
