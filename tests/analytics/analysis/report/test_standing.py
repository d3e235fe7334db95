import numpy as np
import pytest
from numpy.testing import assert_array_equal

from assay_analytics.analysis.metrics import ranks
from assay_analytics.analysis.metrics.difficulty import models_right
from assay_analytics.analysis.report.standing import Standing, rank_ranges, right_by_item
from tests.analytics.analysis.report.frames import Answer, frame_of, seeded_frame


@pytest.mark.parametrize("cells", [35, 1 << 19])
def test_figures_from_standings_equal_those_from_all_answers_at_once(monkeypatch, cells):
    lot = np.random.default_rng(0)
    answers = [
        Answer(f"m{model}", f"q{item}", outcome, points=1 + item % 3, score=0.5 if credit else None)
        for model, repeats in enumerate([[1], [3], [1] * 30 + [0, 2], [1], [1]])
        for item in range(300)
        for _ in range(lot.choice(repeats))
        for luck in [lot.random()]
        for outcome in ["correct" if luck < 0.4 + model / 12 else "incorrect" if luck < 0.99 else "undecided"]
        for credit in [model == 3 and outcome == "incorrect"]
    ]
    frame = frame_of(answers)
    columns = frame.model, frame.item, frame.outcome
    evidence = ranks.rank_evidence(*columns, 5, frame.score, frame.items.points[frame.item])
    monkeypatch.setattr(ranks, "_CELLS_AT_ONCE", cells)
    standings = [Standing.of(frame, model) for model in range(5)]
    spans = rank_ranges(standings, frame.items)
    assert_array_equal(spans, ranks.rank_ranges_of(*evidence, present=np.ones(5, bool)))
    assert len(np.unique(spans, axis=0)) > 2
    assert_array_equal(right_by_item(standings, 300), models_right(*columns, models=5, items=300))


def test_a_plain_answer_takes_one_byte():
    frame = seeded_frame(["m"], ["t"], per_cell=250)
    assert Standing.of(frame, 0).size < 1.05 * len(frame.outcome)
