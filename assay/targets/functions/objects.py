"""Function objects that a script hands to `client.run`. They reach the embedded services only in memory."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from inspect import iscoroutinefunction
from weakref import WeakValueDictionary

from assay.targets.functions import Function
from assay.targets.functions.fingerprints import fingerprint


@dataclass
class Given:
    function: Function
    version: str

    @property
    def is_async(self) -> bool:
        return iscoroutinefunction(self.function) or iscoroutinefunction(type(self.function).__call__)


_submitted: ContextVar[Mapping[str, Given]] = ContextVar("submitted")
_held: WeakValueDictionary[tuple[str, str], Given] = WeakValueDictionary()
_version_after_a_run: dict[str, str] = {}


@contextmanager
def submitting(functions: Mapping[str, Function], keep: list[Given]) -> Iterator[None]:
    """In this block and thread, the names stand for the functions. Workers find them for as long as `keep` lives."""
    given = {}
    for name, function in functions.items():
        state = fingerprint(function)
        version = _version_after_a_run.get(state, state)
        given[name] = _held[name, version] = Given(function, version)
    keep.extend(given.values())
    token = _submitted.set(given)
    try:
        yield
    finally:
        _submitted.reset(token)
        # What a function does to its own cache or counter is no edit, and must not keep its run from going on.
        for one in given.values():
            _version_after_a_run.setdefault(fingerprint(one.function), one.version)


def submitted(name: str) -> Given | None:
    return _submitted.get({}).get(name)


def held(name: str, version: str) -> Given | None:
    return _held.get((name, version))
