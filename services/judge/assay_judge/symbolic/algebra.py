"""The comparisons that need SymPy or Pint. This module runs only in the worker process."""

import random
import signal
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import sympy  # type: ignore[import-untyped]

from assay_judge.symbolic.arithmetic import MOST_BITS, rational
from assay_judge.symbolic.tree import Node, Result, UnreadableError, has_decimals, surely
from assay_judge.symbolic.units import Unit

_LARGEST_FACTORIAL = 3000
_CONSTANTS = {"π": sympy.pi, "e": sympy.E, "i": sympy.I, "∞": sympy.oo}
_COUNTING = {
    "factorial": sympy.factorial,
    "factorial2": sympy.factorial2,
    "binom": sympy.binomial,
    "arrangements": sympy.ff,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")},
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan")},
    **_COUNTING,
    "exp": sympy.exp,
    "log": sympy.log,
    "ln": sympy.log,
    "lg": lambda value: sympy.log(value, 10),
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
}
_STEPPED = (sympy.floor, sympy.ceiling, sympy.factorial, sympy.factorial2, sympy.binomial)


class SymPyAlgebra:
    def real(self, expression: Node) -> Fraction | None:
        """The value to many digits, or None if it is no real number."""
        value = _built(expression)
        if value.is_Rational:
            return Fraction(int(value.p), int(value.q))
        if value.is_infinite or not _is_real(rough := value.evalf(60)):
            return None
        _limit(abs(rough) + 1 / abs(rough) if rough else 1, 1)
        return Fraction(0) if _vanishes(value, {}) else Fraction(str(sympy.re(rough).evalf(40)))

    def identical(self, answer: Node, reference: Node) -> Result:
        ours, theirs = _built(answer), _built(reference)
        if ours == theirs:
            return Result.EQUAL
        gap = ours - theirs
        if not (ours.free_symbols or theirs.free_symbols):
            result = surely(gap.is_finite is not False and gap is not sympy.nan and _vanishes(gap, {}))
        else:
            result = _compare_at_points(ours, theirs)
        # Antiderivatives may differ by a constant, and rounded coefficients by a little.
        rounded = has_decimals(answer, reference) and _are_near(ours, theirs)
        loose = "C" in answer.symbols() or rounded
        return Result.UNKNOWN if result == Result.DIFFERENT and loose else result

    def equivalent(self, answer: Node, reference: Node, directed: bool) -> Result:
        """Whether `answer = 0` says what `reference = 0` does; if `directed`, the same with `> 0`."""
        ours, theirs = _built(answer), _built(reference)
        if not directed:
            ours, theirs = (sympy.numer(sympy.together(side)) for side in (ours, theirs))
        if ours == 0 or theirs == 0:
            return Result.UNKNOWN
        letters = ours.free_symbols | theirs.free_symbols
        ratios = [_at(ours / theirs, point, 60) for point in _points(letters, whole=False)]
        ratios = [ratio for ratio in ratios if ratio.is_finite]
        if len(ratios) > 3 and all(abs(ratio - ratios[0]) < abs(ratios[0]) / 10**40 for ratio in ratios):
            return surely(not directed or bool(_is_real(ratios[0]) and sympy.re(ratios[0]) > 0))
        rounded = has_decimals(answer, reference)
        plain = ours.free_symbols == theirs.free_symbols and ours.is_polynomial() and theirs.is_polynomial()
        # x³ = 8 and x = 2 share a factor, and may have the same real solutions.
        return Result.DIFFERENT if plain and not rounded and sympy.gcd(ours, theirs).is_number else Result.UNKNOWN

    def conversion(self, source: Unit, target: Unit) -> tuple[Fraction, Fraction] | None:
        """The factor and the offset, or None if the units measure different things."""
        units = _registry()
        import pint

        try:
            old, new = (units.Unit(units.UnitsContainer(_differences(unit))) for unit in (source, target))
            zero, one = (Fraction(units.Quantity(Fraction(n), old).to(new).magnitude) for n in (0, 1))
        except pint.PintError:
            return None
        return one - zero, zero


@cache
def _registry() -> Any:
    # Loading Pint is not charged to the comparison that happens to need it first.
    left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    import pint

    units: Any = pint.UnitRegistry(non_int_type=Fraction)
    signal.setitimer(signal.ITIMER_PROF, left)
    return units


def _differences(unit: Unit) -> dict[str, int]:
    """In J/°C a degree is a step on the scale, and not a point on it."""
    compound = len(unit) > 1 or unit[0][1] != 1
    names = (f"delta_{name}" if compound and name.startswith("degree_") else name for name, _ in unit)
    return {_registry().get_name(name): power for name, (_, power) in zip(names, unit, strict=True)}


def _built(node: Node) -> Any:
    if (exact := rational(node)) is not None:
        return sympy.Rational(exact.numerator, exact.denominator)
    parts = [_built(part) for part in node.parts]
    match node.kind:
        case "symbol":
            return sympy.Symbol(node.text)
        case "constant":
            return _CONSTANTS[node.text]
        case "sum":
            value = sympy.Add(*parts)
        case "product" | "scaled" | "doubtful":
            value = sympy.Mul(*parts)
        case "power":
            _limit(*parts)
            value = sympy.Pow(*parts)
        case "root":
            _limit(parts[0], 1 / parts[1])
            odd_of_negative = parts[1].is_odd and parts[0].is_negative
            value = -sympy.root(-parts[0], parts[1]) if odd_of_negative else sympy.root(*parts)
        case "call":
            counts = node.text in (*_COUNTING, "exp", "sinh", "cosh")
            if counts and any(part.is_number and abs(part) > _LARGEST_FACTORIAL for part in parts):
                raise UnreadableError("too large to work out")
            value = _FUNCTIONS[node.text](*parts)
        case _:
            raise UnreadableError(node.kind)
    if value.has(sympy.nan, sympy.zoo):
        raise UnreadableError("no value")
    return value


def _limit(base: Any, exponent: Any) -> None:
    base, exponent = sympy.S(base), sympy.S(exponent)
    if exponent.is_number and exponent.is_finite and base not in (0, 1, -1):
        size = abs(sympy.log(abs(base), 2).evalf(5)) if base.is_number and base.is_finite else 1
        if max(size, 1) * abs(exponent.evalf(5)) > MOST_BITS:
            raise UnreadableError("too large to work out")


def _points(letters: set[Any], whole: bool) -> Iterator[dict[Any, Any]]:
    """The same points every time: positive ones first, below and above 1, and then some with negative values."""
    draw = random.Random(0)
    for low, high in [(0, 1)] * 3 + [(1, 4)] * 3 + [(4, 30)] * 2 + [(-4, 4)] * 4 + [(-4, 0), (-30, -4)]:
        yield {
            letter: sympy.Integer(draw.randint(2, 40))
            if whole
            else sympy.Rational(draw.randint(low * 9973 + 1, high * 9973 - 1), 9973)
            for letter in sorted(letters, key=str)
        }


def _at(value: Any, point: dict[Any, Any], digits: int) -> Any:
    exact = {letter: x if x.is_Integer else x.evalf(digits) for letter, x in point.items()}
    return value.xreplace(exact).evalf(digits)


def _is_real(value: Any) -> bool:
    return bool(value.is_finite and abs(sympy.im(value)) <= abs(value) / 10**25)


def _vanishes(value: Any, point: dict[Any, Any]) -> bool:
    """Whether the value is zero. A rounding residue changes with the precision, and a small true value does not."""
    coarse, fine = _at(value, point, 100), _at(value, point, 140)
    return not abs(fine - coarse) < abs(fine) / 10**10


def _compare_at_points(ours: Any, theirs: Any) -> Result:
    letters = ours.free_symbols | theirs.free_symbols
    alternating = any(p.base.is_negative and p.exp.free_symbols for p in (ours + 2 * theirs).atoms(sympy.Pow))
    stepped = alternating or ours.has(*_STEPPED) or theirs.has(*_STEPPED)
    whole = stepped and not any(str(letter) in "xyzt" for letter in letters)
    imaginary = ours.has(sympy.I) or theirs.has(sympy.I)
    agreed = []
    for point in _points(letters, whole):
        values = [_at(side, point, 40) for side in (ours, theirs)]
        if all(value.is_finite if imaginary else _is_real(value) for value in values):
            agreed.append(_vanishes(ours - theirs, point))
    # |x| and x agree in part, and the question may have confined x to that part.
    return surely(agreed[0]) if len(agreed) > 2 and len(set(agreed)) == 1 else Result.UNKNOWN


def _are_near(ours: Any, theirs: Any) -> bool:
    point = next(_points(ours.free_symbols | theirs.free_symbols, whole=False))
    ratio = _at(ours / theirs, point, 15)
    return bool(ratio.is_finite and abs(ratio - 1) < 0.02)
