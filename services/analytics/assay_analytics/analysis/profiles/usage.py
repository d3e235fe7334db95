"""What each model's replies used and cost."""

from collections.abc import Mapping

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
    rows, (cost, replies) = frame.rows(model), _costs(frame, model, endpoints)
    prompt, completion, latency = frame.prompt_tokens[rows], frame.completion_tokens[rows], frame.latency[rows]
    costed, timed = ~np.isnan(cost), latency[~np.isnan(latency)]
    median, p95 = np.quantile(timed, [0.5, 0.95]).tolist() if len(timed) else (None, None)
    return ModelUsage(
        replies=replies,
        costed=int(costed.sum()),
        cost=cost[costed].sum() if costed.any() else None,
        prompt_tokens=int(prompt[prompt >= 0].sum()) if (prompt >= 0).any() else None,
        completion_tokens=int(completion[completion >= 0].sum()) if (completion >= 0).any() else None,
        median_latency=median,
        p95_latency=p95,
    )


def recorded_prices(frame: Frame, endpoints: Mapping[str, Endpoint]) -> Floats:
    """NaN if too many costs are unknown: the replies that lose their usage tend to be the long ones."""
    prices = np.full(len(frame.models), np.nan)
    for model in range(len(prices)):
        cost, replies = _costs(frame, model, endpoints)
        known = np.flatnonzero(~np.isnan(cost))
        if len(known) and not low_coverage_of(len(known), replies):
            # A sample may favour cheap items, so its costs are weighted like its scores.
            weight = np.ones(len(known)) if frame.weight is None else frame.weight[frame.rows(model)][known]
            prices[model] = PRICED_ANSWERS * (cost[known] * weight).sum() / weight.sum()
    return prices


def _costs(frame: Frame, model: int, endpoints: Mapping[str, Endpoint]) -> tuple[Floats, int]:
    """Each answer's cost, and how many should have one."""
    rows, endpoint = frame.rows(model), endpoints.get(frame.models[model], Endpoint())
    cost, prices = frame.cost[rows], endpoint.prices
    if endpoint.HasField("prices"):  # The run's latest, so that prices added or corrected later hold for every reply.
        recorded, cost = cost, np.where(frame.origin[rows] > 0, 0.0, np.nan)
        for tokens, price in ((frame.prompt_tokens, prices.input), (frame.completion_tokens, prices.output)):
            if price:
                cost += np.where(tokens[rows] >= 0, tokens[rows] * (price / PRICED_TOKENS), np.nan)
        if prices.HasField("cached_input"):  # Only the recorded cost tells how much of a prompt was cached.
            cost = np.where(np.isnan(recorded), cost, np.minimum(cost, recorded))
    return cost, int(np.count_nonzero(~np.isnan(cost) | ~np.isin(frame.outcome[rows], _MAY_HAVE_NO_USAGE)))
