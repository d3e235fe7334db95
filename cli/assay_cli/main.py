"""The command line's entry point: its commands, and how errors become exit statuses."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from assay.errors import AssayError, InputError
from assay_cli.output import say

# Each module of `assay_cli.commands` with its commands or groups, in the order of `assay --help`.
_COMMANDS = {
    "evaluate": ["demo", "run", "judge", "rejudge"],
    "benchmarks": ["benchmarks"],
    "results": ["report"],
    "view": ["view"],
    "profiles": ["profile", "portfolio"],
    "comparisons": ["compare", "gate", "leaderboard"],
    "boards": ["board"],
    "item_health": ["item-health"],
    "replay": ["replay"],
    "answers": ["answers", "export"],
    "failures": ["failures"],
    "subscriptions": ["watch", "republish", "subscriptions"],
    "authoring": ["author"],
    "audit": ["audit", "sample", "label"],
    "probes": ["probe", "spot-check"],
    "overrides": ["override", "review-key", "revisions"],
    "runs": ["runs", "status", "cancel"],
    "gradings": ["promote", "swap"],
    "upkeep": ["archive", "restore", "delete"],
    "access": ["share", "nats-login", "token"],
    "set_aside": ["nats-users", "nats-consumers", "set-aside"],
    "doctor": ["doctor"],
    "backbone": ["up", "serve"],
    "items": ["items"],
}


def build_app(words: Sequence[str] | None = None) -> typer.Typer:
    """Given a command line, only the command in it is loaded and gets its flags, as those are slow to build."""
    app = typer.Typer(
        help="Ask language models questions, judge the replies and analyse the scores.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    modules = {name: module for module, names in _COMMANDS.items() for name in names}
    for name in [words[0]] if words and words[0] in modules else modules:
        command = getattr(import_module(f"assay_cli.commands.{modules[name]}"), name.replace("-", "_"))
        is_group = isinstance(command, typer.Typer)
        if words is not None and name not in words:
            # It is only a line of `assay --help`.
            app.command(name, help=command.info.help if is_group else command.__doc__)(lambda: None)
        elif is_group:
            app.add_typer(command)
        else:
            app.command()(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from assay.version import installed_version

        print("assay", installed_version())
        raise typer.Exit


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
        build_app(sys.argv[1:])(prog_name="assay")
    except AssayError as error:
        say(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        place = error.filename or "the output, or a temporary file (see TMPDIR)"
        say(f"Error: Cannot write {place}: {error.strerror}. Free some space, then run the same command again.", "red")
        sys.exit(1)
