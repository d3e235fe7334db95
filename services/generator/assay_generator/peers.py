"""Whether a generator is the only one of its database. Those of an SQLite file share a machine, so a lock can tell."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assay.private import make_file


@contextmanager
def joining(database_file: str) -> Iterator[Callable[[], bool]]:
    """Count this process in, before it takes any query. Gives a function that says whether it is alone now."""
    make_file(path := Path(f"{Path(database_file).resolve()}-generators"))
    with path.open("r+") as file:

        def is_alone() -> bool:
            try:
                # Unlike flock, lockf keeps the shared lock when the exclusive one is refused.
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return False
            fcntl.lockf(file, fcntl.LOCK_SH)
            return True

        fcntl.lockf(file, fcntl.LOCK_SH)
        yield is_alone
