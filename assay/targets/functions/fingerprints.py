"""A digest of what a function object does: its code, and the code and values that it refers to."""

import dis
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from types import CodeType, FunctionType, MethodType, ModuleType

from assay.domain.ids import digest

_DEPTH = 40
_LIBRARY_STEP = 12
"""A library's objects lead to all its state, so they are followed only a few steps: to a client's model, say."""
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_ADDRESS = re.compile(r"\b0x[0-9a-f]+", re.IGNORECASE)


def fingerprint(function: object) -> str:
    return _Walk().digest_of(function, _DEPTH)[:12]


class _Walk:
    def __init__(self) -> None:
        # Each object is held, so that no other can take its id.
        self._seen: dict[tuple[int, bool], tuple[object, str]] = {}

    def digest_of(self, value: object, depth: int) -> str:
        if value is None or isinstance(value, str | bytes | int | float):
            return ascii(value)
        if depth <= 0:
            return ""
        if (key := (id(value), depth > _DEPTH - _LIBRARY_STEP)) not in self._seen:
            self._seen[key] = value, "cycle"
            depth -= 1 if _is_users(type(value)) or type(value).__module__ == "builtins" else _LIBRARY_STEP
            if isinstance(value, partial):
                depth += _LIBRARY_STEP - 1
            parts = [self.digest_of(part, depth) for part in _parts_of(value)]
            ordered = sorted(parts) if isinstance(value, set | frozenset) else parts
            self._seen[key] = value, digest(type(value).__qualname__, *ordered)
        return self._seen[key][1]


def _parts_of(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield from (part for pair in list(value.items()) for part in pair)
    elif isinstance(value, list | tuple | set | frozenset):
        yield from list(value)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, staticmethod | classmethod | property):
        yield value.fget if isinstance(value, property) else value.__func__
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, FunctionType):
        yield from _parts_of_function(value)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if _is_users(value):
            yield {name: one for name, one in list(vars(value).items()) if not name.startswith("__")}
    elif isinstance(value, type):
        yield value.__qualname__
        if _is_users(value):
            own = vars(value).items()
            yield {name: one for name, one in own if isinstance(one, FunctionType) or not name.startswith("__")}
            yield value.__bases__
    else:
        yield from _parts_of_instance(value)


def _parts_of_function(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # It is not bound yet.
            yield cell.cell_contents
    if _is_library(function.__code__.co_filename):
        yield function.__qualname__
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    yield {name: function.__globals__[name] for name in _names_in(function.__code__) if name in function.__globals__}


def _parts_of_instance(value: object) -> Iterator[object]:
    yield type(value)
    own, state = _is_users(type(value)), getattr(value, "__dict__", None)
    if isinstance(state, dict):
        yield from (pair for pair in list(state.items()) if own or pair[0] == "__wrapped__" or pair[0][:1] != "_")
    if own:
        yield [getattr(value, name, None) for name in getattr(type(value), "__slots__", ())]
    with suppress(Exception):  # Few objects are arrays, and anything may fail to describe itself.
        yield blake2b(memoryview(value)).hexdigest() if "O" not in memoryview(value).format else ""  # type: ignore[arg-type]
    with suppress(Exception):
        yield "" if own else _ADDRESS.sub("", repr(value))


def _names_in(code: CodeType) -> Iterator[str]:
    """Not `co_names`, which has attributes too: `reply.text` does not refer to a notebook's variable `text`."""
    yield from (one.argval for one in dis.get_instructions(code) if one.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_users(owner: type | ModuleType) -> bool:
    name = owner.__name__ if isinstance(owner, ModuleType) else str(owner.__module__)
    package = name.partition(".")[0]
    if package in sys.stdlib_module_names or package == "assay":
        return False
    return not _is_library(getattr(sys.modules.get(name), "__file__", None) or "")


def _is_library(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file or file.startswith((_STANDARD_LIBRARY, "<frozen"))
