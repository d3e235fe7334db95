import numpy as np
from scipy import special

from assay_analytics.analysis.metrics.beta import betainc


def test_it_agrees_with_scipy_in_the_middle_and_far_into_the_tails():
    random = np.random.default_rng(0)
    a, b = 10 ** random.uniform(-9, 6, 20_000), 10 ** random.uniform(-1, 6, 20_000)
    mean = a / (a + b)
    near = np.clip(mean + random.normal(0, 4, len(a)) * np.sqrt(mean * (1 - mean) / (a + b + 1)), 0, 1)
    for x in (near, random.uniform(size=len(a))):
        np.testing.assert_allclose(betainc(a, b, x), special.betainc(a, b, x), rtol=1e-6, atol=1e-200)


def test_the_ends_are_exact_and_what_is_undefined_is_nan():
    np.testing.assert_equal(betainc([2, 2, np.nan, 2], 3, [0, 1, 0.5, np.nan]), [0, 1, np.nan, np.nan])
    assert betainc(np.empty((0, 3)), 1, 0.5).shape == (0, 3)
