"""The command that replays a finished run through the adaptive scheduler."""

from typing import Annotated

from typer import Argument, Option

import assay
from assay_cli.commands import options
from assay_cli.commands.flags import run_flag
from assay_cli.output import print_result

_ADAPTIVE_HELP = "A share of the calls. Repeat it for more. Default: 2%, 5%, 10% and 30%."


def replay(
    source: Annotated[
        str, Argument(metavar="RUN|FILE", help="A finished full run, or a table of items by models with 1 or 0.")
    ],
    adaptive: Annotated[list[float] | None, run_flag("adaptive", _ADAPTIVE_HELP)] = None,
    precision: Annotated[float | None, run_flag("precision")] = None,
    decide: Annotated[str, run_flag("decide")] = "",
    baseline: Annotated[str, run_flag("baseline", "For --decide worse.")] = "",
    margin: Annotated[float | None, run_flag("margin")] = None,
    new: Annotated[
        str, Option(metavar="MODEL", help="Sample only this model, with the others as history.", show_default=False)
    ] = "",
    seeds: Annotated[int, Option(metavar="N", help="How many samples to draw for each row.")] = 20,
    seed: Annotated[int, Option(metavar="N", help="The first seed.")] = 0,
    models: options.Models = None,
    grading: options.Grading = "",
    as_json: options.AsJson = False,
) -> None:
    """Show what a share of the calls would have given."""
    from assay_cli.tables.replay import print_replay

    with assay.Client() as client:
        replayed = client.replay(
            source,
            adaptive=adaptive or (),
            precision=precision,
            decide=decide,
            baseline=baseline,
            margin=margin,
            new=new,
            models=models or (),
            grading=grading,
            seeds=seeds,
            seed=seed,
        )
    print_result(replayed, print_replay, as_json)


COMMANDS = (replay,)
