"""What a user may ask of a replay."""

from collections.abc import Sequence

from assay.errors import InputError
from assay.sampling.goals import Decision, Goal

SHARES = (0.02, 0.05, 0.1, 0.3)
MOST_SEEDS = 10_000
_MOST_POINTS, _WORSE_MARGIN = 50, 0.01


def seeds_from(first: int, count: int) -> range:
    if not 1 <= count <= MOST_SEEDS:
        raise InputError(f"--seeds cannot be {count}. Give from 1 to {MOST_SEEDS:,}.")
    if not 0 <= first < 2**63:
        raise InputError(f"--seed cannot be {first}. Give a whole number from 0 to 2^63 - 1.")
    return range(first, first + count)


def goals_for(
    shares: Sequence[float], precision: float | None, decide: str, baseline: str, margin: float | None
) -> list[Goal]:
    """One for each share. The baseline's number is still to be filled in."""
    if problem := _out_of_range(shares, precision, decide, margin) or _at_odds(precision, decide, baseline, margin):
        raise InputError(problem)
    if margin is None:
        margin = _WORSE_MARGIN if decide == Decision.WORSE else 0
    decision = Decision(decide) if decide else None
    shares = sorted(set(shares)) or ((1.0,) if precision or decide else SHARES)
    return [Goal(share, precision=precision, decision=decision, margin=margin) for share in shares]


def _out_of_range(shares: Sequence[float], precision: float | None, decide: str, margin: float | None) -> str | None:
    for share in shares:
        if not 0 < share <= 1:
            return f"--adaptive cannot be {share:g}. Give a share above 0 and up to 1, such as 0.05 or 5%."
    for flag, value in (("--precision", precision), ("--margin", margin or None)):
        if value is not None and not 0 < 100 * value <= _MOST_POINTS:
            return f"{flag} cannot be {100 * value:g} points. Give up to {_MOST_POINTS}. In Python, one point is 0.01."
    if decide not in ("", *Decision):
        return f'--decide cannot be "{decide[:200]}". Give {" or ".join(Decision)}.'
    return None


def _at_odds(precision: float | None, decide: str, baseline: str, margin: float | None) -> str | None:
    if precision and decide:
        return "--precision and --decide each say when to stop. Give one of them."
    if bool(baseline) != (decide == Decision.WORSE):
        return "--decide worse and --baseline MODEL go together. Give both or neither."
    if margin is not None and not decide:
        return "--margin is for --decide. Add that, or leave it out."
    return None
