"""Comparing two single values: numbers, quantities or expressions."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from assay_judge.symbolic.arithmetic import Figure, bits, compare_figures, figure, rational
from assay_judge.symbolic.precision import by_precision
from assay_judge.symbolic.quantity import unit_of
from assay_judge.symbolic.question import Question
from assay_judge.symbolic.tree import DEGREE, Node, Result, agreed, at_most_equal, best, has_decimals
from assay_judge.symbolic.units import has_rival, mentioned

if TYPE_CHECKING:
    from assay_judge.symbolic.algebra import SymPyAlgebra

EXPRESSIONS = frozenset(("number", "constant", "symbol", "sum", "product", "power", "root", "call", "doubtful"))
VALUES = EXPRESSIONS | {"scaled", "measure", "count"}
_FEW_BITS = 500


class NeedsWorkerError(Exception):
    """The comparison needs SymPy or Pint, and this is not the worker process."""


@dataclass(frozen=True)
class Values:
    sympy: "SymPyAlgebra | None"
    question: Question
    tolerance: float | None
    rough: bool = False
    final: bool = True
    """False for a step on the way to the answer."""

    @property
    def algebra(self) -> "SymPyAlgebra":
        if self.sympy is None:
            raise NeedsWorkerError
        return self.sympy

    def real(self, node: Node) -> Fraction | None:
        if any(part.kind not in EXPRESSIONS | {"scaled"} or part.kind == "symbol" for part in node.walk()):
            return None
        exact = rational(node)
        # Arithmetic on very long numbers belongs where it can be stopped.
        return self.algebra.real(node) if exact is None or bits(exact) > _FEW_BITS else exact

    def compare(self, answer: Node, reference: Node) -> Result:
        kinds = (answer.kind, reference.kind)
        if kinds == ("measure", "measure"):
            return self._measures(answer, reference)
        if "count" in kinds:
            return self._counts(answer, reference)
        if "measure" in kinds:
            return self._one_unit(answer, reference)
        result = self._bare(answer, reference)
        if result == Result.DIFFERENT and self._rescaled(answer, reference):
            return Result.UNKNOWN
        if result == Result.EQUAL or kinds.count("scaled") != 1:
            return result
        # 35 for 35%, or 3 for 3 million, is right only where the question sets the scale.
        scaled = answer if answer.kind == "scaled" else reference
        ours, theirs = (side.parts[0] if side is scaled else side for side in (answer, reference))
        unscaled = self._bare(ours, theirs)
        if unscaled == Result.EQUAL and self.question.wants_scale(scaled.text):
            return unscaled
        return result if unscaled == Result.DIFFERENT else Result.UNKNOWN

    def within(self, answer: Node, low: Node, high: Node) -> Result:
        """Whether the answer lies in a reference's range. One without a unit is read in the range's."""
        given, *ends = (self.real(s.parts[0] if s.kind in ("measure", "count") else s) for s in (answer, low, high))
        if given is None or ends[0] is None or ends[1] is None or (low.kind == "measure" and low.text != high.text):
            return Result.UNKNOWN
        if answer.kind == low.kind == "measure" and answer.text != low.text:
            if not (conversion := self.algebra.conversion(unit_of(answer), unit_of(low))):
                return Result.UNKNOWN
            given = given * conversion[0] + conversion[1]
        lowest, highest = sorted((ends[0], ends[1]))
        if lowest <= given <= highest:
            return Result.EQUAL
        rescaled = answer.kind != low.kind and any(
            lowest <= given * Fraction(10) ** n <= highest for n in range(-9, 10)
        )
        return Result.UNKNOWN if rescaled else Result.DIFFERENT

    def _rescaled(self, answer: Node, reference: Node) -> bool:
        """$3,000 may be the 3 that is asked for in thousands of dollars."""
        if not self.question.scale or "scaled" in (answer.kind, reference.kind):
            return False
        ours, theirs, scale = self.real(answer), self.real(reference), Fraction(10) ** self.question.scale
        return ours is not None and theirs is not None and (ours == theirs * scale or theirs == ours * scale)

    def _bare(self, answer: Node, reference: Node, measured: bool = False) -> Result:
        result = self._by_value(answer, reference, measured)
        asked = self.question.precision if self.final else None
        if asked is None or self.tolerance is not None or answer.symbols() or reference.symbols():
            return result
        if answer.kind == reference.kind == "scaled" and answer.text == reference.text:
            answer, reference = answer.parts[0], reference.parts[0]
        return by_precision(result, answer, reference, asked)

    def _by_value(self, answer: Node, reference: Node, measured: bool) -> Result:
        if answer == reference:
            return Result.EQUAL
        if answer.symbols() or reference.symbols():
            if answer.symbols() == reference.symbols():
                return self.algebra.identical(answer, reference)
            # The question may tie the other letters together, so only cancelling proves anything.
            lone = "symbol" in (answer.kind, reference.kind) and not answer.symbols() & reference.symbols()
            return Result.UNKNOWN if lone else at_most_equal(self.algebra.identical(answer, reference))
        ours, theirs = self.real(answer), self.real(reference)
        if ours is None or theirs is None:
            return self.algebra.identical(answer, reference)
        figures = figure(answer, ours, measured), figure(reference, theirs, measured)
        if ours == theirs and (rational(answer) is None or rational(reference) is None):
            return self.algebra.identical(answer, reference)
        return self._figures(*figures)

    def _figures(self, answer: Figure, reference: Figure) -> Result:
        year = reference.value.denominator == 1 and 1000 <= reference.value < 3000 and self.question.wants_year
        return compare_figures(answer, reference, None if year else self.tolerance, self.rough)

    def _counts(self, answer: Node, reference: Node) -> Result:
        ours, theirs = (side.parts[0] if side.kind == "count" else side for side in (answer, reference))
        if answer.kind == reference.kind:
            result = self.compare(ours, theirs)
            return result if answer.text == reference.text else Result.UNKNOWN
        if "measure" in (ours.kind, theirs.kind):
            return Result.UNKNOWN
        result = self.compare(ours, theirs)
        # 50 cents may be the 0.5 that was meant.
        return Result.UNKNOWN if result == Result.DIFFERENT and self._same_digits(ours, theirs) else result

    def _same_digits(self, answer: Node, reference: Node) -> bool:
        ours, theirs = self.real(answer), self.real(reference)
        return bool(ours and theirs) and any(ours == (theirs or 0) * Fraction(10) ** n for n in range(-12, 13))

    def _one_unit(self, answer: Node, reference: Node) -> Result:
        measure, bare = (answer, reference) if answer.kind == "measure" else (reference, answer)

        def against(value: Node) -> Result:
            return self.compare(value, bare) if measure is answer else self.compare(bare, value)

        if bare.symbols():
            return against(measure.parts[1]) if len(measure.parts) > 1 else Result.UNKNOWN
        value = measure.parts[0]
        if measure.text == "degree^1":
            return best(against(reading) for reading in (value, Node("product", (value, DEGREE))))
        result = against(value)
        if mentioned(unit_of(measure), self.question.text) or measure.text == "radian^1":
            return Result.UNKNOWN if result == Result.DIFFERENT and self._same_digits(value, bare) else result
        # A reference often leaves out the unit that goes without saying. An answer may not.
        implied = measure is answer and not has_rival(unit_of(measure), self.question.text)
        return at_most_equal(result) if implied else Result.UNKNOWN

    def _measures(self, answer: Node, reference: Node) -> Result:
        if answer.text == reference.text:
            return self._bare(answer.parts[0], reference.parts[0], measured=_is_rounded(answer, reference))
        ours, theirs = self.real(answer.parts[0]), self.real(reference.parts[0])
        conversion = self.algebra.conversion(unit_of(answer), unit_of(reference))
        if ours is None or theirs is None:
            return Result.UNKNOWN
        if conversion is None:
            # Gauss and tesla, or eV and kJ/mol, differ in dimension and still convert; 度 may be of heat.
            return Result.DIFFERENT if _are_basic(answer, reference) else Result.UNKNOWN
        factor, offset = conversion
        # 10 °C is 283.15 K, but a rise of 10 °C is one of 10 K.
        result, change = (self._converted(answer, reference, (ours, theirs), factor, n) for n in (offset, Fraction(0)))
        if self.question.wants_difference:
            result = change
        elif self.question.may_want_difference or (change == Result.EQUAL and not self.question.wants_point):
            result = agreed((result, change))
        wanted, given = (mentioned(unit_of(side), self.question.units) for side in (reference, answer))
        unmet = (wanted and not given) or (self.question.precision and self.tolerance is None)
        return Result.UNKNOWN if result == Result.EQUAL and unmet else result

    def _converted(
        self, answer: Node, reference: Node, values: tuple[Fraction, Fraction], factor: Fraction, offset: Fraction
    ) -> Result:
        ours, theirs = values
        given, wanted = figure(answer.parts[0], ours, True), figure(reference.parts[0], theirs, True)
        converted = given._replace(value=ours * factor + offset, step=given.step * factor)
        if abs(converted.value - theirs) <= max(abs(theirs), abs(offset)) / 10**12:
            return Result.EQUAL
        # Of 1 atm and 101.3 kPa, or 25 °C and 298 K, the shorter is the exact one.
        if len(converted.digits) > len(wanted.digits):
            wanted = wanted._replace(step=Fraction(0)) if reference.parts[0].text.isdecimal() else wanted
        elif answer.parts[0].text.isdecimal():
            converted = converted._replace(step=Fraction(0))
        return self._figures(converted, wanted)


def _is_rounded(*measures: Node) -> bool:
    """Whole numbers of one unit are exact unless they are round: 365 days is not 366 days."""
    values = [measure.parts[0] for measure in measures]
    return has_decimals(*values) or any(value.text.endswith("000") for value in values)


def _are_basic(*measures: Node) -> bool:
    basic = ("meter", "gram", "second", "minute", "hour", "liter", "joule", "watt", "newton", "volt", "ampere")
    return all(name.endswith(basic) for measure in measures for name, _ in unit_of(measure))
