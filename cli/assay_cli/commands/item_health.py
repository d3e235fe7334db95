"""Which items need a second look."""

from typing import Annotated, Literal

from typer import Option

import assay
from assay_cli.commands import options
from assay_cli.output import write_json

Order = Literal["suspicion", "difficulty", "discrimination"]


def item_health(
    run: options.RunName,
    by: Annotated[
        Order, Option(help="Suspected wrong keys, or all items: the hardest or least discriminating first.")
    ] = "suspicion",
    limit: Annotated[
        int | None, Option(metavar="N", min=0, help="Items to list. Default: 10, or all with --json.")
    ] = None,
    models: options.Models = None,
    grading: options.Grading = "",
    as_json: options.AsJson = False,
) -> None:
    """List suspected wrong keys, and hard or misleading items."""
    from assay_cli.tables.item_health import print_item_health
    from assay_cli.terminal import results

    if limit is None and not as_json:
        limit = 10
    with assay.Client() as client:
        health = client.item_health(run, grading=grading, models=models or (), by=by, limit=limit)
    if as_json:
        plain = assay.to_plain(health)
        del plain["next_page_token"]
        write_json(plain, indent=True)
    else:
        print_item_health(health, results)
