"""Commands about runs: runs, status and cancel."""

import shlex
from typing import Annotated

from typer import Option

import assay
from assay.domain.vocabulary import RunState
from assay_cli.commands import options
from assay_cli.output import print_result, say


def runs(as_json: options.AsJson = False) -> None:
    """List the runs, newest first."""
    from assay_cli.tables.runs import print_runs

    with assay.Client() as client:
        print_result(list(client.runs()), print_runs, as_json, "There are no runs yet. `assay demo` makes one.")


def status(run: options.RunName, as_json: options.AsJson = False) -> None:
    """Show how far a run has come, and its gradings."""
    from assay_cli.tables.runs import print_status

    with assay.Client() as client:
        print_result(client.status(run), print_status, as_json)


def cancel(
    run: options.RunName,
    force: Annotated[bool, Option("--force", help="Abandon the calls in flight. They may still be billed.")] = False,
) -> None:
    """Stop a run. To resume it, repeat the command that started it."""
    with assay.Client() as client:
        state = client.cancel(run, force=force).progress.state
    if state == RunState.CANCELLING and not force:
        say(
            f'The run "{run}" is cancelling: it asks no more, and is cancelled once its calls in flight are stored. '
            f"To abandon them: assay cancel {shlex.quote(run)} --force"
        )
    else:
        say(f'The run "{run}" is cancelled. Its own command resumes it.')
