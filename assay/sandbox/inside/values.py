"""Values as JSON, on their way from a reply's code to the tests. Reading one can build nothing but plain data."""

import array
import collections
import datetime
import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

_Form = tuple[Callable[[Any], Any], Callable[[Any], Any]]


def _listed(kind: Any) -> _Form:
    return list, kind


def _paired(kind: Any) -> _Form:
    return lambda value: list(value.items()), lambda pairs: kind(dict(pairs))


def _fields(kind: Any, names: str) -> _Form:
    return lambda value: [getattr(value, name) for name in names.split()], lambda parts: kind(*parts)


def _text(write: Callable[[Any], str], read: Callable[[str], Any]) -> _Form:
    return lambda value: [write(value)], lambda parts: read(parts[0])


# How each type is taken apart and put together. A subclass travels as its base, without an `__eq__` of its own.
_FORMS: dict[type, _Form] = {
    int: _text(hex, lambda text: int(text, 16)),
    **{kind: _listed(kind) for kind in (list, tuple, set, frozenset, bytes, bytearray, collections.deque)},
    **{kind: _paired(kind) for kind in (dict, collections.Counter, collections.OrderedDict)},
    **{kind: _text(kind.isoformat, kind.fromisoformat) for kind in (datetime.date, datetime.time, datetime.datetime)},
    datetime.timedelta: _fields(datetime.timedelta, "days seconds microseconds"),
    complex: _fields(complex, "real imag"),
    range: _fields(range, "start stop step"),
    Fraction: _fields(Fraction, "numerator denominator"),
    Decimal: _text(str, Decimal),
    type({}.keys()): (list, lambda keys: dict.fromkeys(keys).keys()),
    type({}.items()): (list, lambda pairs: dict(pairs).items()),
    array.array: (lambda value: [value.typecode, *value], lambda parts: array.array(parts[0], parts[1:])),
    collections.defaultdict: (
        lambda value: [value.default_factory, *value.items()],
        lambda parts: collections.defaultdict(parts[0], parts[1:]),
    ),
}
_READERS = {kind.__name__: read for kind, (_, read) in _FORMS.items()}
_TYPES = {kind.__name__: kind for kind in (*_FORMS, bool, str, float, type(None))}


def encode(value: Any, handle: Callable[[Any], Any], given: Mapping[int, int]) -> Any:
    """`handle` gives what stands for any other object. `given` numbers, by id, those that the tests have too."""
    if value is None or isinstance(value, bool | str | float) or (isinstance(value, int) and value.bit_length() < 64):
        return value
    return ["given", given[id(value)]] if id(value) in given else encode_contents(value, handle, given)


def encode_contents(value: Any, handle: Callable[[Any], Any], given: Mapping[int, int]) -> Any:
    if type(value) is type and _TYPES.get(value.__name__) is value:
        return ["type", value.__name__]
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic):
        return encode(value.item(), handle, given)
    if numpy and isinstance(value, numpy.ndarray):
        return ["ndarray", encode(value.tolist(), handle, given)]
    for kind in type(value).__mro__:
        if kind in _FORMS:
            # Tests may read a named tuple by its fields.
            named = ["named", list(value._fields)] if kind is tuple and hasattr(value, "_fields") else []
            return [*(named or [kind.__name__]), *(encode(part, handle, given) for part in _FORMS[kind][0](value))]
    return ["object", handle(value)]


def decode(value: Any, remote: Callable[[Any], Any], given: Mapping[int, Any]) -> Any:
    if not isinstance(value, list):
        return value
    form, *parts = value
    if form == "object":
        return remote(parts[0])
    if form in ("given", "type"):
        return given[parts[0]] if form == "given" else _TYPES[parts[0]]
    if form == "ndarray":
        return __import__("numpy").array(decode(parts[0], remote, given))
    if form == "named":
        named = collections.namedtuple("named", parts[0], rename=True)  # type: ignore[misc]
        return named(*(decode(part, remote, given) for part in parts[1:]))
    return _READERS[form]([decode(part, remote, given) for part in parts])
