import io

import pytest
from rich.console import Console

from assay.errors import InputError, NotFoundError
from assay_analytics.analysis.profiles.profile import build_profile
from assay_cli.tables.profile import print_profile
from tests.analytics.analysis.report.frames import Answer, answers, frame_of, seeded_frame


def exam(model, **right):
    """So many right of 100 in each theme."""
    return [row for theme, n in right.items() for row in answers(model, theme, correct=n, incorrect=100 - n)]


def printed(profile):
    console = Console(file=io.StringIO(), width=120)
    print_profile(profile, console)
    return console.file.getvalue()


def test_the_matrix_is_by_domain_and_capability_where_items_have_them():
    rows = [row._replace(domain="law", capability="recall") for row in answers(theme="a", correct=3, incorrect=1)]
    profile = build_profile(frame_of(rows + answers(theme="b", type="true_false", correct=1, undecided=1)))
    (model,) = profile.models
    assert (profile.domains, profile.capabilities) == (["law", "b"], ["recall", "true_false"])
    cells = [(c.domain, c.capability, c.score.accuracy_range, c.score.provisional) for c in model.cells]
    assert cells == [(0, 0, [0.75, 0.75], False), (1, 1, [0.5, 1], True)]
    assert "50.0-100.0%" in printed(profile)


def test_a_specialist_swings_and_is_weak_elsewhere_whichever_models_are_shown():
    frame = frame_of(exam("odd", a=95, b=60, c=30) + exam("even", a=60, b=60, c=60) + exam("poor", a=50, b=50, c=50))
    profile = build_profile(frame)
    odd = profile.models[0]
    assert [(m.rank_stability.best, m.rank_stability.worst) for m in profile.models] == [(1, 2), (1, 2), (3, 3)]
    assert profile.mean_rank_amplitude == pytest.approx(2 / 3)
    assert odd.anisotropy == max(model.anisotropy for model in profile.models)
    assert [(weak.domain, weak.cause) for weak in odd.weaknesses] == [("c", "domain")]
    assert list(build_profile(frame, ["odd"]).models) == [odd]


def test_repeats_are_no_evidence_of_a_weakness():
    rows = answers(theme="a", correct=4, incorrect=1) + answers(theme="b", correct=1, incorrect=4)
    assert not build_profile(frame_of(rows * 30)).models[0].weaknesses


def test_unsettled_answers_are_no_weakness():
    thin = answers("m", "b", incorrect=50, undecided=50)
    others = [row for name in "xyz" for row in exam(name, a=80, b=80)]
    profile = build_profile(frame_of(exam("m", a=80) + thin + others), ["m"])
    assert not profile.models[0].weaknesses
    assert not profile.models[0].HasField("anisotropy")
    assert profile.ranks_provisional
    assert "under 95% is settled" in profile.notes[0]


def test_format_is_counted_apart_from_correctness():
    cases = [("correct", 1), ("correct", 0), ("correct", 0), ("incorrect", 1), ("incorrect", 0), ("correct", -1)]
    rows = [Answer("m", f"q{n}", outcome, format_ok=ok) for n, (outcome, ok) in enumerate(cases)]
    kept = build_profile(frame_of(rows)).models[0].format
    assert (kept.share, kept.checked, kept.correct, kept.correct_but_broken) == (0.4, 5, 3, 2)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([], "no answers"),
        (answers(pending=3), "No answer is settled"),
        (exam("m", a=50), "two or more domains"),
        (exam("m", a=50, b=60), "without another model"),
        (exam("m", a=50) + exam("n", b=60), "where no other model has a score"),
    ],
)
def test_what_cannot_be_computed_is_said(rows, said):
    assert said in printed(build_profile(frame_of(rows)))


def test_names_stay_text_and_simulated_models_are_marked():
    text = printed(build_profile(frame_of(answers("sim/[red]\x1b", "\x1b[2J", correct=2))))
    assert "\x1b" not in text
    assert r"sim/[red]\x1b (simulated)" in text


def test_an_unknown_model_is_refused():
    with pytest.raises(NotFoundError, match='Choose from "m"'):
        build_profile(frame_of(exam("m", a=1)), ["x"])


def test_a_response_too_large_drops_the_cells_and_then_is_refused(monkeypatch):
    frame = seeded_frame(["a", "b", "c"], list("stuvw"))
    monkeypatch.setattr("assay_analytics.analysis.profiles.profile.MAX_BYTES", 4_000)
    profile = build_profile(frame)
    assert (len(profile.models[0].cells), "--model" in profile.notes[-1]) == (0, True)
    assert len(build_profile(frame, ["a"]).models[0].cells) == 20
    monkeypatch.setattr("assay_analytics.analysis.profiles.profile.MAX_BYTES", 500)
    with pytest.raises(InputError, match="--model"):
        build_profile(frame)
