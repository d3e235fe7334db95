import json

import pytest

from assay.errors import NotFoundError
from assay.plain import to_plain
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.responses import analytic_response, difficulty_response
from tests.analytics.analysis.report.frames import answers, frame_of, seeded_frame


def plain(rows, models=()):
    return json.loads(json.dumps(to_plain(build_report(frame_of(rows), models)), allow_nan=False))


def themed(**changes):
    """Five themes with the scores of the decoupling check values."""
    rows = []
    for theme, a, f in zip("abcde", [80, 75, 70, 78, 72], [70, 30, 62, 66, 60], strict=True):
        rows += answers(theme=theme, correct=40)
        rows += answers(theme=theme, type="true_false", correct=a - 40)
        rows += answers(theme=theme, type="fill_blank", incorrect=100 - a)
        rows += answers(theme=theme, type="reasoning", incorrect=3)
        short = changes.get(theme, {"correct": f, "incorrect": 100 - f})
        rows += answers(theme=theme, type="short_answer", **short)
    return rows


def test_one_model_and_theme_give_the_fixed_shape_with_nulls_and_reasons():
    report = plain(answers(correct=7, incorrect=3))
    (model,) = report["models"]
    assert (model["model"], model["accuracy"], model["coverage"]) == ("m", 0.7, 1)
    assert model["accuracy_range"] == [0.7, 0.7]
    assert model["by_theme"]["t"]["accuracy"] == model["by_type"]["choice"]["accuracy"] == 0.7
    assert model["short_answer"]["f_score"] is model["calibration"]["ece"] is None
    assert model["decoupling"] == {"t": None}
    assert report["difficulty"]["overall"] == [3, 7]
    assert report["notes"] == [
        "Short-answer scores: there are no short-answer items.",
        "Calibration: no settled answer states a confidence.",
        "Decoupling: it needs 3 or more themes with both objective and short-answer items.",
    ]


def test_decoupling_pools_the_objective_types_and_leaves_out_a_theme_with_one_kind():
    (model,) = plain(themed() + answers(theme="z", correct=5))["models"]
    expected = {"a": 0.0705, "b": -0.2743, "c": 0.0481, "d": 0.0745, "e": 0.0626, "z": None}
    assert model["decoupling"] == pytest.approx(expected, abs=5e-5)
    summary = model["decoupling_summary"]
    assert summary["by_theme"]["b"].items() >= {"objective": 0.75, "subjective": 0.3, "lags": "subjective"}.items()
    assert summary["by_theme"]["b"]["diff_interval"][0] < -0.2743 < summary["by_theme"]["b"]["diff_interval"][1] < 0
    assert 0 < summary["distance_interval"][0] < summary["distance"] < summary["distance_interval"][1]
    assert "left out" in summary["reason"]


def test_low_coverage_withholds_that_cell_and_what_depends_on_it():
    report = plain(themed(b={"correct": 9, "undecided": 1}))
    (model,) = report["models"]
    assert not model["provisional"]
    assert model["by_theme_and_type"]["b"]["by_type"]["short_answer"]["provisional"]
    assert model["short_answer"]["f_score"] == pytest.approx(267 / 409)
    assert model["short_answer_by_theme"]["a"]["f_score"] == 0.7
    assert model["short_answer_by_theme"]["b"]["f_score"] is None
    assert set(model["decoupling"].values()) == {None}
    assert "Short-answer scores: under 95% is settled in some themes." in report["notes"]


def test_models_come_best_first_and_ties_share_a_rank():
    report = plain(
        answers("waiting", pending=2)
        + answers("zero", incorrect=2)
        + answers("a", correct=1, refused=1)
        + answers("sim/b", correct=1, truncated=1)
    )
    found = [(m["model"], m["rank"], m["accuracy"], m["simulated"]) for m in report["models"]]
    assert found == [
        ("a", 1, 0.5, False),
        ("sim/b", 1, 0.5, True),
        ("zero", 3, 0, False),
        ("waiting", None, None, False),
    ]
    assert report["ranks_provisional"]
    assert report["models"][-1]["outcomes"]["pending"] == 2


def test_the_least_decoupled_model_ranks_first():
    models = build_report(seeded_frame(list("abcd"), list("xyz"))).models
    summaries = sorted((model.decoupling_summary for model in models), key=lambda s: s.distance)
    assert [summary.rank for summary in summaries] == [1, 2, 3, 4]


def test_leaving_out_an_unfinished_model_fills_the_difficulty_chart():
    rows = answers("a", correct=2, incorrect=1) + answers("b", pending=3) + answers("c", correct=3)
    assert plain(rows)["difficulty"]["unsettled"] == 3
    chosen = plain(rows, ["c", "a", "c"])
    assert chosen["difficulty"]["overall"] == [0, 1, 2]
    assert chosen["difficulty"]["by_theme"] == {"t": {"counts": [0, 1, 2], "unsettled": 0}}
    assert not chosen["ranks_provisional"]


def test_models_that_answered_different_items_are_flagged():
    report = plain(answers("a", correct=2) + answers("b", theme="u", correct=2))
    assert "did not answer the same items" in report["notes"][0]
    assert [list(model["by_theme"]) for model in report["models"]] == [["t"], ["u"]]


def test_an_unknown_model_names_the_known_ones():
    with pytest.raises(NotFoundError, match=r'no model "x"\. Choose from "m"'):
        plain(answers(correct=1), ["x"])


@pytest.mark.parametrize("models", [[], ["m"]])
def test_an_empty_run_says_so(models):
    report = to_plain(build_report(frame_of([], models)))
    assert [(m["accuracy"], m["coverage"]) for m in report["models"]] == [(None, None)] * len(models)
    assert report["notes"] == ["The run has no answers, so nothing can be computed."]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("accuracy", pb.GetAccuracyResponse),
        ("short_answer", pb.GetShortAnswerScoresResponse),
        ("calibration", pb.GetCalibrationResponse),
        ("decoupling", pb.GetDecouplingResponse),
    ],
)
def test_each_single_analytic_agrees_with_the_report(name, kind):
    report = build_report(seeded_frame(["a", "sim/b"], list("xyz")))
    parts = to_plain(analytic_response(report, kind))["models"]
    for part, whole in zip(parts, to_plain(report)["models"], strict=True):
        assert part[name]
        assert part == {key: whole[key] for key in part}


def test_difficulty_names_the_models_that_it_counted():
    response = difficulty_response(build_report(frame_of(answers("a", incorrect=1) + answers("sim/b", correct=1))))
    assert (response.models, response.simulated_models) == (["sim/b", "a"], ["sim/b"])
    assert response.difficulty.overall == [0, 1, 0]


def test_chance_takes_open_items_as_wrong_and_is_absent_when_all_are_open():
    rows = answers(correct=2) + answers(type="true_false", correct=1) + answers(type="fill_blank", correct=1)
    (model,) = plain(rows)["models"]
    assert model["chance"] == model["by_theme"]["t"]["chance"] == 0.25
    assert [model["by_type"][kind]["chance"] for kind in ("choice", "true_false", "fill_blank")] == [0.25, 0.5, None]


def test_repeats_that_agree_narrow_no_interval_in_any_table():
    def intervals(value):
        for key, inner in value.items() if isinstance(value, dict) else ():
            yield from inner if key.endswith("interval") else intervals(inner)

    rows = [row._replace(confidence=0.7, process=3) for row in themed()]
    once, thrice = (list(intervals(plain(rows * repeats)["models"][0] | {"repeats": None})) for repeats in (1, 3))
    assert len(once) > 200
    assert thrice == pytest.approx(once)


def test_rank_ranges_count_only_the_chosen_models():
    rows = answers("a", correct=40) + answers("b", correct=20, incorrect=20) + answers("c", correct=19, incorrect=21)
    assert [m["rank_range"] for m in plain(rows)["models"]] == [[1, 1], [2, 3], [2, 3]]
    assert [m["rank_range"] for m in plain(rows, ["c", "b"])["models"]] == [[1, 2], [1, 2]]


def test_items_that_a_model_was_not_given_are_not_called_unsettled():
    notes = build_report(frame_of(answers("a", correct=3) + answers("b", correct=2))).notes
    assert "1 of 3 items, which some model was not given" in notes[-1]
