"""Deleting, archiving and restoring runs."""

import re
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import assay
from assay.errors import InputError
from assay_cli.commands import options
from assay_cli.output import print_result, say

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def delete(
    runs: Annotated[list[str] | None, Argument(metavar="RUN...", help="The runs' names.")] = None,
    older_than: Annotated[
        str | None, Option(metavar="AGE", help="Choose runs last submitted longer ago than this, such as 90d.")
    ] = None,
    all_teams: Annotated[
        bool, Option("--all-teams", help="For an operator: every team's runs, named TEAM/RUN.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Delete. Without it, only show what would go.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete runs for good."""
    from assay_cli.tables.listings import print_deleted

    age = None if older_than is None else _age(older_than)
    with assay.Client() as client:
        chosen = client.delete(runs or (), older_than=age, all_teams=all_teams, dry_run=not yes)
    print_result(chosen, partial(print_deleted, done=yes, all_teams=all_teams), as_json)
    if not (chosen.runs or as_json):
        say("There is no run to delete.")
    for run in chosen.under_way:
        say(f'The run "{f"{run.team}/" * all_teams}{run.name}" is under way, and stays.')
    if chosen.runs and not yes:
        raise InputError("Nothing was deleted. Add --yes to delete these runs for good; `assay archive` keeps a copy.")


def archive(
    run: options.RunName,
    output: Annotated[Path, Option(metavar="FILE", help="The file to write.")],
) -> None:
    """Write a whole run to one file."""
    with assay.Client() as client:
        client.archive(run, output)
    say(f'The run "{run}" is in {output}. `assay restore` reads it, here or on another installation.')


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A file from `assay archive`.")],
    name: Annotated[str, Option(metavar="RUN", help="The run's name. Default: the one it had.")] = "",
) -> None:
    """Make a run from an archive."""
    with assay.Client(on_notice=say) as client:
        restored = client.restore(file, name=name)
    say(f'The run "{restored}" is restored.')


def _age(text: str) -> timedelta:
    if not (found := re.fullmatch(r"([0-9]{1,5}) ?([hdw])", text.strip().lower())):
        raise InputError(f"--older-than cannot be {text[:40]!r}. Give hours, days or weeks, as in 12h, 90d or 4w.")
    return timedelta(**{_UNITS[found[2]]: int(found[1])})
