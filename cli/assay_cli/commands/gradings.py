"""Commands that change a primary grading: promote, and the steps of swapping the judge of many runs."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import assay
from assay_cli.commands import options, run_options

if TYPE_CHECKING:
    from assay.v1.gradings_pb2 import Swap

swap = typer.Typer(name="swap", help="Swap the judge of many runs.", no_args_is_help=True)

_TIMES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]

Judge = Annotated[str, Option("--judge", metavar="J", help=options.JUDGE_HELP)]
Runs = Annotated[list[str] | None, Argument(metavar="[RUN]...", help="Runs by name.", show_default=False)]
Since = Annotated[
    datetime | None, Option(metavar="DATE", formats=_TIMES, help="Runs created since 2026-03-01[T08:00], in UTC.")
]
All = Annotated[bool, Option("--all", help="Every run.")]
AllTeams = Annotated[bool, Option("--all-teams", help="Choose among every team's runs, as TEAM/RUN. For operators.")]
Force = Annotated[
    bool, Option("--force", help="Even if the grading is unfinished or settles less, or the run is under way.")
]
Rehearse = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]
Budget = Annotated[
    float | None,
    Option(
        metavar="AMOUNT",
        parser=run_options.amount,
        help="The most to spend on all of these runs under this judge, earlier commands included.",
    ),
]


def promote(
    run: options.RunName,
    grading: Annotated[str, Argument(metavar="GRADING", help="As `assay status` lists it.", show_default=False)],
    force: Force = False,
) -> None:
    """Make an existing grading the primary one, without judging."""
    from assay_cli.terminal import say

    with assay.Client() as client:
        row = client.promote(run, grading, force=force)
    changed = f'"{row.grading}" is now the primary grading. "{row.against}" is kept. ' if row.against else ""
    say(f"{changed}{row.note}".strip())


@swap.command("shadow")
def shadow_judge(
    judge: Judge,
    runs: Runs = None,
    since: Since = None,
    all_runs: All = False,
    all_teams: AllTeams = False,
    budget: Budget = None,
    dry_run: run_options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Grade runs under a candidate too. Run it again to finish what is missing."""
    from assay_cli.terminal import say

    with assay.Client() as client:
        result = client.shadow_judge(
            judge,
            runs or (),
            since=since,
            all_runs=all_runs,
            all_teams=all_teams,
            budget=budget,
            dry_run=dry_run,
            on_run=lambda row: say(f"{row.run}: {row.state}") if row.grading and row.state != "skipped" else None,
        )
    _show(result, as_json=as_json, dry_run=dry_run)


@swap.command("audit")
def audit_judge(
    judge: Judge,
    runs: Runs = None,
    since: Since = None,
    all_runs: All = False,
    all_teams: AllTeams = False,
    labels: Annotated[bool, Option("--labels", help="Compare with people's labels instead.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Compare the candidate with the primary gradings, pooled and by run."""
    with assay.Client() as client:
        result = client.audit_judge(
            judge, runs or (), since=since, all_runs=all_runs, all_teams=all_teams, labels=labels
        )
    _show(result, as_json=as_json, dry_run=False)


@swap.command("promote")
def promote_judge(
    judge: Judge,
    runs: Runs = None,
    since: Since = None,
    all_runs: All = False,
    all_teams: AllTeams = False,
    force: Force = False,
    dry_run: Rehearse = False,
    as_json: options.AsJson = False,
) -> None:
    """Make the candidate's gradings the primary ones."""
    with assay.Client() as client:
        result = client.promote_judge(
            judge, runs or (), since=since, all_runs=all_runs, all_teams=all_teams, force=force, dry_run=dry_run
        )
    _show(result, as_json=as_json, dry_run=dry_run)


@swap.command("rollback")
def roll_back_judge(
    judge: Judge,
    runs: Runs = None,
    since: Since = None,
    all_runs: All = False,
    all_teams: AllTeams = False,
    dry_run: Rehearse = False,
    as_json: options.AsJson = False,
) -> None:
    """Give each run the primary grading that it had before."""
    with assay.Client() as client:
        result = client.roll_back_judge(
            judge, runs or (), since=since, all_runs=all_runs, all_teams=all_teams, dry_run=dry_run
        )
    _show(result, as_json=as_json, dry_run=dry_run)


def _show(result: "Swap", *, as_json: bool, dry_run: bool) -> None:
    from assay.domain.vocabulary import SwapState
    from assay_cli.tables.swap import print_swap
    from assay_cli.terminal import results, say, write_json

    if dry_run:
        say("Dry run. Nothing was stored and nothing was called.", "bold")
    if as_json:
        write_json(assay.to_plain(result), indent=True)
    else:
        print_swap(result, results)
    if not dry_run and any(row.state == SwapState.LEFT for row in result.runs):
        raise typer.Exit(1)


COMMANDS = (promote, swap)
