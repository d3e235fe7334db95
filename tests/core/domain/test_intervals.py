import pytest
from scipy.stats import binomtest

from assay.domain.intervals import wilson


@pytest.mark.parametrize(("count", "size"), [(0, 1), (0, 50), (7, 30), (50, 50), (999, 1000)])
def test_wilsons_interval_is_scipys(count, size):
    assert wilson(count / size, size) == pytest.approx(tuple(binomtest(count, size).proportion_ci(method="wilson")))


def test_no_trials_rule_nothing_out():
    assert wilson(0, 0) == (0, 1)
