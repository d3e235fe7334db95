"""Whether a number is rounded as the question asks."""

from decimal import Decimal

from assay_judge.symbolic.arithmetic import figure, rational
from assay_judge.symbolic.question import Precision
from assay_judge.symbolic.tree import Node, Result


def by_precision(result: Result, answer: Node, reference: Node, asked: Precision) -> Result:
    """What becomes of the result of comparing two numbers in one unit, once their last digits count."""
    ours, theirs = rational(answer), rational(reference)
    if result == Result.DIFFERENT or answer == reference:
        return result
    if ours is not None and ours == theirs:
        # 0.025 has the value of 0.0250, and lacks one of its significant figures.
        whole = not asked.digits
        alike = whole or _shown(answer, asked) in (asked.digits, _shown(reference, asked))
        return result if alike else Result.UNKNOWN
    # The precision may be that of the question's data, unless the reference keeps to it.
    shown = _shown(answer, asked)
    if asked.digits is not None and _shown(reference, asked) == asked.digits and shown not in (None, asked.digits):
        return Result.DIFFERENT
    return Result.UNKNOWN


def _shown(node: Node, asked: Precision) -> int | None:
    """The decimal places or significant figures that are written, or None if they cannot be counted."""
    value = rational(node)
    written = None if value is None else figure(node, value, measured=True)
    if written is None or not written.step:
        return None
    if not asked.significant:
        return -(Decimal(written.step.numerator) / written.step.denominator).adjusted()
    # 1200 has two, three or four.
    return None if written.digits.endswith("0") and not written.has_point else len(written.digits)
