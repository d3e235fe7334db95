"""Commands that read scores: report and watch."""

import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import assay
from assay_cli.commands import options
from assay_cli.commands.subscriptions import Since, read_time
from assay_cli.output import say, warn, write_json, write_text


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


class TableFormat(StrEnum):
    MARKDOWN = "markdown"
    LATEX = "latex"
    CSV = "csv"


class Language(StrEnum):
    EN = "en"
    ZH = "zh"


def report(
    run: options.RunName,
    as_json: options.AsJson = False,
    grading: options.Grading = "",
    models: options.Models = None,
    full: Annotated[bool, Option("--full", help="Every table, in place of the summary.")] = False,
    sections: Annotated[
        list[Section] | None,
        Option("--section", metavar="NAME", help=f"One part of --full. Repeat it for more: {', '.join(Section)}."),
    ] = None,
    html: Annotated[
        Path | None, Option("--html", metavar="FILE", help="Write findings and charts as one file that opens offline.")
    ] = None,
    table_format: Annotated[
        TableFormat | None, Option("--format", help="Print tables for a paper or a spreadsheet.")
    ] = None,
    tables: Annotated[
        list[str] | None,
        Option(
            "--table", metavar="NAME", help="With --format: only this one, such as leaderboard. Repeat it for more."
        ),
    ] = None,
    language: Annotated[Language | None, Option("--language", help="Of --html and --format. Default: en.")] = None,
) -> None:
    """Show a run's scores, or write them as HTML or tables."""
    from assay_cli.tables.report import print_report
    from assay_cli.terminal import results

    _check_one_form({"--html": html, "--format": table_format, "--json": as_json}, full or bool(sections))
    if tables and not table_format:
        raise assay.InputError("--table chooses among the tables of --format. Add --format markdown, latex or csv.")
    if language and not (html or table_format):
        raise assay.InputError("--language is for --html and --format. Add one of them.")
    chosen: dict[str, Any] = {"grading": grading, "models": models or ()}
    with assay.Client(on_notice=warn) as client:
        if html:
            client.write_report(run, html, language=language or "en", **chosen)
            say(f"Report: {html}")
        elif table_format:
            write_text(client.tables(run, tables or (), format=table_format, language=language or "en", **chosen))
        elif as_json:
            write_json(client.report(run, **chosen), indent=True)
        else:
            print_report(client.report(run, **chosen), results, list(Section) if full else sections or ())


def _check_one_form(forms: dict[str, object], in_sections: bool) -> None:
    given = [flag for flag, value in forms.items() if value]
    if len(given) > 1:
        raise assay.InputError(f"{given[0]} and {given[1]} do not go together. Give one of them.")
    if in_sections and given and given != ["--json"]:
        raise assay.InputError(f"--full and --section are for the terminal, not for {given[0]}. Leave them out.")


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
