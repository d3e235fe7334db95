"""What a database's error means: that it may pass, that the disk is full, or that no retry can help."""

import re
import sqlite3

from assay.errors import DatabaseFailedError, UnavailableError
from assay.messages import msg

DISK_FULL = msg(
    "The database's disk is full, so nothing more is asked. Free some space there, and the run goes on "
    "by itself. Until then, the replies that have arrived are kept in memory."
)

# A quota or a limit on a file's size reaches us as an I/O error.
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC", "SQLITE_IOERR_SHMSIZE")
_NO_ROOM = re.compile("No space left on device|Disk quota exceeded|File too large")
_PASSING_STATES = ("08", "25P03", "40", "53000", "53200", "53300", "55006", "55P03", "57P01", "57P02", "57P03", "57P05")
"""PostgreSQL's codes for a lost connection, a deadlock, a lack of memory or connections, a lock and a restart."""
_CANCELLED_STATE = "57014"
# libpq gives no code for a connection that was refused.
_REFUSED_LOGIN = re.compile(
    r'(database|role) ".*" does not exist|authentication failed|no password supplied|pg_hba\.conf'
    r"|not permitted to log in|permission denied for database|certificate verify failed|does not support SSL"
)


class DatabaseBusyError(UnavailableError):
    """The database is locked or away, which may pass."""


class StatementCancelledError(DatabaseBusyError):
    """By an operator, which passes, or by `statement_timeout`, which may happen every time."""


class DatabaseFullError(DatabaseBusyError):
    """A write found no room, which passes when somebody makes some."""


def failure_of(error: BaseException | None, name: str) -> UnavailableError:
    """`error` is the driver's, and `name` the database's."""
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    said = f"The database {name} cannot be used: {cause}."
    state = getattr(error, "sqlstate", None) or ""
    if getattr(error, "sqlite_errorname", "") in _SQLITE_FULL or state == "53100" or (state and _NO_ROOM.search(cause)):
        return DatabaseFullError(f"The database {name} cannot be written: {cause}. Free some space on its disk.")
    if state == _CANCELLED_STATE:
        return StatementCancelledError(said)
    if isinstance(error, sqlite3.Error):
        passes = "locked" in cause
    elif state:
        passes = state.startswith(_PASSING_STATES)
    elif _REFUSED_LOGIN.search(str(error)):
        return DatabaseFailedError(f"{said} Correct ASSAY_DATABASE_URL, or the login.", "it refuses the server's login")
    else:
        passes = "number of parameters" not in cause
    return DatabaseBusyError(said) if passes else DatabaseFailedError(said, cause)
