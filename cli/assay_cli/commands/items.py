"""Commands about item files."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

from assay.client.options import ReadingOptions
from assay_cli.commands import item_review, options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result, warn, write_json

items = typer.Typer(name="items", help="Look at files of items.", no_args_is_help=True, rich_markup_mode=None)


@items.command()
@with_flags
def show(
    files: Annotated[list[Path], typer.Argument(metavar="FILE")],
    format: Annotated[Literal["jsonl"], typer.Option(help="The format of the rows.")] = "jsonl",
    **hints: Unpack[ReadingOptions],
) -> None:
    """Print the items as Assay reads them."""
    from assay.readers import Hints, item_as_row, read_items

    pictures: dict[str, bytes] = {}
    keeping = Hints(**hints, on_notice=warn, on_picture=lambda part, data: pictures.setdefault(part.digest, data))
    for item in read_items(files, keeping):
        write_json(item_as_row(item, pictures.__getitem__))
        pictures.clear()


@items.command()
@with_flags
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 if there are warnings.")] = False,
    as_json: options.AsJson = False,
    **hints: Unpack[ReadingOptions],
) -> None:
    """Report every problem in the items, and count them by theme and type."""
    from assay.readers import Hints
    from assay.readers.checking import check_items
    from assay_cli.tables.item_check import print_item_check

    found = check_items(files, Hints(**hints, on_notice=warn))
    print_result(found, print_item_check, as_json)
    if found.errors or (strict and found.warnings):
        raise typer.Exit(2 if found.errors else 1)


for command in (item_review.review, item_review.apply, item_review.recheck, item_review.status):
    items.command()(command)
