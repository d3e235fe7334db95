"""Commands that put a judge to the test: probe and spot-check."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import assay
from assay.client.options import JudgeOptions, ProbeOptions
from assay.domain.vocabulary import RunState
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_result, say, warn

Judge = Annotated[str, Option("--judge", metavar="JUDGE", help="A model, a plugin or lexical.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="Another seed draws another sample.")]


@with_flags
def probe(
    judge: Judge,
    items: Annotated[list[Path] | None, Argument(metavar="[ITEMS]...", help="Files of questions.")] = None,
    run: Annotated[str, Option(metavar="RUN", help="Use this run's items in place of files.")] = "",
    limit: Annotated[
        int, Option(metavar="N", min=1, help="How many items to use. Each gives three to seven made-up replies.")
    ] = 50,
    seed: Seed = 0,
    with_rules: Annotated[bool, Option("--with-rules", help="Let the rules go first, as they do in a run.")] = False,
    as_json: options.AsJson = False,
    **flags: Unpack[ProbeOptions],
) -> None:
    """Test a judge on made-up replies that are built to fool it."""
    from assay_cli.tables.probes import print_probes
    from assay_cli.terminal import show_progress

    with _resumable() as client:
        report = client.probe(
            items or (),
            judge=judge,
            run=run,
            limit=limit,
            seed=seed,
            with_rules=with_rules,
            follower=show_progress,
            **flags,
        )
    print_result(report, print_probes, as_json)
    _fail_if_partial(report.run, report.state)


@with_flags
def spot_check(
    run: options.RunName,
    judge: Judge,
    size: Annotated[int, Option(metavar="N", min=1, help="Verdicts to check.")] = 100,
    seed: Seed = 0,
    grading: options.Grading = "",
    as_json: options.AsJson = False,
    **flags: Unpack[JudgeOptions],
) -> None:
    """Have a judge re-check some verdicts that the rules gave."""
    from assay_cli.tables.probes import print_spot_check
    from assay_cli.terminal import show_progress

    with _resumable() as client:
        check = client.spot_check(
            run, judge=judge, size=size, seed=seed, grading=grading, follower=show_progress, **flags
        )
    print_result(check, print_spot_check, as_json)
    _fail_if_partial(check.run, check.state)


@contextmanager
def _resumable() -> Iterator["assay.Client"]:
    with assay.Client(on_notice=warn) as client:
        try:
            yield client
        except KeyboardInterrupt:
            going_on = f"The judging goes on at {client.server}. " if client.server else "Stopping. "
            say(f"{going_on}The same command takes it up again.")
            raise typer.Exit(130) from None


def _fail_if_partial(run: str, state: str) -> None:
    if state != RunState.COMPLETE:
        say(f"The run {run} is {state}, so the figures are partial. The same command finishes it.")
        raise typer.Exit(1)
