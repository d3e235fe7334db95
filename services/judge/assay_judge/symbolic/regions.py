"""Sets of real numbers, however they are written: intervals, unions or inequalities."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from assay_judge.symbolic.tree import INFINITY, MINUS_ONE, Node, UnreadableError

_Point = Fraction | float
_Test = Callable[[_Point], bool]
_HOLDS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge, "≠": operator.ne}
_REVERSED = str.maketrans("<≤>≥", ">≥<≤")
_MINUS_INFINITY = Node("product", (MINUS_ONE, INFINITY))


def is_region(node: Node) -> bool:
    """Whether it can only be a set of numbers. (1, 2) might be a point."""
    if node.kind == "brackets":
        return len(node.parts) == 2 and (node.text in ("(]", "[)") or INFINITY in node.walk())
    return node.kind in ("union", "without", "inequality") or (node.kind == "list" and any(map(is_region, node.parts)))


def as_interval(node: Node) -> Node | None:
    """One interval as its brackets and ends, which may hold letters."""
    if node.kind in ("union", "named") and (len(node.parts) == 1 or node.kind == "named"):
        return as_interval(node.parts[0])
    if node.kind != "inequality" or "≠" in node.text:
        return node if node.kind == "brackets" and len(node.parts) == 2 else None
    sides, signs = node.parts, node.text
    if signs[0] in ">≥":
        sides, signs = sides[::-1], signs[::-1].translate(_REVERSED)
    if len(sides) == 2 and sides[0].kind == "symbol":
        sides, signs = (_MINUS_INFINITY, *sides), f"<{signs}"
    elif len(sides) == 2:
        sides, signs = (*sides, INFINITY), f"{signs}<"
    if len(sides) != 3 or sides[1].kind != "symbol" or signs.strip("<≤"):
        return None
    return Node("brackets", (sides[0], sides[2]), "(["[signs[0] == "≤"] + ")]"[signs[1] == "≤"])


def same_region(answer: Node, reference: Node, value: Callable[[Node], Fraction | None]) -> bool:
    """Two such sets are the same if they agree at every end point and between each two."""
    line = _Line(value)
    ours, theirs = line.test(answer), line.test(reference)
    if len(line.variables) > 1:
        raise UnreadableError("conditions on several variables")
    return all(ours(point) == theirs(point) for point in line.probes())


class _Line:
    def __init__(self, value: Callable[[Node], Fraction | None]) -> None:
        self._value = value
        self._ends: set[Fraction] = {Fraction(0)}
        self.variables: set[str] = set()

    def probes(self) -> list[Fraction]:
        ends = sorted(self._ends)
        return [ends[0] - 1, *ends, *((low + high) / 2 for low, high in pairwise(ends)), ends[-1] + 1]

    def test(self, node: Node) -> _Test:
        if node.kind == "inequality":
            return self._inequality(node)
        if node.kind == "named":
            return self.test(node.parts[0])
        if node.kind == "brackets" and len(node.parts) == 2 and node.text != "system":
            low, high = map(self._end, node.parts)
            above, below = _HOLDS["≤" if node.text[0] == "[" else "<"], _HOLDS["≤" if node.text[1] == "]" else "<"]
            return lambda point: above(low, point) and below(point, high)
        if node.kind not in ("list", "union", "without"):
            only = self._end(node)
            return lambda point: point == only
        tests = [self.test(part) for part in node.parts]
        if node.kind == "without":
            return lambda point: tests[0](point) and not any(test(point) for test in tests[1:])
        # "x > 0, x ≠ 1" narrows, and "x < 0, x > 1" cannot.
        narrows = node.text == "," and any(all(test(point) for test in tests) for point in self.probes())
        return lambda point: (all if narrows else any)(test(point) for test in tests)

    def _inequality(self, node: Node) -> _Test:
        variables = [side.text for side in node.parts if side.kind == "symbol"]
        if len(variables) != 1:
            raise UnreadableError("not solved for one variable")
        self.variables.update(variables)
        sides = [None if side.kind == "symbol" else self._end(side) for side in node.parts]

        def holds(point: _Point) -> bool:
            values = pairwise(point if side is None else side for side in sides)
            return all(_HOLDS[sign](*pair) for sign, pair in zip(node.text, values, strict=True))

        return holds

    def _end(self, node: Node) -> _Point:
        if node in (INFINITY, _MINUS_INFINITY):
            return math.inf if node == INFINITY else -math.inf
        end = None if node.symbols() else self._value(node)
        if end is None:
            raise UnreadableError("an end that is not a number")
        self._ends.add(end)
        return end
