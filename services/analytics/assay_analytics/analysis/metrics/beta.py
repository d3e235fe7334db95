"""The beta distribution's CDF. SciPy has it, but every run's findings need it, and SciPy is slow to load."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

_TINY, _CLOSE_ENOUGH = 1e-300, 1e-15
_MOST_TERMS = 20_000
_log_gamma = np.vectorize(math.lgamma, otypes=[float])

_Floats = NDArray[np.float64]


def betainc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> _Floats:
    """As `scipy.special.betainc`. NaN unless a and b are positive and x is from 0 to 1."""
    p, q, at = np.broadcast_arrays(*(np.asarray(one, dtype=float) for one in (a, b, x)))
    result = np.full(at.shape, np.nan)
    valid = (p > 0) & (q > 0) & np.isfinite(p + q) & (at >= 0) & (at <= 1)
    p, q, at = p[valid], q[valid], at[valid]
    with np.errstate(divide="ignore"):
        front = np.exp(_log_gamma(p + q) - _log_gamma(p) - _log_gamma(q) + p * np.log(at) + q * np.log1p(-at))
    # The fraction converges quickly only in the lower tail, so the upper one is mirrored.
    upper = at > (p + 1) / (p + q + 2)
    p, q, at = np.where(upper, q, p), np.where(upper, p, q), np.where(upper, 1 - at, at)
    tail = front / p / _continued_fraction(p, q, at)
    result[valid] = np.clip(np.where(upper, 1 - tail, tail), 0, 1)
    return result


def _continued_fraction(a: _Floats, b: _Floats, x: _Floats) -> _Floats:
    """1 + d1 / (1 + d2 / (1 + …)), by Lentz's method. Each value drops out as it converges."""
    value, left = np.ones(len(x)), np.arange(len(x))
    above, below = np.ones(len(x)), np.zeros(len(x))
    for m in range(_MOST_TERMS):
        if not len(left):
            break
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        moving = np.zeros(len(left), dtype=bool)
        for term in (odd, even):
            above, below = _not_zero(1 + term / above), 1 / _not_zero(1 + term * below)
            value[left] *= above * below
            moving |= np.abs(above * below - 1) > _CLOSE_ENOUGH
        left, a, b, x, above, below = left[moving], a[moving], b[moving], x[moving], above[moving], below[moving]
    return value


def _not_zero(values: _Floats) -> _Floats:
    return np.where(np.abs(values) < _TINY, _TINY, values)
