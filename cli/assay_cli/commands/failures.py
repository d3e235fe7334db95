"""A board's library of failures."""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import assay
from assay.client.options import FailureFilters
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result, say, warn


@with_flags
def failures(
    board: Annotated[str, Argument(metavar="BOARD", help="A board, or a suite.")],
    limit: Annotated[int, Option(metavar="N", min=0, max=10_000, help="Answers to show.")] = 10,
    skip: Annotated[int, Option(metavar="N", min=0, max=2**31, help="Leave out the first N answers.")] = 0,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write them all to a .jsonl, .csv, .xlsx or .parquet file.")
    ] = None,
    as_json: options.AsJson = False,
    **filters: Unpack[FailureFilters],
) -> None:
    """Count and list the wrong answers on a board."""
    from assay_cli.tables.failures import print_failures

    with assay.Client(on_notice=warn) as client:
        if output:
            say(f"Failures written to {output}: {client.export_failures(board, output, **filters):,}.")
            return
        pages = client.failure_pages(board, page_size=limit or 1, skip=skip, **filters)
        first = next(pages)
        shown = list(islice((failure for page in chain([first], pages) for failure in page.failures), limit))
    first.ClearField("failures")
    first.ClearField("next_page_token")
    first.failures.extend(shown)
    print_result(first, print_failures, as_json)
