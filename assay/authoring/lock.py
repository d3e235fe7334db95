"""A file lock, so that only one command writes to a folder of authored items at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assay.domain.text import printable
from assay.errors import ConflictError, InputError

LOCK = ".lock"


@contextmanager
def locked(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Holds the folder until the block ends, or the process does."""
    shown = printable(os.fspath(folder))
    try:
        file = Path(folder, LOCK).open("ab")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{shown}: cannot write in the folder ({error.strerror}). Check its permissions.") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError(f"Another command is writing to {shown}. Wait for it to end, then try again.") from None
        yield
