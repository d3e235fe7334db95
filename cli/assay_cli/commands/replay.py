"""The command that replays a finished run through the adaptive scheduler."""

from typing import Annotated, TypedDict, Unpack

from typer import Argument

import assay
from assay.client.flags import Flag, flags_in
from assay.client.options import Grading, Models, SamplingOptions
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result

_OF_A_RUN = flags_in(SamplingOptions)
_ADAPTIVE_HELP = "A share of the calls. Repeat it for more. Default: 2%, 5%, 10% and 30%."


class ReplayOptions(TypedDict, total=False):
    adaptive: Annotated[list[float], _OF_A_RUN["adaptive"]._replace(help=_ADAPTIVE_HELP)]
    precision: Annotated[float, _OF_A_RUN["precision"]]
    decide: Annotated[str, _OF_A_RUN["decide"]]
    baseline: Annotated[str, Flag("For --decide worse.", "MODEL")]
    margin: Annotated[float, _OF_A_RUN["margin"]]
    new: Annotated[str, Flag("Sample only this model, with the others as history.", "MODEL")]
    seeds: Annotated[int, Flag("How many samples to draw for each row. Default: 20.", "N")]
    seed: Annotated[int, Flag("The first seed. Default: 0.", "N")]
    models: Models
    grading: Grading


@with_flags
def replay(
    source: Annotated[
        str, Argument(metavar="RUN|FILE", help="A finished full run, or a table of items by models with 1 or 0.")
    ],
    as_json: options.AsJson = False,
    **sampling: Unpack[ReplayOptions],
) -> None:
    """Show what a share of the calls would have given."""
    from assay_cli.tables.replay import print_replay

    with assay.Client() as client:
        print_result(client.replay(source, **sampling), print_replay, as_json)
