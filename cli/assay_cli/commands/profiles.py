"""What each model is good at, and which to choose."""

from functools import partial
from typing import Annotated, Literal, Unpack

from typer import Argument, Option

import assay
from assay.client.options import PortfolioOptions
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result, write_bytes

RunOrBoard = Annotated[str, Argument(metavar="RUN", help="A run, or board:NAME.")]


def profile(
    run: RunOrBoard,
    as_json: options.AsJson = False,
    grading: options.Grading = "",
    models: options.Models = None,
) -> None:
    """Show each model's strengths and weaknesses."""
    from assay_cli.tables.profile import print_profile

    with assay.Client() as client:
        built = client.profile(run, grading=grading, models=models or ())
    print_result(built, partial(print_profile, every_matrix=bool(models)), as_json)


@with_flags
def portfolio(
    run: RunOrBoard,
    as_json: options.AsJson = False,
    table_format: Annotated[
        Literal["markdown", "latex", "csv"] | None,
        Option("--format", help="Print groups and price bands for a paper or a spreadsheet."),
    ] = None,
    tables: Annotated[
        list[str] | None, Option("--table", metavar="NAME", help="With --format: only groups, or only price-bands.")
    ] = None,
    language: Annotated[options.Language | None, Option(help="Of --format. Default: en.")] = None,
    **terms: Unpack[PortfolioOptions],
) -> None:
    """Choose models by your own weights and a price limit."""
    from assay_cli.tables.portfolio import print_portfolio

    if table_format and as_json:
        raise assay.InputError("--format and --json do not go together. Give one of them.")
    if (tables or language) and not table_format:
        raise assay.InputError("--table and --language are for --format. Add --format markdown, latex or csv.")
    with assay.Client() as client:
        if table_format:
            text = client.portfolio_tables(run, tables or (), format=table_format, language=language or "en", **terms)
            write_bytes(text.encode())
        else:
            print_result(client.portfolio(run, **terms), print_portfolio, as_json)
