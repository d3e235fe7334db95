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
from assay_cli.help.headings import COMMANDS
from assay_cli.help.layout import Command, Group
from assay_cli.output import say
from assay_cli.pipes import ending_quietly_on_a_closed_pipe


def build_app(words: Sequence[str] | None = None) -> typer.Typer:
    """Given a command line, only the command in it is loaded and gets its flags, as those are slow to build."""
    app = typer.Typer(
        help="Ask language models questions, judge the replies and analyse the scores.",
        cls=Group,
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    modules = {name: module for listed in COMMANDS.values() for name, module in listed.items()}
    for name in [words[0]] if words and words[0] in modules else modules:
        command = getattr(import_module(f"assay_cli.commands.{modules[name]}"), name.replace("-", "_"))
        is_group = isinstance(command, typer.Typer)
        if words is not None and name not in words:
            # It is only a line of `assay --help`.
            app.command(name, help=command.info.help if is_group else command.__doc__)(lambda: None)
        elif is_group:
            for subcommand in command.registered_commands:
                subcommand.cls = Command
            app.add_typer(command, cls=Group)
        else:
            app.command(cls=Command)(command)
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

    def after_the_start(_phase: str, _details: object) -> None:
        # The calls in flight alone pass the default of 700 objects, so each pass would walk them and free nothing.
        gc.set_threshold(20_000)

    # The imports make a quarter of a million objects, and next to no garbage.
    gc.set_threshold(400_000)
    gc.callbacks.append(after_the_start)
    # Python's last passes walk every imported module, to free memory that the system is about to take back.
    atexit.register(gc.freeze)


def _carry_out(words: Sequence[str]) -> int:
    """Gives the exit status."""
    for word in words:
        if word.encode(errors="replace").decode() != word:
            raise InputError(f"The argument {word!a} is not valid UTF-8. Rename it.")
    try:
        return build_app(words)(prog_name="assay", standalone_mode=False) or 0
    except typer.TyperException as error:
        message, context = error.format_message(), getattr(error, "ctx", None)
        # Typer raises the help of a group that was given no command.
        if message.startswith("Usage:"):
            print(message, file=sys.stderr)
        else:
            message = " ".join(message.replace("Value error, ", "").split())
            stop = "" if message.endswith((".", "?", "?)")) else "."
            say(f"Error: {message}{stop} See `{context.command_path if context else 'assay'} --help`.", "red")
        return error.exit_code
    except typer.Abort:
        raise AssayError("The input ended too early.") from None


def main() -> None:
    _collect_garbage_less()
    # gRPC's core writes its own diagnostics to standard error, beside the one message that we give.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        with ending_quietly_on_a_closed_pipe():
            sys.exit(_carry_out(sys.argv[1:]))
    except AssayError as error:
        say(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        place = error.filename or "the output, or a temporary file (see TMPDIR)"
        say(f"Error: Cannot write {place}: {error.strerror}. Free some space, then run the same command again.", "red")
        sys.exit(1)
