"""Calls between the tests' process and the reply's.

Code in the tests' own process could read the expected values, patch the comparison or write the report. So it has a
process of its own, and all that it can do is answer calls. Requests are pickled; answers are not trusted, and are JSON.
"""

import builtins
import copy
import io
import json
import operator
import pickle
import reprlib
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

from .limits import FILES
from .values import decode, encode, encode_contents

_OPERATORS = "getitem setitem delitem add sub mul truediv floordiv mod pow matmul neg abs and or xor contains".split()  # noqa: SIM905
_COMPARISONS = ("eq", "lt", "le", "gt", "ge")
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, f"__{name}__") for name in (*_OPERATORS, *_COMPARISONS, "call")},
    **{name: getattr(builtins, name) for name in "getattr setattr iter next len bool str repr int float hash".split()},  # noqa: SIM905
    "instancecheck": lambda kind, value: isinstance(value, kind),
}


class Ended(BaseException):
    """The reply's process gives no more answers. It is no `Exception`, which a test may expect and catch."""


def serve(requests: BinaryIO, answers: BinaryIO, namespace: dict[str, Any]) -> None:
    """The reply's side."""
    objects: dict[int, Any] = {}

    def handle(value: Any) -> list[Any]:
        objects[id(value)] = value
        is_error = isinstance(value, type) and issubclass(value, Exception)
        return [id(value), type(value).__name__, _ancestry(value) if is_error else None]

    def send(*message: Any) -> None:
        answers.write(json.dumps(message).encode() + b"\n")
        answers.flush()

    def callback(number: int, *arguments: Any, **keywords: Any) -> Any:
        send("callback", number, encode((arguments, keywords), handle, {}))
        return answer_requests()

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, reference: Any) -> Any:
            form, number = reference
            if form == "object":
                return objects[number]
            if form == "iterator":
                return (value for (value,) in iter(lambda: callback(number), []))
            return lambda *arguments, **keywords: callback(number, *arguments, **keywords)

    def load(source: str) -> None:
        exec(compile(source, "reply", "exec"), namespace)

    operations = _OPERATIONS | {"load": load, "name": lambda name: eval(name, namespace)}

    def answer_requests() -> Any:
        while True:
            unpickler = Unpickler(io.BytesIO(pickle.load(requests)))
            try:
                operation, arguments, keywords = unpickler.load()
            except Exception as error:
                send("raised", [], failure(error, {}))
                continue
            if operation == "resume":
                return arguments[0]
            if operation == "throw":
                raise arguments[0]
            # Both sides' memos number the objects in a request alike, however deep they lie in its arguments.
            given = {n: one for n, one in unpickler.memo.copy().items() if _state(one) is not None}
            answer(partial(operations[operation], *arguments, **keywords), given)

    def answer(operation: Callable[[], Any], given: dict[int, Any]) -> None:
        numbers = {id(one): n for n, one in given.items()}
        before = {n: encode_contents(_state(one), handle, numbers) for n, one in given.items()}
        try:
            form, result = "returned", encode(operation(), handle, numbers)
        except Exception as error:
            form, result = "raised", failure(error, numbers)
        after = {n: encode_contents(_state(one), handle, numbers) for n, one in given.items()}
        send(form, [[n, state] for n, state in after.items() if state != before[n]], result)

    def failure(error: Exception, numbers: dict[int, int]) -> Any:
        return encode((_ancestry(type(error)), str(error)[:1000], error.args, vars(error)), handle, numbers)

    send("ready")
    answer_requests()


class Solution:
    """The tests' side."""

    def __init__(self, requests: BinaryIO, answers: BinaryIO) -> None:
        self._requests, self._answers = requests, answers
        self._objects: dict[int, Any] = {}
        self._errors: dict[str, type[Exception]] = {}
        self._callbacks: list[Callable[..., Any]] = []
        self.ended = False
        self.last_result = ""

    def ask(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        given = self._send(operation, arguments, keywords)
        while (answer := self.receive())[0] == "callback":
            its_arguments, its_keywords = decode(answer[2], self._remote, {})
            try:
                self._send("resume", [self._callbacks[answer[1]](*its_arguments, **its_keywords)], {})
            except Exception as error:
                self._send("throw", [error], {})
        form, changed, encoded = answer
        for number, state in changed:
            _update(given[number], decode(state, self._remote, given))
        result = decode(encoded, self._remote, given)
        if form == "raised":
            raise self._raised(*result)
        if operation == "call":
            self.last_result = "an object" if isinstance(result, Remote) else reprlib.repr(result)
        return result

    def receive(self) -> list[Any]:
        try:
            form, *rest = json.loads(self._answers.readline(FILES))
        except (ValueError, TypeError):
            self.ended = True
            raise Ended from None
        return [form, *rest]

    def _send(self, *request: Any) -> dict[int, Any]:
        """Returns what the reply may change in place, by number."""
        pickler = pickle.Pickler(buffer := io.BytesIO())
        pickler.persistent_id = self._reference  # type: ignore[method-assign]
        pickler.dump(request)
        try:
            self._requests.write(pickle.dumps(buffer.getvalue()))
            self._requests.flush()
        except BrokenPipeError:
            self.ended = True
            raise Ended from None
        return {n: one for n, one in pickler.memo.copy().values() if _state(one) is not None}

    def _reference(self, value: Any) -> tuple[str, int] | None:
        if isinstance(value, Remote):
            return "object", value._number
        if isinstance(value, Iterator):
            self._callbacks.append(lambda: next(([one] for one in value), []))
            return "iterator", len(self._callbacks) - 1
        if type(value).__name__ == "function" and value.__module__ == "solution":
            self._callbacks.append(value)
            return "function", len(self._callbacks) - 1
        return None

    def _remote(self, handle: list[Any]) -> Any:
        number, kind, ancestry = handle
        return self._error(ancestry) if ancestry else self._objects.setdefault(number, Remote(self, number, kind))

    def _raised(self, ancestry: list[list[str]], text: str, arguments: Any, fields: dict[str, Any]) -> Exception:
        kind = self._error(ancestry)
        error = kind.__new__(kind)
        error.args = arguments
        vars(error).update(fields)
        if str(error) != text:
            error.args = (text,)
        return error

    def _error(self, ancestry: list[list[str]]) -> type[Exception]:
        """The tests' own class, or else one of the same name and descent, so that they can catch it."""
        kind = Exception
        for module, name in reversed(ancestry):
            known: Any = getattr(sys.modules.get(module), "__dict__", {}).get(name)
            if issubclass(type(known), type) and issubclass(known, Exception) and known is not ExceptionGroup:
                kind = known
            else:
                kind = self._errors.setdefault(name, type(name, (kind,), {}))
        return kind


class Remote:
    """An object that stays in the reply's process. It compares only with others there, never with a test's value."""

    _solution: Solution
    _number: int
    _kind: str

    def __init__(self, solution: Solution, number: int, kind: str) -> None:
        vars(self).update(_solution=solution, _number=number, _kind=kind)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """It passes for an instance of the item's own class of that name, whose `__eq__` then reads its fields."""
        own = vars(sys.modules["solution"]).get(self._kind)
        return own if issubclass(type(own), type) and own.__module__ == "solution" else Remote  # type: ignore[return-value]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # NumPy would read memory at an address that the reply gives.
            raise AttributeError(name)
        return self._solution.ask("getattr", self, name)

    def __deepcopy__(self, memo: object) -> Any:
        return self._solution.ask("call", copy.deepcopy, self)


def _forwarding(operation: str) -> Callable[..., Any]:
    def method(self: Remote, /, *arguments: Any, **keywords: Any) -> Any:
        ask = self._solution.ask
        # As in `abs(result - expected) < 1e-6`, these would hand the reply the expected value.
        if operation in (*_COMPARISONS, "sub", "truediv") and not isinstance(arguments[0], Remote):
            return NotImplemented
        if operation == "eq" and self is not arguments[0] and _equals_anything(self):
            return False
        return ask(operation, self, *arguments, **keywords)

    return method


for _operation in _OPERATIONS.keys() - {"getattr"}:
    setattr(Remote, f"__{_operation}__", _forwarding(_operation))


def _equals_anything(value: Remote) -> bool:
    try:
        return value._solution.ask("eq", value, object()) is True
    except Exception:
        return False


def _ancestry(kind: type) -> list[list[str]]:
    return [[one.__module__, one.__name__] for one in kind.__mro__ if issubclass(one, Exception)]


def _state(argument: Any) -> Any:
    """What a call may have changed in place."""
    if isinstance(argument, Remote):
        return None
    if isinstance(argument, list | dict | set | bytearray | deque) or type(argument).__name__ == "ndarray":
        return argument
    return getattr(argument, "__dict__", None) if type(argument).__module__ == "solution" else None


def _update(argument: Any, state: Any) -> None:
    held = _state(argument)
    if type(held).__name__ == "ndarray":
        if held.size and held.flags.writeable:
            held[...] = state
    elif held is not None:
        held.clear()
        (held.extend if isinstance(held, list | bytearray | deque) else held.update)(state)
