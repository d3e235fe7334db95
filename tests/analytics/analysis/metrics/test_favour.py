import numpy as np
import pytest

from assay_analytics.analysis.metrics.favour import favour, is_long


def trial(random, items=300, *, own_false_pass=0.1, own_skill=0.6):
    """Four models, the first being the judge's own. The judge passes 10% of wrong replies and fails 10% of right."""
    item, own = np.repeat(np.arange(items), 4), np.tile([True, False, False, False], items)
    right = random.random(len(item)) < np.where(own, own_skill, 0.6)
    passed = random.random(len(item)) < np.where(right, 0.9, np.where(own, own_false_pass, 0.1))
    return favour(passed, right, own, item % 2, item)


@pytest.mark.parametrize("own_skill", [0.2, 0.6, 0.95])
def test_a_fair_judge_is_seldom_accused_however_strong_its_own_model(own_skill):
    random = np.random.default_rng(0)
    intervals = [trial(random, own_skill=own_skill).interval for _ in range(300)]
    assert np.mean([low <= 0 <= high for low, high in intervals]) >= 0.93


def test_a_lenient_judge_is_found_out():
    result = trial(np.random.default_rng(0), 1000, own_false_pass=0.4)
    assert 0 < result.interval[0] < 0.4 * 0.3 < result.interval[1] < 0.17


def test_errors_that_belong_to_a_type_are_not_put_down_to_the_group():
    kind = np.repeat([0, 0, 1, 1], [90, 10, 10, 90])
    group = np.repeat([False, True, False, True], [90, 10, 10, 90])
    result = favour(kind == 1, np.zeros(200, bool), group, kind, np.arange(200))
    assert result.difference == pytest.approx(0)
    assert result.interval[0] < -0.05 < 0.05 < result.interval[1]


@pytest.mark.parametrize("size", [0, 38])
def test_too_few_replies_give_no_figure(size):
    flags, item = np.ones(size, bool), np.arange(size)
    result = favour(flags, flags, item % 2 == 0, np.zeros(size, np.int8), item)
    assert not result.HasField("difference")
    assert "20 comparable replies" in result.reason


def test_a_reply_is_long_for_its_type():
    assert is_long(np.array([1, 9, 500, 900]), np.array([0, 0, 1, 1])).tolist() == [False, True, False, True]
