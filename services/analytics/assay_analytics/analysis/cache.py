"""An LRU cache with a limit in bytes, in which concurrent callers share one computation."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import RLock
from typing import Generic, TypeVar

from cachetools import LRUCache

T = TypeVar("T")


class Cache(Generic[T]):
    """Holds one value for each key. A value is valid while its stamp, which is a version, stays the same.

    The newest value stays even if it alone is over the limit. Otherwise the largest runs, which need the cache most,
    would never be kept.
    """

    def __init__(self, budget: int, size_of: Callable[[T], int]) -> None:
        self._lock = RLock()
        self._entries = LRUCache[Hashable, tuple[Hashable, T]](budget, lambda entry: min(size_of(entry[1]), budget))
        self._under_way: dict[tuple[Hashable, Hashable], Future[T]] = {}

    def find(self, key: Hashable, stamp: Hashable) -> T | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry[1] if entry and entry[0] == stamp else None

    def latest(self, key: Hashable) -> T | None:
        """Whatever its stamp, for a caller that can bring it up to date."""
        with self._lock:
            entry = self._entries.get(key)
        return entry[1] if entry else None

    def put(self, key: Hashable, value: T | None) -> None:
        """Without a stamp. None removes the value."""
        with self._lock:
            self._entries.pop(key, None)
            if value is not None:
                self._entries[key] = None, value

    def get(self, key: Hashable, stamp: Hashable, compute: Callable[[], T]) -> T:
        """Callers who ask at the same time share one computation, and its failure."""
        own: Future[T] = Future()
        with self._lock:
            if (found := self.find(key, stamp)) is not None:
                return found
            shared = self._under_way.setdefault((key, stamp), own)
        if shared is not own:
            return shared.result()
        try:
            value = compute()
            with self._lock:
                self._entries[key] = stamp, value
            own.set_result(value)
            return value
        except BaseException as error:
            own.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._under_way[key, stamp]
