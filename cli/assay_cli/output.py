"""Results go to standard output, and messages to standard error. Importing this loads nothing heavy."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import assay
from assay_cli.wrapping import wrapped

if TYPE_CHECKING:
    from rich.console import Console

Result = TypeVar("Result")


def say(message: str, style: str = "") -> None:
    from assay_cli.tables.text import safe
    from assay_cli.terminal import messages

    # Standard error may go to a disk that is full, which a run waits out.
    with suppress(OSError):
        messages.print(wrapped(safe(message).plain), style=style, soft_wrap=True, markup=False, emoji=False)


def warn(notice: str) -> None:
    say(notice, "yellow")


def print_line(line: str) -> None:
    from assay_cli.tables.text import safe
    from assay_cli.terminal import results

    results.print(safe(line), soft_wrap=True)


def print_result(
    result: Result, as_tables: Callable[[Result, "Console"], None], as_json: bool, if_empty: str = ""
) -> None:
    from assay_cli.terminal import results

    if as_json:
        write_json(result, indent=True)
    elif if_empty and not result:
        say(if_empty)
    else:
        as_tables(result, results)


def write_json(value: Any, *, indent: bool = False) -> None:
    """It may hold dataclasses and protobuf messages."""
    import orjson

    layout = orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 * indent)
    # The lambda puts off the import of protobuf until a message is met.
    write_bytes(orjson.dumps(value, default=lambda message: assay.to_plain(message), option=layout))


def write_bytes(data: bytes) -> None:
    """As they are, with no wrapping, whatever the locale."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
