"""The Pareto frontier of price and score."""

import numpy as np

from assay_analytics.analysis.metrics.counts import Floats


def frontier(price: Floats, score: Floats) -> list[int]:
    """The models that no other dominates, cheapest first. A model with a NaN is left out."""
    known = np.flatnonzero(~np.isnan(price + score))
    # Figures that differ only by floating-point error are equal.
    points = sorted((float(f"{price[model]:.12g}"), -round(float(score[model]), 12), int(model)) for model in known)
    kept = points[:1]
    for point in points[1:]:
        if point[1] < kept[-1][1] or point[:2] == kept[-1][:2]:
            kept.append(point)
    return [model for *_, model in kept]
