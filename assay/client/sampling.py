"""The keywords that make a run a sampled one."""

from assay.client.uploads import check_counts
from assay.errors import InputError
from assay.v1.domain_pb2 import Sampling


def sampling_of(
    adaptive: float | None,
    precision: float | None,
    decide: str,
    baseline: str,
    margin: float | None,
    strategy: str,
    seed: int | None,
) -> Sampling | None:
    """Refuses what the message cannot carry. It would take a 0 for no limit at all."""
    check_counts(0, seed=seed)
    for name, value in (("adaptive", adaptive), ("precision", precision), ("margin", margin)):
        if isinstance(value, bool) or not isinstance(value, int | float | None) or (value == 0 and name != "margin"):
            raise InputError(f"`{name}` cannot be {value!r}. Give a share of 1, such as 0.05, or leave it out.")
    if (adaptive, precision, margin, seed) == (None,) * 4 and not (decide or baseline or strategy):
        return None
    return Sampling(
        share=adaptive or 0,
        precision=precision or 0,
        decision=decide,
        baseline=baseline,
        margin=margin,
        strategy=strategy,
        seed=seed or 0,
    )
