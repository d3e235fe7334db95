"""Commands that compare models and runs: compare, gate and leaderboard."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import assay
from assay.errors import AssayError, InputError
from assay_cli.commands import options
from assay_cli.output import print_result, write_json

_PAIRS_IN_TABLE = 30
_FLIPS_OF_ONE_PAIR = 10

Pairs = Annotated[
    list[str] | None,
    Option("--pair", metavar="A=B", help="Only model A of the first run, against B of the second. Repeatable."),
]


def compare(
    run: options.RunName,
    other_run: Annotated[str, Argument(metavar="[OTHER]", help="A second run.", show_default=False)] = "",
    models: options.Models = None,
    pairs: Pairs = None,
    effect: Annotated[
        float | None,
        Option("--effect", metavar="SHARE", help="Count the items that would show this gap. Default: the one seen."),
    ] = None,
    limit: Annotated[
        int | None,
        Option("--limit", metavar="N", min=1, help=f"Pairs to list. Default: {_PAIRS_IN_TABLE}, or all with --json."),
    ] = None,
    flips: Annotated[
        int | None,
        Option(
            "--flips",
            metavar="N",
            min=0,
            max=10**9,
            help=f"Flipped items to list for each pair. Default: {_FLIPS_OF_ONE_PAIR} if there is one pair.",
        ),
    ] = None,
    grading: options.Grading = "",
    other_grading: Annotated[str, Option("--other-grading", metavar="NAME", help="The second run's grading.")] = "",
    as_json: options.AsJson = False,
) -> None:
    """Test whether models differ, within a run or between two."""
    from assay_cli.tables.comparison import print_comparison
    from assay_cli.terminal import results

    with assay.Client() as client:
        built = client.compare(
            run,
            other_run,
            models=models or (),
            pairs=_pairs(pairs),
            grading=grading,
            other_grading=other_grading,
            effect=effect,
            limit=limit or (None if as_json else _PAIRS_IN_TABLE),
        )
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


def gate(
    run: options.RunName,
    min_accuracy: Annotated[
        float | None, Option("--min-accuracy", metavar="SHARE", help="Each model's least accuracy, from 0 to 1.")
    ] = None,
    min_model: Annotated[
        list[str] | None, Option("--min-model", metavar="M=SHARE", help="One model's, in its place. Repeatable.")
    ] = None,
    min_theme: Annotated[
        list[str] | None,
        Option("--min-theme", metavar="[T=]SHARE", help="The least accuracy in one theme, or in each. Repeatable."),
    ] = None,
    min_type: Annotated[
        list[str] | None, Option("--min-type", metavar="[T=]SHARE", help="The same for types of item.")
    ] = None,
    min_coverage: Annotated[
        float | None,
        Option("--min-coverage", metavar="SHARE", help="The least share of settled answers. Default: 0.95."),
    ] = None,
    baseline: Annotated[
        str | None, Option("--baseline", metavar="RUN", help="Fail on a significant drop from this run.")
    ] = None,
    margin: Annotated[float, Option("--margin", metavar="SHARE", help="The largest drop that passes.")] = 0.0,
    fail_inconclusive: Annotated[
        bool, Option("--fail-inconclusive", hidden=True, help="Has no effect: such a check always fails.")
    ] = False,
    models: options.Models = None,
    pairs: Pairs = None,
    grading: options.Grading = "",
    baseline_grading: Annotated[str, Option("--baseline-grading", metavar="NAME", help="The baseline's grading.")] = "",
    junit: Annotated[Path | None, Option("--junit", metavar="FILE", help="Also write the checks as JUnit XML.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Fail on a low score, a regression or low coverage."""
    from assay_cli.junit import write_checks, write_refusal
    from assay_cli.tables.gate import print_gate

    try:
        with assay.Client() as client:
            built = client.gate(
                run,
                min_accuracy=min_accuracy,
                min_model=_thresholds("--min-model", min_model, needs_name=True),
                min_theme=_thresholds("--min-theme", min_theme),
                min_type=_thresholds("--min-type", min_type),
                min_coverage=min_coverage,
                baseline=baseline,
                margin=margin,
                fail_inconclusive=fail_inconclusive,
                models=models or (),
                pairs=_pairs(pairs),
                grading=grading,
                baseline_grading=baseline_grading,
            )
    except AssayError as error:
        # Otherwise the CI job would show the file of an earlier pass.
        if junit:
            write_refusal(junit, run, error)
        raise
    if junit:
        write_checks(junit, built)
    print_result(built, print_gate, as_json)
    if not built.passed:
        raise Exit(1)


def leaderboard(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="The runs' names.", show_default=False)],
    grading: options.Grading = "",
    as_json: options.AsJson = False,
) -> None:
    """Rank the models of runs that share their items and judge."""
    from assay_cli.tables.leaderboard import print_leaderboard

    with assay.Client() as client:
        built = client.leaderboard(runs, grading=grading)
    print_result(built, print_leaderboard, as_json)


def _pairs(given: list[str] | None) -> list[tuple[str, str]]:
    pairs = []
    for text in given or ():
        model, _, other_model = text.partition("=")
        if not (model and other_model):
            raise InputError(f'--pair "{text}" does not name two models. Write it as A=B.')
        pairs.append((model, other_model))
    return pairs


def _thresholds(flag: str, given: list[str] | None, *, needs_name: bool = False) -> dict[str, float]:
    thresholds: dict[str, float] = {}
    for text in given or ():
        name, named, number = text.rpartition("=")
        try:
            share = float(number)
        except ValueError:
            raise InputError(f'{flag} "{text}" does not end in a share. Write it as NAME=0.8.') from None
        if needs_name and not named:
            raise InputError(f'{flag} "{text}" names no model. Write it as NAME={text}, or use --min-accuracy.')
        if thresholds.setdefault(name if named else "*", share) is not share:
            raise InputError(f'{flag} "{text}" sets a threshold for the second time. Give it once.')
    return thresholds


COMMANDS = (compare, gate, leaderboard)
