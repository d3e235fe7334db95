"""Commands that compare models and runs: compare, gate and leaderboard."""

from collections.abc import Callable
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Exit, Option

import assay
from assay.client.options import CompareOptions, GateOptions
from assay.errors import AssayError
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result, write_json

_PAIRS_IN_TABLE = 30
_FLIPS_OF_ONE_PAIR = 10


@with_flags
def compare(
    run: options.RunName,
    other_run: Annotated[str, Argument(metavar="[OTHER]", help="A second run.")] = "",
    limit: Annotated[
        int | None,
        Option(metavar="N", min=1, help=f"Pairs to list. Default: {_PAIRS_IN_TABLE}, or all with --json."),
    ] = None,
    flips: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            max=10**9,
            help=f"List N items that only one of a pair got right. Default: {_FLIPS_OF_ONE_PAIR} if there is one pair.",
        ),
    ] = None,
    as_json: options.AsJson = False,
    **chosen: Unpack[CompareOptions],
) -> None:
    """Test whether models differ, within a run or between two."""
    from assay_cli.tables.comparison import print_comparison
    from assay_cli.terminal import results

    with assay.Client() as client:
        built = client.compare(run, other_run, limit=limit or (None if as_json else _PAIRS_IN_TABLE), **chosen)
        if flips is None:
            flips = _FLIPS_OF_ONE_PAIR if built.total_pairs == 1 else 0
        flipped = [list(islice(client.flips(built, pair), flips)) if flips else [] for pair in built.pairs]
    if as_json:
        plain = assay.to_plain(built)
        for pair, own in zip(plain["pairs"], flipped, strict=True):
            pair["flips"] = own
        write_json(plain, indent=True)
    else:
        print_comparison(built, flipped, results)


def _refusing_in_junit(command: Callable[..., None]) -> Callable[..., None]:
    """Without a file that holds the error, even that of a flag, the CI job would show the file of an earlier pass."""

    @wraps(command)
    def reporting(**given: Any) -> None:
        from assay_cli.junit import write_refusal

        try:
            command(**given)
        except AssayError as error:
            if given["junit"]:
                write_refusal(given["junit"], given["run"], error)
            raise

    return reporting


@_refusing_in_junit
@with_flags
def gate(
    run: options.RunName,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write the checks as JUnit XML.")] = None,
    as_json: options.AsJson = False,
    **checks: Unpack[GateOptions],
) -> None:
    """Fail a CI job on a low score, a drop or missing verdicts."""
    from assay_cli.junit import write_checks
    from assay_cli.tables.gate import print_gate

    with assay.Client() as client:
        built = client.gate(run, **checks)
    if junit:
        write_checks(junit, built)
    print_result(built, print_gate, as_json)
    if not built.passed:
        raise Exit(1)


def leaderboard(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="The runs' names.")],
    grading: options.Grading = "",
    as_json: options.AsJson = False,
) -> None:
    """Rank the models of runs that share their items and judge."""
    from assay_cli.tables.leaderboard import print_leaderboard

    with assay.Client() as client:
        print_result(client.leaderboard(runs, grading=grading), print_leaderboard, as_json)
