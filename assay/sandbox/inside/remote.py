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
from typing import Any, BinaryIO

from .limits import FILES
from .values import decode, encode

_OPERATORS = "getitem setitem delitem add sub mul truediv floordiv mod pow matmul neg and or xor".split()  # noqa: SIM905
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
        send("callback", number, encode((arguments, keywords), handle))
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
            request = pickle.load(requests)
            try:
                operation, arguments, keywords = Unpickler(io.BytesIO(request)).load()
                if operation == "resume":
                    return arguments[0]
                given = [*arguments, *keywords.values()] if operation == "call" else []
                before = [encode(_state(one), handle) for one in given]
                result = operations[operation](*arguments, **keywords)
                after = [encode(_state(one), handle) for one in given]
                changed = [[n, state] for n, state in enumerate(after) if state != before[n]]
                same = next((n for n, one in enumerate(given) if one is result and _state(one) is not None), None)
                send("returned", encode(result, handle), same, changed)
            except Exception as error:
                send("raised", _ancestry(type(error)), str(error)[:1000])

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
        self._send(operation, arguments, keywords)
        while (answer := self.receive())[0] == "callback":
            its_arguments, its_keywords = decode(answer[2], self._remote)
            self._send("resume", [self._callbacks[answer[1]](*its_arguments, **its_keywords)], {})
        if answer[0] == "raised":
            raise self._error(answer[1])(answer[2])
        _, encoded, same, changed = answer
        given = [*arguments, *keywords.values()]
        for number, state in changed:
            _update(given[number], decode(state, self._remote))
        result = decode(encoded, self._remote) if same is None else given[same]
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

    def _send(self, *request: Any) -> None:
        pickler = pickle.Pickler(buffer := io.BytesIO())
        pickler.persistent_id = self._reference  # type: ignore[method-assign]
        pickler.dump(request)
        try:
            self._requests.write(pickle.dumps(buffer.getvalue()))
            self._requests.flush()
        except BrokenPipeError:
            self.ended = True
            raise Ended from None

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

    def _error(self, ancestry: list[str]) -> type[Exception]:
        """A class of the same name and descent, so that tests can catch it."""
        kind = Exception
        for name in reversed(ancestry):
            known = getattr(builtins, name, None)
            if isinstance(known, type) and issubclass(known, Exception) and not name.startswith("Unicode"):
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


def _ancestry(kind: type) -> list[str]:
    return [one.__name__ for one in kind.__mro__ if issubclass(one, Exception)]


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
