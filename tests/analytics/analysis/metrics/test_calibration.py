import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay_analytics.analysis.frame import OUTCOMES
from assay_analytics.analysis.metrics.calibration import NONE_STATED, ONE_CLASS, auroc, calibration
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE


def calibrate(*answers):
    outcomes, confidences = zip(*answers, strict=True)
    outcome = np.array([OUTCOMES.index(o) for o in outcomes], np.int8)
    return calibration(outcome, np.array(confidences, float), np.arange(len(answers)))


def test_a_worked_example():
    result = calibrate(
        ("correct", 0.9), ("incorrect", 0.9), ("correct", 0.6), ("not_attempted", 0.2), ("correct", math.nan)
    )
    assert result.ece == pytest.approx((2 * 0.4 + 0.4 + 0.2) / 4)
    assert result.brier == pytest.approx((0.01 + 0.81 + 0.16 + 0.04) / 4)
    assert result.overconfidence == pytest.approx(0.65 - 0.5)
    assert result.auroc == 2.5 / 4
    assert (result.stated, result.unstated_share, result.reason) == (4, 0.2, "")


@pytest.mark.parametrize(
    ("confidence", "index"),
    [
        (0, 0),
        (0.100001, 1),
        (0.1 + 0.2, 2),
        (0.7000000000000001, 6),
        *((n / 10, n - 1) for n in range(1, 11)),
    ],
)
def test_bins_are_closed_on_the_right_after_rounding(confidence, index):
    assert [own.count for own in calibrate(("correct", confidence)).bins] == [int(n == index) for n in range(10)]


def test_an_unsettled_answer_is_left_out_although_it_states_a_confidence():
    result = calibrate(*[("correct", 1)] * 19, ("undecided", 1))
    assert (result.stated, result.ece, result.reason) == (19, 0, ONE_CLASS)
    assert not result.HasField("auroc")


@pytest.mark.parametrize(
    ("answers", "reason"),
    [([("correct", 1), ("undecided", 1)], LOW_COVERAGE), ([("correct", math.nan)], NONE_STATED)],
)
def test_what_cannot_be_calibrated_says_why(answers, reason):
    result = calibrate(*answers)
    assert (result.reason, list(result.bins)) == (reason, [])
    assert not any(map(result.HasField, ("ece", "brier", "auroc", "overconfidence")))


CONFIDENCES = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=1, max_size=12)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(CONFIDENCES, CONFIDENCES)
def test_auroc_is_the_share_of_pairs_in_the_right_order(right, wrong):
    pairs = [(r > w) + (r == w) / 2 for r in right for w in wrong]
    correct = np.arange(len(right + wrong)) < len(right)
    area, (low, high) = auroc(np.array(right + wrong), correct, np.arange(len(correct)))
    assert area == pytest.approx(np.mean(pairs))
    assert 0 <= low <= area <= high <= 1
