"""Commands that read scores: report and watch."""

import sys
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any

from typer import Option

import assay
from assay_cli.commands import options
from assay_cli.commands.subscriptions import Since, read_time


class Section(StrEnum):
    ACCURACY = "accuracy"
    SAMPLING = "sampling"
    THEMES = "themes"
    TYPES = "types"
    SHORT_ANSWERS = "short-answers"
    CALIBRATION = "calibration"
    DECOUPLING = "decoupling"
    MARKS = "marks"
    DIFFICULTY = "difficulty"
    USAGE = "usage"


def report(
    run: options.RunName,
    as_json: options.AsJson = False,
    grading: options.Grading = "",
    models: Annotated[
        list[str] | None, Option("--model", metavar="M", help="Only this model. Repeat it for more.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Every table, in place of the summary.")] = False,
    sections: Annotated[
        list[Section] | None,
        Option("--section", metavar="NAME", help=f"One part of --full. Repeat it for more: {', '.join(Section)}."),
    ] = None,
) -> None:
    """Show a run's scores and analytics."""
    from assay_cli.tables.report import print_report
    from assay_cli.terminal import results, write_json

    with assay.Client() as client:
        built = client.report(run, grading=grading, models=models or ())
    if as_json:
        write_json(assay.to_plain(built), indent=True)
    else:
        print_report(built, results, list(Section) if full else sections or ())


def _only(what: str) -> Any:
    return Option(f"--{what}", metavar=what.upper(), help=f"Only this {what}. Repeat it for more.")


def watch(
    as_json: options.AsJson = False,
    subscription: Annotated[
        str, Option("--subscription", metavar="NAME", help="Make or resume a subscription. It implies --changes.")
    ] = "",
    runs: Annotated[list[str] | None, _only("run")] = None,
    models: options.Models = None,
    themes: Annotated[list[str] | None, _only("theme")] = None,
    types: Annotated[list[str] | None, _only("type")] = None,
    all_gradings: Annotated[bool, Option("--all-gradings", help="Not only the primary one.")] = False,
    changes: Annotated[
        bool, Option("--changes", help="Also withdrawn scores, changes of primary and deleted runs.")
    ] = False,
    from_start: Annotated[bool, Option("--from-start", help="Begin with the answers already scored.")] = False,
    since: Since = "",
    until_caught_up: Annotated[bool, Option("--until-caught-up", help="End when there are no more.")] = False,
) -> None:
    """Follow scored answers as they come, until Ctrl-C."""
    from assay_cli.tables.events import print_events
    from assay_cli.terminal import say

    with assay.Client() as client, suppress(KeyboardInterrupt):
        batches = client.subscribe(
            subscription,
            runs=runs or (),
            models=models or (),
            themes=themes or (),
            types=types or (),
            all_gradings=all_gradings,
            from_start=from_start,
            since=read_time(since),
            until_caught_up=until_caught_up,
        )
        if not until_caught_up:
            say("Watching for scored answers. Ctrl-C stops.")
        for batch in batches:
            print_events(batch, as_json=as_json, changes=changes or bool(subscription))
            # The next batch acknowledges this one.
            sys.stdout.flush()
