"""Comparing two answers by their shapes: lists, tuples, equations, ranges, ratios."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assay_judge.symbolic.chemistry import compare_formulas
from assay_judge.symbolic.parsing import unknown_in
from assay_judge.symbolic.regions import as_interval, is_region, same_region
from assay_judge.symbolic.tree import (
    MINUS_ONE,
    Node,
    Result,
    at_most_equal,
    best,
    every,
    has_decimals,
    inverse,
    surely,
)
from assay_judge.symbolic.values import EXPRESSIONS, VALUES, Values


def stated(node: Node) -> Node:
    return node.parts[0] if node.kind == "named" else node


def _members(node: Node) -> list[Node]:
    """The members of a list, with those of any ± or inner list among them."""
    inner = stated(node)
    if inner.kind != "list":
        return [node]
    found = [m for part in inner.parts for m in ([part] if part.text == "set" else _members(part))]
    return [node._replace(parts=(m, *node.parts[1:])) for m in found] if node.kind == "named" else found


def _difference(left: Node, right: Node) -> Node:
    return Node("sum", (left, Node("product", (MINUS_ONE, right))))


@dataclass(frozen=True)
class Shapes:
    values: Values

    def compare(self, answer: Node, reference: Node) -> Result:
        kinds = {answer.kind, reference.kind}
        if kinds <= VALUES:
            return self.values.compare(answer, reference)
        if answer == reference:
            return Result.EQUAL
        if kinds == {"formula"}:
            return compare_formulas(answer.text, reference.text) or Result.UNKNOWN
        if is_region(stated(answer)) or is_region(stated(reference)):
            return self._regions(answer, reference)
        if "list" in (stated(answer).kind, stated(reference).kind):
            return self._lists(answer, reference)
        if kinds <= {"named", "equation"}:
            return self._equations(answer, reference)
        if "named" in kinds:
            return self.compare(stated(answer), stated(reference))
        if "restated" in kinds:
            return self._restated(answer, reference)
        if reference.kind == "range":
            return self._range(answer, reference)
        if "ratio" in kinds:
            return self._ratios(answer, reference)
        return self._tuples(answer, reference) if kinds == {"brackets"} else Result.UNKNOWN

    def _in_order(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Result:
        return every(map(self.compare, ours, theirs)) if len(ours) == len(theirs) else Result.DIFFERENT

    def _in_any_order(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Result:
        table = [[self.compare(one, other) for other in theirs] for one in ours]
        return every([*map(best, table), *(best(row[place] for row in table) for place in range(len(theirs)))])

    def _restated(self, answer: Node, reference: Node) -> Result:
        """Both forms in 1/3 ≈ 0.33 count, and neither may contradict the reference."""
        ours, theirs = (side.parts if side.kind == "restated" else (side,) for side in (answer, reference))
        # In 2.236 ≈ 2.24, only the end has to be rounded as asked.
        unrounded = Shapes(replace(self.values, final=False))
        last = best(self.compare(ours[0], other) for other in theirs)
        if last == Result.UNKNOWN and self.values.question.precision:
            return last
        results = {last, *(best(unrounded.compare(one, other) for other in theirs) for one in ours[1:])}
        return Result.UNKNOWN if {Result.EQUAL, Result.DIFFERENT} <= results else best(results)

    def _tuples(self, answer: Node, reference: Node) -> Result:
        ours, theirs = list(answer.parts), list(reference.parts)
        brackets = {answer.text, reference.text}
        if brackets == {"system"} and {part.text for part in ours} == {part.text for part in theirs}:
            return self._in_order(*(sorted(side, key=lambda part: part.text) for side in (ours, theirs)))
        if all(part.kind == "brackets" for part in ours + theirs) and "[]" in brackets:
            # The rows of a matrix are no intervals.
            rows = (self._in_order(one.parts, other.parts) for one, other in zip(ours, theirs, strict=False))
            return every([surely(len(ours) == len(theirs)), *rows])
        result = self._in_order(ours, theirs)
        if "system" in brackets and result != Result.EQUAL:
            same_values = self._in_any_order(list(map(stated, ours)), list(map(stated, theirs)))
            return same_values if same_values == Result.DIFFERENT and len(ours) == len(theirs) else Result.UNKNOWN
        # (1, 2) and [1, 2] are two intervals, or one vector.
        if brackets == {"()", "[]"} and len(ours) == 2 and result == Result.EQUAL:
            return Result.DIFFERENT if self.values.question.wants_range else Result.UNKNOWN
        return result

    def _lists(self, answer: Node, reference: Node) -> Result:
        sides = (stated(answer), stated(reference))
        ours, theirs = _members(answer), _members(reference)
        joiners = {side.text for side in sides if side.kind == "list"}
        for place, side in enumerate(sides):
            others = (theirs, ours)[place]
            if side.kind == "brackets" and all(stated(other).kind != "brackets" for other in others):
                ordered = self._in_order(*((side.parts, others), (others, side.parts))[place])
                return at_most_equal(ordered) if joiners <= {",", ";"} else Result.UNKNOWN
        if len(ours) == len(theirs) and self._in_order(ours, theirs) == Result.EQUAL:
            return Result.EQUAL
        result, question = self._in_any_order(ours, theirs), self.values.question
        unordered = bool(joiners & {"set", "or", "±"})
        if result == Result.EQUAL and not unordered:
            if len(ours) != len(theirs):
                return Result.UNKNOWN
            solutions = all(member.kind in ("brackets", "named", "equation", "list") for member in theirs)
            if question.wants_order and not solutions:
                return at_most_equal(self._in_order(ours, theirs)) if question.wants_all else Result.DIFFERENT
            return result if solutions or (question.wants_all and ";" not in joiners) else Result.UNKNOWN
        if result == Result.DIFFERENT and len(ours) != len(theirs):
            # A reference's "or" may offer a choice, 3,14 may be a decimal, and an answer may add what was not asked.
            choice = sides[1].text == "or" and any(self.compare(a, b) != result for a in ours for b in theirs)
            if choice or (not unordered and 1 in (len(ours), len(theirs)) and not question.wants_all):
                return Result.UNKNOWN
        return result

    def _equations(self, answer: Node, reference: Node) -> Result:
        if answer.kind == reference.kind == "named":
            ours, theirs = answer.parts[0], reference.parts[0]
            functions = [re.fullmatch(r"\w+\(([a-z])\)|\w_([nk])|y", side.text) for side in (answer, reference)]
            if functions[0] and functions[1]:
                old, new = (found[1] or found[2] or "x" for found in (functions[0], functions[1]))
                same = answer.text[0] == reference.text[0] or "y" in (answer.text, reference.text)
                if same and not {"y"} & (ours.symbols() | theirs.symbols()):
                    return self.compare(ours if new in ours.symbols() else ours.renamed({old: new}), theirs)
            if unknown_in(answer) == unknown_in(reference) and answer.text not in ours.symbols() | theirs.symbols():
                return self.compare(ours, theirs)
        if any(len(side.parts) != 2 or not {p.kind for p in side.parts} <= EXPRESSIONS for side in (answer, reference)):
            return Result.UNKNOWN
        return self.values.algebra.equivalent(_difference(*answer.parts), _difference(*reference.parts), False)

    def _regions(self, answer: Node, reference: Node) -> Result:
        letters = [side.symbols() for side in (answer, reference)]
        if answer.kind == reference.kind == "inequality" and len(answer.text) == len(reference.text) == 1:
            solved = all(any(part.kind == "symbol" for part in side.parts) for side in (answer, reference))
            if not solved or len(letters[0] | letters[1]) > 1:
                return self._inequalities(answer, reference)
        ours, theirs = as_interval(answer), as_interval(reference)
        if ours and theirs and ours.text == theirs.text and (not all(letters) or letters[0] & letters[1]):
            ends = self._in_order(ours.parts, theirs.parts)
            if ends != Result.DIFFERENT:
                return ends
        if any(stated(side).kind in VALUES for side in (answer, reference)):
            return Result.UNKNOWN
        same = surely(same_region(answer, reference, self.values.real))
        # x < 3 may be asked of whole numbers only, and ends may be rounded.
        loose = has_decimals(answer, reference)
        listed = any(side.kind == "list" and not is_region(side) for side in (answer, reference))
        return at_most_equal(same) if (loose and not (ours and theirs)) or listed else same

    def _inequalities(self, answer: Node, reference: Node) -> Result:
        if len({"<>".find(side.text) >= 0 for side in (answer, reference)}) > 1 or "≠" in answer.text + reference.text:
            return Result.UNKNOWN
        ours, theirs = (_difference(*side.parts[:: 1 if side.text in ">≥" else -1]) for side in (answer, reference))
        return at_most_equal(self.values.algebra.equivalent(ours, theirs, True))

    def _range(self, answer: Node, reference: Node) -> Result:
        if answer.kind == "range":
            return at_most_equal(self._in_order(answer.parts, reference.parts))
        inside = self.values.within(answer, *reference.parts) if answer.kind in VALUES else Result.UNKNOWN
        # Where the range is itself the answer, a point in it is not.
        whole_wanted = reference.text == "-" or self.values.question.wants_range
        return Result.UNKNOWN if whole_wanted and (inside == Result.EQUAL or reference.text == "-") else inside

    def _ratios(self, answer: Node, reference: Node) -> Result:
        def shares(side: Node) -> list[Node]:
            if side.kind != "ratio":
                return [side]
            return [Node("product", (p, inverse(side.parts[-1]))) for p in side.parts[:-1]]

        if "clock" in (answer.text, reference.text) and not re.search("ratio|比", self.values.question.text):
            return at_most_equal(self._in_order(answer.parts, reference.parts))
        result = self._in_order(shares(answer), shares(reference))
        if result == Result.EQUAL and re.search(r"\bscore\b|比分", self.values.question.text):
            return at_most_equal(self._in_order(answer.parts, reference.parts))
        return result if answer.kind == reference.kind else at_most_equal(result)
