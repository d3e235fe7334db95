"""The command that reports a run's scores."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import assay
from assay_cli.commands import options
from assay_cli.output import print_result, say, warn, write_bytes

if TYPE_CHECKING:
    from assay.v1.analytics_pb2 import Report


class Section(StrEnum):
    ACCURACY = "accuracy"
    SAMPLING = "sampling"
    THEMES = "themes"
    TYPES = "types"
    SHORT_ANSWERS = "short-answers"
    CALIBRATION = "calibration"
    DECOUPLING = "decoupling"
    MARKS = "marks"
    INSTRUCTIONS = "instructions"
    REPEATS = "repeats"
    DIFFICULTY = "difficulty"
    USAGE = "usage"


def report(
    run: options.RunName,
    as_json: options.AsJson = False,
    grading: options.Grading = "",
    models: options.Models = None,
    by: Annotated[
        list[str] | None,
        Option(
            "--by", metavar="COLUMN", help="Score by a column of your items, such as difficulty. Repeat it for more."
        ),
    ] = None,
    full: Annotated[bool, Option("--full", help="Every table, in place of the summary.")] = False,
    sections: Annotated[
        list[Section] | None,
        Option("--section", metavar="NAME", help=f"One part of --full. Repeat it for more: {', '.join(Section)}."),
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write findings and charts as one file that opens offline.")
    ] = None,
    table_format: Annotated[
        Literal["markdown", "latex", "csv"] | None,
        Option("--format", help="Print tables for a paper or a spreadsheet."),
    ] = None,
    tables: Annotated[
        list[str] | None,
        Option(
            "--table", metavar="NAME", help="With --format: only this one, such as leaderboard. Repeat it for more."
        ),
    ] = None,
    language: Annotated[options.Language | None, Option(help="Of --html and --format. Default: en.")] = None,
) -> None:
    """Show a run's scores, or write them as HTML or tables."""
    from assay_cli.tables.report import print_report

    _check_one_form({"--html": html, "--format": table_format, "--json": as_json}, full or bool(sections))
    if tables and not table_format:
        raise assay.InputError("--table chooses among the tables of --format. Add --format markdown, latex or csv.")
    if language and not (html or table_format):
        raise assay.InputError("--language is for --html and --format. Add one of them.")
    chosen: dict[str, Any] = {"grading": grading, "models": models or (), "by": by or ()}
    with assay.Client(on_notice=warn) as client:
        if html:
            client.write_report(run, html, language=language or "en", **chosen)
            say(f"Report: {html}")
        elif table_format:
            text = client.tables(run, tables or (), format=table_format, language=language or "en", **chosen)
            write_bytes(text.encode())
        elif full or sections or by or as_json:
            shown = partial(print_report, sections=list(Section) if full else sections or ())
            print_result(client.report(run, **chosen), shown, as_json)
        else:
            show_screen(client, client.report(run, **chosen))


def show_screen(client: "assay.Client", report: "Report") -> None:
    from assay.client.connection import calls_through
    from assay_cli.next_steps import next_steps
    from assay_cli.tables.report.screen import findings_of, print_screen
    from assay_cli.terminal import results

    print_screen(report, results, findings_of(calls_through(client), report), next_steps(client, report))


def _check_one_form(forms: dict[str, object], in_sections: bool) -> None:
    given = [flag for flag, value in forms.items() if value]
    if len(given) > 1:
        raise assay.InputError(f"{given[0]} and {given[1]} do not go together. Give one of them.")
    if in_sections and given and given != ["--json"]:
        raise assay.InputError(f"--full and --section are for the terminal, not for {given[0]}. Leave them out.")
