"""Single answers."""

import os
import sys
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Option

import assay
from assay_cli.commands import options

if TYPE_CHECKING:
    from assay.client.exporting import Filters


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    PARQUET = "parquet"


Names = list[str] | None
Items = Annotated[Names, Option("--item", metavar="ID", help="Only this item. Repeat any filter for more values.")]
Themes = Annotated[Names, Option("--theme", metavar="T", help="Only this theme.")]
Types = Annotated[Names, Option("--type", metavar="T", help="Only this type of item, such as choice.")]
Outcomes = Annotated[Names, Option("--outcome", metavar="O", help="Only this outcome, such as incorrect.")]
Deciders = Annotated[Names, Option("--decided-by", metavar="D", help="Only verdicts by rule, llm, person and so on.")]
FormatOk = Annotated[
    bool | None, Option("--format-ok/--format-broken", help="Only replies that obeyed, or broke, the required format.")
]
Tags = Annotated[
    Names,
    Option("--tag", metavar="NAME=VALUE", help="Only this subtheme, domain, capability, source or other column."),
]
Confidence = Annotated[
    tuple[float, float] | None,
    Option("--confidence", metavar="ABOVE UP_TO", help="Only a calibration bin, such as 0.8 0.9."),
]
Right = Annotated[int | None, Option("--right", metavar="K", min=0, help="Only items that exactly K models got right.")]


def answers(
    run: options.RunName,
    models: options.Models = None,
    items: Items = None,
    themes: Themes = None,
    types: Types = None,
    outcomes: Outcomes = None,
    decided_by: Deciders = None,
    format_ok: FormatOk = None,
    tags: Tags = None,
    confidence: Confidence = None,
    right: Right = None,
    limit: Annotated[int, Option("--limit", metavar="N", min=0, max=10_000, help="Answers to show.")] = 10,
    grading: options.Grading = "",
    as_json: options.AsJson = False,
) -> None:
    """Count the answers that match filters, and show a few."""
    from assay_cli.tables.answers import print_answers
    from assay_cli.terminal import results, write_json

    filters = _filters(models, items, themes, types, outcomes, decided_by, format_ok, tags, confidence, right)
    with assay.Client() as client:
        pages = client.answer_pages(run, grading=grading, page_size=limit or 1, **filters)
        first = next(pages)
        shown = list(islice((answer for page in chain([first], pages) for answer in page.answers), limit))
    if as_json:
        counts = {"grading": first.grading, "total": first.total, "pending": first.pending, "sampled": first.sampled}
        write_json(counts | {"answers": [assay.to_plain(answer) for answer in shown]}, indent=True)
    else:
        print_answers(shown, results, total=first.total, pending=first.pending, sampled=first.sampled)


def export(
    run: options.RunName,
    output: Annotated[
        Path | None,
        Option("--output", metavar="FILE", help="A .jsonl, .csv, .xlsx or .parquet file. Default: standard output."),
    ] = None,
    format: Annotated[Format | None, Option("--format", help="Default: the file's suffix, else jsonl.")] = None,
    models: options.Models = None,
    items: Items = None,
    themes: Themes = None,
    types: Types = None,
    outcomes: Outcomes = None,
    decided_by: Deciders = None,
    format_ok: FormatOk = None,
    tags: Tags = None,
    confidence: Confidence = None,
    right: Right = None,
    grading: options.Grading = "",
) -> None:
    """Write answers as JSON Lines, CSV, XLSX or Parquet."""
    from assay_cli.terminal import say

    if output is None and format in (Format.XLSX, Format.PARQUET):
        raise assay.InputError(f"The format {format} is not text. Give --output FILE.{format}.")
    filters = _filters(models, items, themes, types, outcomes, decided_by, format_ok, tags, confidence, right)
    with assay.Client(on_notice=lambda notice: say(notice, "yellow")) as client:
        try:
            written = client.export(run, output or sys.stdout.buffer, format=format or "", grading=grading, **filters)
        except OSError as error:
            _give_up_on_standard_output(error)
    if output:
        say(f"Answers written to {output}: {written:,}.")


def _give_up_on_standard_output(error: OSError) -> NoReturn:
    # Or Python would fail again, on what is left in the buffer, as it exits.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        sys.exit(141)
    raise assay.AssayError(f"The export is incomplete: standard output cannot be written ({error.strerror}).")


def _filters(
    models: Names,
    items: Names,
    themes: Names,
    types: Names,
    outcomes: Names,
    decided_by: Names,
    format_ok: bool | None,
    tags: Names,
    confidence: tuple[float, float] | None,
    right: int | None,
) -> "Filters":
    by_name: dict[str, list[str]] = {}
    for tag in tags or ():
        name, equals, value = tag.partition("=")
        if not equals:
            raise assay.InputError(f'--tag "{tag}" has no value. Write NAME=VALUE, such as source=textbook.')
        by_name.setdefault(name, []).append(value)
    return {
        "models": models or (),
        "item_ids": items or (),
        "themes": themes or (),
        "types": types or (),
        "outcomes": outcomes or (),
        "decided_by": decided_by or (),
        "format_ok": format_ok,
        "tags": by_name,
        "confidence": confidence,
        "right": right,
    }


COMMANDS = (answers, export)
