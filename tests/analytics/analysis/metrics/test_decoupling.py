import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay_analytics.analysis.metrics.decoupling import FEW_THEMES, LONE_THEME, THIN_THEME, ZERO_VECTOR, decoupling


def cosine(a, f):
    return a @ f / np.linalg.norm(a) / np.linalg.norm(f)


def test_diff_has_its_check_values():
    result = decoupling(np.array([0.80, 0.75, 0.70, 0.78, 0.72]), np.array([0.70, 0.30, 0.62, 0.66, 0.60]))
    assert result.diff == pytest.approx([0.0705, -0.2743, 0.0481, 0.0745, 0.0626], abs=5e-5)
    assert np.sign(result.lead).tolist() == [1, -1, 1, 1, 1]


def test_scores_in_proportion_are_not_decoupled_and_neither_lags():
    result = decoupling(np.array([0.9, 0.6, 0.3]), np.array([0.3, 0.2, 0.1]))
    assert (result.distance, result.diff.tolist(), result.lead.tolist()) == (0, [0, 0, 0], [0, 0, 0])


@pytest.mark.parametrize(
    ("objective", "subjective", "reason"),
    [
        ([0.5, 0.6], [0.5, 0.6], FEW_THEMES),
        ([0.5, 0.6, 0.7, 0.8], [0.5, 0.6, 0.7, np.nan], THIN_THEME),
        ([0.5, 0.6, 0.7], [0, 0, 0], ZERO_VECTOR),
        ([0, 0, 0], [0.5, 0.6, 0.7], ZERO_VECTOR),
    ],
)
def test_what_cannot_be_computed_says_why(objective, subjective, reason):
    result = decoupling(np.array(objective, float), np.array(subjective, float))
    assert result.reason == reason
    assert np.isnan([*result.diff, result.distance, result.mean_diff]).all()


def test_the_only_theme_with_a_score_has_no_diff():
    result = decoupling(np.array([0.5, 0.6, 0.7]), np.array([0, 0.4, 0]))
    assert np.isnan(result.diff).tolist() == [False, True, False]
    assert result.reason == LONE_THEME


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.floats(0.01, 1), st.floats(0.01, 1)), min_size=3, max_size=8))
def test_diff_is_the_change_in_cosine_on_leaving_a_theme_out(themes):
    a, f = np.array(themes).T
    expected = [10 * (cosine(a, f) - cosine(np.delete(a, j), np.delete(f, j))) for j in range(len(a))]
    result = decoupling(a, f)
    assert result.diff == pytest.approx(expected, abs=1e-8)
    assert result.mean_diff == pytest.approx(np.mean(expected), abs=1e-8)
    assert result.distance == pytest.approx(1 - cosine(a, f), abs=1e-9)
