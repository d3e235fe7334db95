"""An LRU cache with a limit in bytes, in which concurrent callers share one computation."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import Lock
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class _Entry(NamedTuple, Generic[T]):
    stamp: Hashable
    value: T
    size: int


class Cache(Generic[T]):
    """Holds one value for each key. A value is valid while its stamp, which is a version, stays the same.

    The newest value stays even if it alone is over the limit. Otherwise the largest runs, which need the cache most,
    would never be kept.
    """

    def __init__(self, budget: int, size_of: Callable[[T], int]) -> None:
        self._budget, self._size_of = budget, size_of
        self._lock = Lock()
        self._entries: dict[Hashable, _Entry[T]] = {}
        self._size = 0
        self._under_way: dict[tuple[Hashable, Hashable], Future[T]] = {}

    def find(self, key: Hashable, stamp: Hashable) -> T | None:
        with self._lock:
            return self._find(key, stamp)

    def get(self, key: Hashable, stamp: Hashable, compute: Callable[[], T]) -> T:
        """Callers who ask at the same time share one computation, and its failure."""
        own: Future[T] = Future()
        with self._lock:
            if (found := self._find(key, stamp)) is not None:
                return found
            shared = self._under_way.setdefault((key, stamp), own)
        if shared is not own:
            return shared.result()
        try:
            value = compute()
            self._keep(key, _Entry(stamp, value, self._size_of(value)))
            own.set_result(value)
            return value
        except BaseException as error:
            own.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._under_way[key, stamp]

    def _find(self, key: Hashable, stamp: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry is None or entry.stamp != stamp:
            return None
        self._entries[key] = self._entries.pop(key)
        return entry.value

    def _keep(self, key: Hashable, entry: _Entry[T]) -> None:
        with self._lock:
            if old := self._entries.pop(key, None):
                self._size -= old.size
            self._entries[key] = entry
            self._size += entry.size
            while self._size > self._budget and len(self._entries) > 1:
                self._size -= self._entries.pop(next(iter(self._entries))).size
