"""Commands about item files."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

from assay.client.options import ItemOptions
from assay_cli.commands import item_review, options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result, warn, write_json

items = typer.Typer(
    name="items",
    help="Check files of questions, and review authored ones.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@items.command()
@with_flags
def show(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Files of questions, or bench:NAME.")],
    format: Annotated[Literal["jsonl"], typer.Option(help="The format of the rows.")] = "jsonl",
    **given: Unpack[ItemOptions],
) -> None:
    """Print the items as Assay reads them."""
    from assay.benchmarks.hub import fetched
    from assay.benchmarks.loading import items_of
    from assay.client.benchmarks import hints_of, loader_for
    from assay.readers import item_as_row, read_items
    from assay.settings import load_settings

    pictures: dict[str, bytes] = {}
    keeping = hints_of(given, on_notice=warn, on_picture=lambda part, data: pictures.setdefault(part.digest, data))
    loader, rest = loader_for([*files], given, keeping, load_settings().definitions)
    for item in items_of(loader.readings()) if loader else read_items(fetched(rest, keeping)[0], keeping):
        write_json(item_as_row(item, pictures.__getitem__))
        pictures.clear()


@items.command()
@with_flags
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Files of questions, or bench:NAME.")],
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 if there are warnings.")] = False,
    as_json: options.AsJson = False,
    **given: Unpack[ItemOptions],
) -> None:
    """Report every problem in the items, and count them by theme and type."""
    from assay.client.benchmarks import check_sources, hints_of
    from assay.settings import load_settings
    from assay_cli.tables.item_check import print_item_check

    found = check_sources([*files], given, hints_of(given, on_notice=warn), load_settings().definitions)
    print_result(found, print_item_check, as_json)
    if found.errors or (strict and found.warnings):
        raise typer.Exit(2 if found.errors else 1)


for command in (item_review.review, item_review.apply, item_review.recheck, item_review.status):
    items.command()(command)
