"""What must be remembered of every row, in bounded memory."""

import sqlite3
import weakref

from assay.errors import InputError

IN_MEMORY = 100_000


class Ledger:
    """Texts by key. The first are kept in memory, and the rest in a temporary file that SQLite removes."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._rest: sqlite3.Connection | None = None

    def add(self, key: str, text: str = "") -> str | None:
        """Gives what the key already had, which then stands, or None if it is new."""
        if (earlier := self._first.get(key)) is not None:
            return earlier
        if len(self._first) < IN_MEMORY:
            self._first[key] = text
            return None
        try:
            self._rest = self._rest or self._opened()
            added = self._rest.execute("INSERT OR IGNORE INTO ledger VALUES (?, ?)", (key, text)).rowcount
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot keep the ids in a temporary file ({error}). Free space, or set TMPDIR.") from None
        return None if added else self.get(key)

    def get(self, key: str) -> str | None:
        if (text := self._first.get(key)) is not None or not self._rest:
            return text
        found = self._rest.execute("SELECT text FROM ledger WHERE key = ?", (key,)).fetchone()
        return str(found[0]) if found else None

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def _opened(self) -> sqlite3.Connection:
        # A generator that holds the ledger may be resumed, or collected, on another thread.
        rest = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, rest.close)
        rest.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384;"
            "CREATE TABLE ledger (key TEXT PRIMARY KEY, text TEXT) WITHOUT ROWID"
        )
        return rest
