"""The command that replays a finished run through the adaptive scheduler."""

from typing import Annotated, Unpack

from typer import Argument

import assay
from assay.client.options import ReplayOptions
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result


@with_flags
def replay(
    source: Annotated[
        str, Argument(metavar="RUN|FILE", help="A finished full run, or a table of items by models with 1 or 0.")
    ],
    as_json: options.AsJson = False,
    **sampling: Unpack[ReplayOptions],
) -> None:
    """Simulate how close a cheaper, sampled run would have come."""
    from assay_cli.tables.replay import print_replay

    with assay.Client() as client:
        print_result(client.replay(source, **sampling), print_replay, as_json)
