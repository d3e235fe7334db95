import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay_analytics.analysis.frame import OUTCOMES
from assay_analytics.analysis.metrics.accuracy import accuracy
from assay_analytics.analysis.metrics.ranks import ranks
from assay_analytics.analysis.metrics.short_answer import short_answer_scores

NAMES = [*OUTCOMES, "pending", "cut_by_provider"]


def counts(**given):
    return np.array([given.get(name, 0) for name in NAMES])


@pytest.mark.parametrize("outcome", ["incorrect", "not_attempted", "truncated", "refused"])
def test_a_models_own_failure_counts_against_it(outcome):
    score = accuracy(counts(correct=3, **{outcome: 1}))
    assert (score.accuracy, score.coverage, score.lowest, score.highest) == (0.75, 1, 0.75, 0.75)


@pytest.mark.parametrize("outcome", ["undecided", "generation_failed", "judge_failed", "pending", "cut_by_provider"])
def test_our_failure_widens_the_range_and_is_never_a_wrong_answer(outcome):
    score = accuracy(counts(correct=6, incorrect=2, **{outcome: 2}))
    assert (score.accuracy, score.coverage, score.lowest, score.highest) == (0.75, 0.8, 0.6, 0.8)


def test_each_cell_is_provisional_only_below_95_percent():
    cells = np.array([counts(correct=19, pending=1), counts(correct=9499, pending=501)])
    assert accuracy(cells).provisional.tolist() == [False, True]
    np.testing.assert_equal(short_answer_scores(cells).f_score, [1, np.nan])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 50), min_size=10, max_size=10).filter(lambda cell: sum(cell[:5])))
def test_the_range_holds_the_accuracy_and_is_as_wide_as_what_is_unsettled(cell):
    score = accuracy(np.array(cell))
    assert 0 <= score.lowest <= score.accuracy <= score.highest <= 1
    assert score.highest - score.lowest == pytest.approx(1 - score.coverage)


def test_the_f_score_has_its_check_values():
    scores = short_answer_scores(counts(correct=638, incorrect=240, not_attempted=122))
    assert scores.correct_given_attempted == pytest.approx(0.727, abs=5e-4)
    assert scores.f_score == pytest.approx(0.679, abs=5e-4)


def test_truncated_and_refused_short_answers_count_as_not_attempted():
    scores = short_answer_scores(counts(correct=2, incorrect=1, truncated=1, refused=1))
    assert (scores.correct, scores.incorrect, scores.not_attempted, scores.f_score) == (0.4, 0.2, 0.4, 0.5)


def test_attempting_nothing_scores_zero():
    scores = short_answer_scores(counts(not_attempted=4))
    assert scores.f_score == 0
    assert np.isnan(scores.correct_given_attempted)


def test_ties_share_a_rank_and_an_unknown_score_has_none():
    np.testing.assert_equal(ranks(np.array([0.3, np.nan, 0.9, 0.1 + 0.2, 0])), [2, np.nan, 1, 2, 4])
