"""Validates the sampling options of a run or a replay, and fills in their defaults."""

from collections.abc import Sequence

from assay.errors import InputError
from assay.sampling.goals import Decision, Strategy
from assay.v1.domain_pb2 import Sampling

MAX_POINTS = 50
WORSE_MARGIN = 0.01


def check_sampling(sampling: Sampling) -> None:
    """The checks that do not need the run."""
    if problem := _out_of_range(sampling) or _at_odds(sampling):
        raise InputError(problem)


def with_defaults(given: Sampling) -> Sampling:
    """Fill in the defaults that do not depend on the run."""
    sampling = Sampling(share=1, strategy=Strategy.DEFAULT)
    sampling.MergeFrom(given)
    if sampling.decision and not sampling.HasField("margin"):
        sampling.margin = WORSE_MARGIN if sampling.decision == Decision.WORSE else 0
    return sampling


def completed(given: Sampling, models: Sequence[str], whole: Sequence[str]) -> Sampling:
    """With its defaults filled in. `models` have answers or are about to, and `whole` have them all."""
    sampling = with_defaults(given)
    if sampling.decision and len(models) < 2:
        raise InputError("--decide compares models, and the run has only one. Add another with --model.")
    if sampling.decision == Decision.WORSE:
        sampling.baseline = sampling.baseline or (whole[0] if len(whole) == 1 else "")
        if sampling.baseline not in models:
            named = f', and "{given.baseline[:200]}" is none of them' if given.baseline else ""
            raise InputError(
                f"--decide worse needs one of the run's models to compare with{named}. "
                f"Give --baseline one of: {', '.join(models)}."
            )
    return sampling


def _out_of_range(sampling: Sampling) -> str | None:
    if not 0 <= sampling.share <= 1:
        return f"--adaptive cannot be {sampling.share:g}. Give a share above 0 and up to 1, such as 0.05 or 5%."
    for flag, value in (("--precision", sampling.precision), ("--margin", sampling.margin)):
        if not 0 <= 100 * value <= MAX_POINTS:
            return (
                f"{flag} cannot be {100 * value:g} points. Give from 0 to {MAX_POINTS}. "
                "In Python and the API, one point is 0.01."
            )
    if sampling.strategy not in ("", *Strategy):
        return f'There is no --strategy "{sampling.strategy[:200]}". Give {" or ".join(Strategy)}.'
    if sampling.decision not in ("", *Decision):
        return f'--decide cannot be "{sampling.decision[:200]}". Give {" or ".join(Decision)}.'
    return None


def _at_odds(sampling: Sampling) -> str | None:
    if sampling.baseline and sampling.decision != Decision.WORSE:
        return "--baseline is for --decide worse. Add that, or leave it out."
    if sampling.HasField("margin") and not sampling.decision:
        return "--margin is for --decide. Add that, or leave it out."
    if not (sampling.share or sampling.precision or sampling.decision):
        return "--seed and --strategy are for a sampled run. Add --adaptive, --precision or --decide."
    if sampling.decision and sampling.precision:
        return "--precision and --decide each say when to stop. Give one of them. A run can be extended with the other."
    if sampling.decision and sampling.strategy == Strategy.RELE:
        return "--decide needs the models to be asked the same items, which --strategy rele does not do. Leave it out."
    return None
