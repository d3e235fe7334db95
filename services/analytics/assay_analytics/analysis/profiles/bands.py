"""Price bands: the models that cost about the same."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from assay.errors import InputError
from assay.messages import msg
from assay.v1.profiles_pb2 import PriceBand
from assay_analytics.analysis.metrics.counts import Flags, Floats
from assay_analytics.analysis.profiles.request import check_amount

MAX_BANDS = 20


def price_bands(prices: Floats, given: Sequence[float]) -> Iterator[tuple[PriceBand, Flags]]:
    """Each band that holds a price, with its models. Powers of ten suit any currency, and free models stand apart."""
    if len(given) > MAX_BANDS:
        raise InputError(msg("Give at most {most} limits of price bands.", most=MAX_BANDS))
    for limit in given:
        check_amount(msg("The limit of a price band"), limit)
    # A mean of costs can miss a limit by a rounding error alone.
    prices = np.array([float(f"{price:.12g}") for price in prices])
    if given:
        limits = list(pairwise(sorted({0.0, *given, math.inf})))
    else:
        powers = sorted({math.floor(math.log10(price)) for price in prices[prices > 0]})
        limits = [(0.0, 0.0), *((float(f"1e{power}"), float(f"1e{power + 1}")) for power in powers)]
    for lower, upper in limits:
        if (members := (prices == lower) | ((lower < prices) & (prices < upper))).any():
            yield PriceBand(lower=lower, upper=None if math.isinf(upper) else upper), members
