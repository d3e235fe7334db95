"""The command line's entry point: its commands, and how errors become exit statuses."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from assay.errors import AssayError, InputError
from assay_cli.commands import (
    access,
    answers,
    audit,
    authoring,
    backbone,
    comparisons,
    doctor,
    evaluate,
    gradings,
    item_health,
    item_review,
    items,
    overrides,
    probes,
    profiles,
    replay,
    results,
    runs,
    set_aside,
    subscriptions,
    upkeep,
    view,
)
from assay_cli.output import say

app = typer.Typer(
    help="Ask language models questions, judge the replies and analyse the scores.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *(evaluate.demo, evaluate.run, evaluate.judge, evaluate.rejudge),
    results.report,
    view.view,
    *profiles.COMMANDS,
    *comparisons.COMMANDS,
    *item_health.COMMANDS,
    *replay.COMMANDS,
    *answers.COMMANDS,
    results.watch,
    *authoring.COMMANDS,
    *audit.COMMANDS,
    *probes.COMMANDS,
    *(overrides.override, overrides.revisions),
    *(runs.runs, runs.status, runs.cancel),
    *subscriptions.COMMANDS,
    *gradings.COMMANDS,
    *upkeep.COMMANDS,
    *access.COMMANDS,
    *set_aside.COMMANDS,
    *doctor.COMMANDS,
    *(backbone.up, backbone.serve),
)
for command in _COMMANDS:
    if isinstance(command, typer.Typer):
        app.add_typer(command)
    else:
        app.command()(command)
for command in item_review.COMMANDS:
    items.app.command()(command)
app.add_typer(items.app, name="items")


def _show_version(wanted: bool) -> None:
    if wanted:
        from assay.version import installed_version

        print("assay", installed_version())
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def _collect_garbage_less() -> None:
    """Only for a process of our own: a program that imports Assay keeps its settings."""
    # The calls in flight alone pass the default of 700 objects, so each pass would walk them and free nothing.
    gc.set_threshold(20_000)
    # Python's last passes walk every imported module, to free memory that the system is about to take back.
    atexit.register(gc.freeze)


def main() -> None:
    _collect_garbage_less()
    # gRPC's core writes its own diagnostics to standard error, beside the one message that we give.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        for argument in sys.argv[1:]:
            if argument.encode(errors="replace").decode() != argument:
                raise InputError(f"The argument {argument!a} is not valid UTF-8. Rename it.")
        app(prog_name="assay")
    except AssayError as error:
        say(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        place = error.filename or "the output, or a temporary file (see TMPDIR)"
        say(f"Error: Cannot write {place}: {error.strerror}. Free some space, then run the same command again.", "red")
        sys.exit(1)
