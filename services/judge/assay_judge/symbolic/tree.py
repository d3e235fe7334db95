"""The syntax tree of an answer, and the three-valued result of comparing two."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple


class Result(StrEnum):
    EQUAL = "equal"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


class Node(NamedTuple):
    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def symbols(self) -> set[str]:
        return {node.text for node in self.walk() if node.kind == "symbol"}

    def letters(self) -> set[str]:
        """The symbols, less those that are more likely a unit, as in 5 km."""
        parts = self.parts[:1] if self.kind in ("measure", "named") else self.parts
        return {self.text} if self.kind == "symbol" else {name for part in parts for name in part.letters()}

    def renamed(self, names: dict[str, str]) -> "Node":
        if self.kind == "symbol":
            return self._replace(text=names.get(self.text, self.text))
        return self._replace(parts=tuple(part.renamed(names) for part in self.parts))


class UnreadableError(ValueError):
    """The text is not plainly a quantity or a formula, or is too large to work out."""


def number(text: str) -> Node:
    return Node("number", text=text)


def inverse(node: Node) -> Node:
    return Node("power", (node, MINUS_ONE))


MINUS_ONE = number("-1")
DEGREE = Node("product", (Node("constant", text="π"), inverse(number("180"))))
INFINITY = Node("constant", text="∞")


def has_decimals(*trees: Node) -> bool:
    return any(node.kind == "number" and "." in node.text for tree in trees for node in tree.walk())


def every(results: Iterable[Result]) -> Result:
    """The result for a whole whose parts must all be equal."""
    return _combined(results, Result.DIFFERENT, otherwise=Result.EQUAL)


def best(results: Iterable[Result]) -> Result:
    """The result where one equal alternative is enough."""
    return _combined(results, Result.EQUAL, otherwise=Result.DIFFERENT)


def _combined(results: Iterable[Result], decisive: Result, otherwise: Result) -> Result:
    """Three-valued logic. It stops at the decisive result, since each may be slow to compute."""
    for result in results:
        if result == decisive:
            return result
        if result == Result.UNKNOWN:
            otherwise = result
    return otherwise


def agreed(results: Iterable[Result]) -> Result:
    """The result where a text has several readings."""
    distinct = set(results)
    return distinct.pop() if len(distinct) == 1 else Result.UNKNOWN


def surely(equal: bool) -> Result:
    return Result.EQUAL if equal else Result.DIFFERENT


def at_most_equal(result: Result) -> Result:
    """The result where a difference may be only one of notation."""
    return result if result == Result.EQUAL else Result.UNKNOWN
