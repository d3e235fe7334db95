"""What every command does when the reader of its output leaves, as `head` does."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class ReaderLeftError(Exception):
    """Not an `OSError`, which Typer and rich would turn into status 1, the status of an incomplete run."""


class _Results(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Or Python would fail again, on what is left in the buffer, as it exits.
            _discard(self)
            if isinstance(error, BrokenPipeError):
                raise ReaderLeftError from None
            raise


class _Messages(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            # A run goes on when nobody reads its progress, since the calls in flight are paid for.
            _discard(self)
            return super().write(data)


def _discard(file: io.FileIO) -> None:
    with io.FileIO(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), file.fileno())


def _reopened(stream: TextIO | None, kind: type[io.FileIO]) -> TextIO:
    if stream is None:  # The shell closed it, as with `>&-`.
        return io.TextIOWrapper(kind(os.devnull, "w"), "utf-8")
    prompt = bool(stream.line_buffering) or getattr(stream, "write_through", False)
    buffer = io.BufferedWriter(kind(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=prompt)


@contextmanager
def ending_quietly_on_a_closed_pipe() -> Iterator[None]:
    """Exits with 141, as SIGPIPE would. The signal itself would skip clean-up, and a closed socket also sends it."""
    sys.stdout, sys.stderr = _reopened(sys.stdout, _Results), _reopened(sys.stderr, _Messages)
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except ReaderLeftError:
        sys.exit(141)
