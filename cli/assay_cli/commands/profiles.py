"""What each model is good at, and which to choose."""

from functools import partial
from typing import Annotated, Unpack

from typer import Argument

import assay
from assay.client.options import PortfolioOptions
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result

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
def portfolio(run: RunOrBoard, as_json: options.AsJson = False, **terms: Unpack[PortfolioOptions]) -> None:
    """Choose models by your own weights and a price limit."""
    from assay_cli.tables.portfolio import print_portfolio

    with assay.Client() as client:
        print_result(client.portfolio(run, **terms), print_portfolio, as_json)
