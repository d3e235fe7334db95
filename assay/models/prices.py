"""What replies cost."""

from collections.abc import Iterable

from assay.domain.completions import is_billed
from assay.v1.domain_pb2 import Endpoint, Reply, TokenPrices

PRICED_TOKENS = 1_000_000
"""How many tokens a price is for."""


def priced(prices: TokenPrices, prompt: float, completion: float, cached: float = 0) -> float:
    """`cached` is a part of `prompt`."""
    of_cached = prices.cached_input if prices.HasField("cached_input") else prices.input
    return ((prompt - cached) * prices.input + cached * of_cached + completion * prices.output) / PRICED_TOKENS


def charges_for_calls(endpoint: Endpoint) -> bool:
    return bool(endpoint.prices.input or endpoint.prices.output)


def cost_of(reply: Reply, endpoint: Endpoint) -> float | None:
    """None without prices, or without a count of tokens that are charged for."""
    if not endpoint.HasField("prices"):
        return None
    prices = endpoint.prices
    if (prices.input and not reply.HasField("prompt_tokens")) or (
        prices.output and not reply.HasField("completion_tokens")
    ):
        return None
    return priced(prices, reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens)


def total_cost(replies: Iterable[Reply], endpoint: Endpoint) -> float | None:
    """None unless the cost of every reply is known."""
    charged = [reply for reply in replies if is_billed(reply)]
    if endpoint.HasField("prices") and all(reply.HasField("cost") for reply in charged):
        return sum(reply.cost for reply in charged)
    return None
