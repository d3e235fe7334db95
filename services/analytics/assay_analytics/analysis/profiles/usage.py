"""What each model's replies used and cost."""

from collections.abc import Mapping, Sequence

import numpy as np

from assay.domain.vocabulary import Outcome
from assay.models.prices import PRICED_TOKENS
from assay.v1.domain_pb2 import Endpoint
from assay.v1.profiles_pb2 import ModelUsage
from assay_analytics.analysis.frame import OUTCOME_CODES, PENDING, Frame
from assay_analytics.analysis.metrics.counts import Floats, low_coverage_of

PRICED_ANSWERS = 1_000
# Providers report no usage for a call that they block.
_MAY_HAVE_NO_USAGE = [PENDING, OUTCOME_CODES[Outcome.GENERATION_FAILED], OUTCOME_CODES[Outcome.REFUSED]]


def usages(frame: Frame, endpoints: Mapping[str, Endpoint]) -> list[ModelUsage]:
    return [usage_of(frame, model, endpoints) for model in range(len(frame.models))]


def usage_of(frame: Frame, model: int, endpoints: Mapping[str, Endpoint]) -> ModelUsage:
    """Replies outside a run's sample count, since they were paid for too."""
    frame = frame.entire or frame
    return _usage(frame, frame.rows(model), endpoints.get(frame.models[model], Endpoint()))


def recorded_prices(frame: Frame, endpoints: Mapping[str, Endpoint], used: Sequence[ModelUsage]) -> Floats:
    """A sample may favour cheap items, so its costs are weighted like its scores."""
    if frame.weight is None:
        return np.array([price_of(usage) for usage in used])
    prices = np.full(len(frame.models), np.nan)
    for model, name in enumerate(frame.models):
        rows, endpoint = frame.rows(model), endpoints.get(name, Endpoint())
        if not np.isnan(price_of(_usage(frame, rows, endpoint))):
            cost = _costs(frame, rows, endpoint)
            known = ~np.isnan(cost)
            prices[model] = PRICED_ANSWERS * np.average(cost[known], weights=frame.weight[rows][known])
    return prices


def price_of(usage: ModelUsage) -> float:
    """NaN if too many costs are unknown: the replies that lose their usage tend to be the long ones."""
    if not usage.costed or low_coverage_of(usage.costed, usage.replies):
        return np.nan
    return PRICED_ANSWERS * usage.cost / usage.costed


def _usage(frame: Frame, rows: slice, endpoint: Endpoint) -> ModelUsage:
    cost, latency = _costs(frame, rows, endpoint), frame.latency[rows]
    prompt, completion = frame.prompt_tokens[rows], frame.completion_tokens[rows]
    costed, timed = ~np.isnan(cost), latency[~np.isnan(latency)]
    median, p95 = np.quantile(timed, [0.5, 0.95]).tolist() if len(timed) else (None, None)
    return ModelUsage(
        replies=int(np.count_nonzero(costed | ~np.isin(frame.outcome[rows], _MAY_HAVE_NO_USAGE))),
        costed=int(costed.sum()),
        cost=cost[costed].sum() if costed.any() else None,
        prompt_tokens=int(prompt[prompt >= 0].sum()) if (prompt >= 0).any() else None,
        completion_tokens=int(completion[completion >= 0].sum()) if (completion >= 0).any() else None,
        median_latency=median,
        p95_latency=p95,
    )


def _costs(frame: Frame, rows: slice, endpoint: Endpoint) -> Floats:
    """At the run's latest prices, so that prices added or corrected later hold for every reply."""
    if not endpoint.HasField("prices"):
        return frame.cost[rows]
    cost = np.where(frame.origin[rows] > 0, 0.0, np.nan)
    prices = endpoint.prices
    for tokens, price in ((frame.prompt_tokens[rows], prices.input), (frame.completion_tokens[rows], prices.output)):
        if price:
            cost += np.where(tokens >= 0, tokens * (price / PRICED_TOKENS), np.nan)
    if prices.HasField("cached_input"):  # Only the cost recorded with a reply tells how much of its prompt was cached.
        cost = np.where(np.isnan(frame.cost[rows]), cost, np.minimum(cost, frame.cost[rows]))
    return cost
