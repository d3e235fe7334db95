"""Single answers."""

import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal, Unpack

from typer import Option

import assay
from assay.client.options import Filters
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import say, warn, write_json

Format = Literal["jsonl", "csv", "xlsx", "parquet", "submission"]


@with_flags
def answers(
    run: options.RunName,
    limit: Annotated[int, Option(metavar="N", min=0, max=10_000, help="Answers to show.")] = 10,
    grading: options.Grading = "",
    as_json: options.AsJson = False,
    **filters: Unpack[Filters],
) -> None:
    """Read single answers, each with its question and verdict."""
    from assay_cli.tables.answers import print_answers
    from assay_cli.terminal import results

    with assay.Client() as client:
        pages = client.answer_pages(run, grading=grading, page_size=limit or 1, **filters)
        first = next(pages)
        shown = list(islice((answer for page in chain([first], pages) for answer in page.answers), limit))
    if as_json:
        counts = {"grading": first.grading, "total": first.total, "pending": first.pending, "sampled": first.sampled}
        write_json(counts | {"answers": shown}, indent=True)
    else:
        print_answers(shown, results, total=first.total, pending=first.pending, sampled=first.sampled)


@with_flags
def export(
    run: options.RunName,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .jsonl, .csv, .xlsx or .parquet file. Default: standard output."),
    ] = None,
    format: Annotated[
        Format | None,
        Option(help="Default: the file's suffix, else jsonl. `submission` is for a benchmark's publisher to score."),
    ] = None,
    grading: options.Grading = "",
    **filters: Unpack[Filters],
) -> None:
    """Write answers as JSON Lines, CSV, XLSX or Parquet."""
    if output is None and format in ("xlsx", "parquet"):
        raise assay.InputError(f"The format {format} is not text. Give --output FILE.{format}.")
    with assay.Client(on_notice=warn) as client:
        try:
            written = client.export(run, output or sys.stdout.buffer, format=format or "", grading=grading, **filters)
        except OSError as error:
            cause = f"standard output cannot be written ({error.strerror})"
            raise assay.AssayError(f"The export is incomplete: {cause}.") from None
    if output:
        say(f"Answers written to {output}: {written:,}.")
