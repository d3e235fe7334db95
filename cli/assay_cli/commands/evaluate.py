"""Commands that start work: demo, run, judge and rejudge."""

import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer
from typer import Argument, Option

import assay
from assay.client.options import JUDGE_HELP, RejudgeOptions, RepliesOptions, RunOptions
from assay.domain.vocabulary import Outcome, RunState
from assay_cli.commands.flags import with_flags
from assay_cli.commands.options import RunName
from assay_cli.commands.results import show_screen
from assay_cli.output import print_result, say, warn, write_json

if TYPE_CHECKING:
    from assay.v1.domain_pb2 import Progress
    from assay.v1.runs_pb2 import Run

AsJson = Annotated[bool, Option("--json", help="Print the report, or the estimate, as JSON.")]
_MODEL_HELP = (
    "The model to ask: provider/name, a name at --base-url, an alias or @GROUP from assay.toml, "
    "or python:MODULE:FUNCTION. Repeat it for more."
)


def demo() -> None:
    """Try Assay on a bundled sample, with no key and no network."""
    from assay.domain.ids import digest
    from assay.sample import demo_rows

    def submit(client: "assay.Client") -> "Run":
        rows = list(demo_rows())
        try:
            return client.judge(rows, name="demo", judge="lexical", wait=False)
        except assay.ConflictError:
            return client.judge(rows, name=f"demo-{digest(rows)[:6]}", judge="lexical", wait=False)

    say(
        "The items are a model-written sample, not the CREA-Eval data set. Models named sim/… are simulated, "
        "and so are their prices: nothing is spent."
    )
    _carry_out(submit, quiet=True, then=_write_demo_report)


def _write_demo_report(client: "assay.Client", run: "Run") -> None:
    from assay.private import make_folder, restrict
    from assay.settings import load_settings

    # Not in the working folder, which may be a checkout, or hold a file of that name.
    path = load_settings().folder / "demo.html"
    with suppress(OSError):  # Writing the file then names the cause.
        make_folder(path.parent)
    client.write_report(run.name, path, grading=run.latest_grading)
    restrict(path)
    say(f"The report as a page: {path.as_uri()}", "bold")


@with_flags
def run(
    items: Annotated[
        list[Path], Argument(metavar="ITEMS", help="Files of questions, bench:NAME, board:NAME or hf://datasets/…")
    ],
    models: Annotated[list[str], Option("--model", metavar="MODEL", help=_MODEL_HELP)],
    as_json: AsJson = False,
    **options: Unpack[RunOptions],
) -> None:
    """Ask models your questions, and score their replies. Run it again to finish what is missing."""
    from assay.client.arguments import board_in

    if board := board_in(items):
        from assay_cli.commands.board_runs import run_board

        run_board(board, models, options, _follow, as_json)
        return
    _carry_out(lambda client: client.run(items, models, wait=False, **options), as_json=as_json)


@with_flags
def judge(
    replies: Annotated[
        list[Path],
        Argument(metavar="REPLIES", help="Files of replies. If they answer a benchmark, put bench:NAME first."),
    ],
    as_json: AsJson = False,
    **options: Unpack[RepliesOptions],
) -> None:
    """Judge and score replies that already exist."""
    _carry_out(lambda client: client.judge(replies, wait=False, **options), as_json=as_json, asks_models=False)


@with_flags
def rejudge(
    run: RunName,
    judge: Annotated[str, Option(metavar="JUDGE", help=JUDGE_HELP)],
    shadow: Annotated[
        bool, Option("--shadow", help="Keep reporting the present grading, until `assay promote`.")
    ] = False,
    as_json: AsJson = False,
    **options: Unpack[RejudgeOptions],
) -> None:
    """Judge a run's stored replies with another judge. The new verdicts are a grading, kept beside the earlier ones."""
    _carry_out(
        lambda client: client.rejudge(run, judge, shadow=shadow, wait=False, **options),
        as_json=as_json,
        asks_models=False,
    )


def _carry_out(
    submit: Callable[["assay.Client"], "Run"],
    *,
    as_json: bool = False,
    asks_models: bool = True,
    quiet: bool = False,
    then: Callable[["assay.Client", "Run"], None] = lambda client, run: None,
) -> None:
    """Submit, follow to the end, and print the report. For a dry run, print the estimate."""
    from assay_cli.tables.estimate import print_estimate
    from assay_cli.tables.runs import closing_lines, scored

    # Imported before the redirection below, as a console decides on colours when it is made.
    from assay_cli.terminal import results  # noqa: F401

    with assay.Client(on_notice=(lambda _: None) if quiet else warn) as client:
        # A function that is being asked may print.
        with redirect_stdout(sys.stderr):
            run = submit(client)
            progress = None if run.HasField("estimate") else _follow(client, run.name, quiet)
        if progress is None:
            say(f"Dry run: {run.name}. Nothing was stored and nothing was called.", "bold")
            print_result(run.estimate, print_estimate, as_json)
            return
        on_screen = not as_json and scored(progress) > 0
        if as_json:
            write_json(client.report(run.name, grading=run.latest_grading), indent=True)
        elif on_screen:
            show_screen(client, client.report(run.name, grading=run.latest_grading))
        failed = client.answers(run.name, grading=run.latest_grading, outcomes=Outcome.GENERATION_FAILED)
        replies_lost = bool(progress.failed) and not asks_models and next(failed, None) is not None
        for line in closing_lines(progress, replies_lost=replies_lost, spending_shown=on_screen):
            say(line)
        if run.nothing_asked:
            say("Nothing was asked, so these scores are of earlier replies. Another --name asks again.", "yellow")
        then(client, run)
    if progress.state != RunState.COMPLETE:
        raise typer.Exit(1)


def _follow(client: "assay.Client", run: str, quiet: bool = False) -> "Progress":
    from assay.store.failures import DISK_FULL
    from assay_cli.terminal import show_progress

    try:
        if not quiet:
            say(f"Run: {run}", "bold")
        updates = client.follow(run)
        return show_progress(updates if client.server else _loading_meanwhile(updates), log=not quiet)
    except KeyboardInterrupt:
        if client.server:
            say(f"The run goes on at {client.server}. To stop it: assay cancel {shlex.quote(run)}")
        elif DISK_FULL in client.status(run).progress.notices:
            say("Stopping. Replies that still find no room are lost. Once there is space, the same command goes on.")
        else:
            say(
                "Stopping. Every reply that arrives is stored, and the same command finishes the run. "
                "Ctrl-C again abandons the calls in flight."
            )
        raise typer.Exit(130) from None


def _loading_meanwhile(updates: Iterable["Progress"]) -> Iterator["Progress"]:
    """A run that waits for its models has time to spare for the closing screen's slowest import."""
    began = time.monotonic()
    for progress in updates:
        yield progress
        if progress.state == RunState.RUNNING and time.monotonic() - began > 1:
            import_module("scipy.special")
