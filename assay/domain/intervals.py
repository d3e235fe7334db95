"""Confidence intervals that need no NumPy."""

import math
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def wilson(share: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `size` trials. It keeps a width at 0 and 1, and is 0 to 1 with no trials."""
    if size <= 0:
        return 0.0, 1.0
    pull = Z * Z / size
    centre = (share + pull / 2) / (1 + pull)
    margin = Z * math.sqrt((share * (1 - share) + pull / 4) / size) / (1 + pull)
    return 0.0 if share <= 0 else centre - margin, 1.0 if share >= 1 else centre + margin
