"""Folders and files that no other account can open."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def restrict(path: Path) -> None:
    """Take every right from other accounts, if the path exists and is this account's alone to decide on."""
    # A read-only disk, or one without modes, refuses.
    with suppress(OSError):
        found = path.stat()
        # A sticky folder, such as /tmp, is everybody's even where root owns it.
        if found.st_mode & _OTHERS and not found.st_mode & stat.S_ISVTX and _is_ours(found):
            path.chmod(stat.S_IMODE(found.st_mode) & ~_OTHERS)


def print_secret(text: str) -> None:
    """To standard output, which may have been sent to a log that every account can read."""
    with suppress(OSError):
        found = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(found.st_mode) and _is_ours(found):
            os.fchmod(sys.stdout.fileno(), stat.S_IMODE(found.st_mode) & ~_OTHERS)
    print(text, flush=True)


def _is_ours(found: os.stat_result) -> bool:
    return os.name == "posix" and found.st_uid == os.geteuid()


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    restrict(folder)


def make_file(file: Path) -> None:
    """An empty one, unless it exists. It is private from the start, since whoever has opened a file keeps it."""
    # Closing a file that exists would drop this process's SQLite locks on it.
    with suppress(FileExistsError):
        file.touch(mode=0o600, exist_ok=False)
    restrict(file)
