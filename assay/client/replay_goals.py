"""The goals and seeds of a replay."""

from collections.abc import Sequence

from assay.client.sampling import sampling_of
from assay.errors import InputError
from assay.sampling.goals import Decision, Goal
from assay.sampling.plan import goal_of
from assay.sampling.settings import check_sampling, with_defaults

SHARES = (0.02, 0.05, 0.1, 0.3)
MOST_SEEDS = 10_000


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
    if bool(baseline) != (decide == Decision.WORSE):
        raise InputError("--decide worse and --baseline MODEL go together. Give both or neither.")
    goals = set()
    for share in shares or ((1.0,) if precision or decide else SHARES):
        sampling = sampling_of(share, precision, decide, "", margin, "", None)
        assert sampling is not None
        check_sampling(sampling)
        goals.add(goal_of(with_defaults(sampling), ()))
    return sorted(goals, key=lambda goal: goal.share)
