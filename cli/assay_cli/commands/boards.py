"""Standing tables of models by suites."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import assay
from assay.errors import InputError
from assay_cli.commands import options
from assay_cli.output import print_result, say


def board(
    name: Annotated[str, Argument(metavar="[NAME]", help="A board or a suite. Without it, they are listed.")] = "",
    as_json: options.AsJson = False,
    history: Annotated[bool, Option("--history", help="Show scores over time, and mark significant drops.")] = False,
    by: Annotated[str, Option("--by", metavar="KEY", help="With --history: a key of --meta, or date.")] = "",
    models: options.Models = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the board and its history as one file to publish.")
    ] = None,
    language: Annotated[options.Language | None, Option(help="The language of --html. Default: en.")] = None,
) -> None:
    """Rank models by their latest complete run of each suite."""
    from assay_cli.tables.boards import print_board, print_boards, print_history

    if (by or models) and not history:
        raise InputError("--by and --model choose what a history shows. Add --history.")
    if html and (history or as_json):
        raise InputError("--html writes the whole board with its history. Leave out --history and --json.")
    if language and not html:
        raise InputError("--language is for --html. Add it.")
    if (history or html) and not name:
        option = "--html" if html else "--history"
        raise InputError(f"{option} needs the name of a board or a suite. `assay board` lists them.")
    with assay.Client() as client:
        if not name:
            print_result(client.boards(), print_boards, as_json)
        elif html:
            client.write_board(name, html, language=language or "en")
            say(f"Board: {html}")
        elif history:
            print_result(client.board_history(name, models=models or (), by=by), print_history, as_json)
        else:
            print_result(client.board(name), print_board, as_json)
