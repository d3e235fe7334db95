"""Stretches of a text as the page's nodes. Every string in a node is cut from the text, so nothing is rewritten."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

from assay_analytics.web.texts.delimiters import formulas_in
from assay_analytics.web.texts.formulas import faithful_tex

MAX_FORMULAS = 1000
"""Of one text. Later ones stay as they were written."""

Span = tuple[int, int]
Node = str | list[Any]
"""A string, or a tag, its attributes, and then its children. The tag "formula" holds its own source."""


class MarkedText:
    def __init__(self, text: str, marks: Sequence[Span] = ()) -> None:
        self.text, self._marks = text, marks
        self.formulas = list(islice(formulas_in(text), MAX_FORMULAS))

    def written(self, start: int, end: int) -> Iterator[Node]:
        edges = sorted({start, end, *(edge for mark in self._marks for edge in mark if start < edge < end)})
        return (self._marked(self.text[left:right], left, right) for left, right in pairwise(edges))

    def typeset(self, start: int, end: int) -> Iterator[Node]:
        """A formula that a mark touches is marked whole."""
        for formula in self.formulas[bisect_left(self.formulas, (start,)) : bisect_left(self.formulas, (end,))]:
            if formula.end <= end and (tex := faithful_tex(formula.tex)):
                yield from self.written(start, formula.start)
                node = ["formula", {"tex": tex, "block": formula.block}, self.text[formula.start : formula.end]]
                yield self._marked(node, formula.start, formula.end)
                start = formula.end
        yield from self.written(start, end)

    def _marked(self, node: Node, start: int, end: int) -> Node:
        return ["mark", {}, node] if any(low < end and start < high for low, high in self._marks) else node
