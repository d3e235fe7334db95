import numpy as np
import pytest

from assay.domain.ids import slot_of
from assay_analytics.analysis.frame import OUTCOME_CODES
from assay_analytics.analysis.metrics.correction import corrected
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.metrics.label_draw import draw, unbroken

# A model's skill, and how often the judge passes its wrong replies, fails its right ones and leaves one undecided.
MODELS = [(0.6, 0.1, 0.1, 0), (0.4, 0.5, 0, 0), (0.8, 0, 0.3, 0), (0.7, 0.03, 0.01, 0), (0.5, 0.02, 0.02, 0.3)]


def slots(models, items):
    return np.array([slot_of(model, item) for model in range(models) for item in range(items)], np.int64)


def judged(random, items, skill, false_pass, false_fail, undecided):
    right = random.random(items) < skill
    outcome = np.where(random.random(items) < np.where(right, 1 - false_fail, false_pass), CORRECT, INCORRECT)
    # Rules leave mostly wrong replies undecided.
    left = random.random(items) < undecided * np.where(right, 0.3, 1.7)
    return np.where(left, OUTCOME_CODES["undecided"], outcome), right


@pytest.mark.parametrize("labels", [30, 100, 360])
def test_the_interval_covers_each_models_true_score_under_a_judge_whose_error_differs_by_model(labels):
    random, items = np.random.default_rng(0), 400
    everything = slots(len(MODELS), items)
    covered, errors = [], []
    for seed in range(300):
        drawn = np.isin(everything, draw(everything, seed, labels * len(MODELS))).reshape(len(MODELS), items)
        for model, sampled in zip(MODELS, drawn, strict=True):
            outcome, right = judged(random, items, *model)
            result = corrected(outcome, sampled, right & sampled)
            covered.append(result.interval[0] - 1e-12 <= right.mean() <= result.interval[1] + 1e-12)
            errors.append(result.accuracy - right.mean())
    assert np.reshape(covered, (-1, len(MODELS))).mean(axis=0).min() >= 0.93
    assert np.abs(np.reshape(errors, (-1, len(MODELS))).mean(axis=0)).max() < 0.015


def test_seeing_no_error_keeps_the_score_and_leaves_doubt():
    right = np.arange(1000) % 5 < 3
    result = corrected(np.where(right, CORRECT, INCORRECT), np.arange(1000) < 50, right)
    assert result.accuracy == pytest.approx(0.6)
    assert result.interval == pytest.approx((0.533, 0.663), abs=0.002)


def test_labels_on_every_answer_leave_no_doubt():
    result = corrected(np.full(8, CORRECT), np.ones(8, bool), np.arange(8) < 2)
    assert (result.accuracy, result.interval) == (0.25, [0.25, 0.25])


def test_verdicts_of_which_none_was_sampled_may_all_be_wrong():
    passed = np.arange(100) < 95
    result = corrected(np.where(passed, CORRECT, INCORRECT), passed, passed)
    assert (result.accuracy, *result.interval) == pytest.approx((0.95, 0.95, 1))


def test_a_draw_is_shared_equally_and_extends_a_smaller_one():
    everything = slots(3, 50)
    small, large = draw(everything, 7, 30), draw(everything, 7, 90)
    assert np.bincount(small >> 40).tolist() == [10, 10, 10]
    assert large[:30].tolist() == small.tolist()
    assert set(draw(everything, 8, 30)) != set(small)


def test_a_place_in_the_draw_does_not_give_the_model_away():
    turns = (draw(slots(6, 170), 0, 600) >> 40).reshape(-1, 6)
    assert (turns[1:] == turns[:-1]).mean() == pytest.approx(1 / 6, abs=0.06)


def test_every_answer_is_equally_likely_to_be_drawn():
    everything = slots(2, 20)
    drawn = np.mean([np.isin(everything, draw(everything, seed, 10)) for seed in range(2000)], axis=0)
    assert drawn == pytest.approx(0.25, abs=0.035)


def test_labels_count_up_to_a_models_first_gap():
    everything = slots(2, 50)
    order = draw(everything, 0, 40)
    first, second = order[order < slot_of(1)], order[order >= slot_of(1)]
    labelled = np.isin(everything, [*first[:5], *first[6:], *second])
    assert set(everything[unbroken(everything, 0, labelled)]) == {*first[:5], *second}
