"""Which ids have come before, in a few bytes each."""

from array import array


class SeenIds:
    """A set is quickest, but takes some 100 MB for a million ids, so later ones are hashes in one open table."""

    def __init__(self, in_set: int = 100_000) -> None:
        self._first: set[str] = set()
        self._in_set = in_set
        self._slots = array("q", [0]) * 1024
        self._room = 512

    def add(self, name: str) -> bool:
        """Whether the name, or very rarely another with its hash, was there already."""
        if name in self._first:
            return True
        if len(self._first) < self._in_set:
            self._first.add(name)
            return False
        if self._put(hash(name) or 1):
            return True
        self._room -= 1
        if not self._room:
            old = self._slots
            self._slots, self._room = array("q", [0]) * (2 * len(old)), len(old) // 2
            for code in filter(None, old):
                self._put(code)
        return False

    def _put(self, code: int) -> bool:
        slots = self._slots
        # Negative indexes wrap around.
        n = code % len(slots)
        while found := slots[n]:
            if found == code:
                return True
            n -= 1
        slots[n] = code
        return False
