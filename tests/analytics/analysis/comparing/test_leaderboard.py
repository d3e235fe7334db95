import pytest

from assay.errors import ConflictError
from assay.prompts import built_in_templates
from assay_analytics.analysis.comparing.leaderboard import build_leaderboard
from assay_analytics.analysis.report.build import build_report
from tests.analytics.analysis.comparing.sides import rows, side

LETTERS = {"a": "1" * 40 + "0" * 20, "b": "1" * 32 + "0" * 28, "c": "1" * 39 + "?" + "0" * 20, "d": "1" * 5 + "0" * 55}


def reworded(name):
    return {language: own | {name: "Other words. {question}"} for language, own in built_in_templates().items()}


def test_models_stand_as_in_one_run_of_them_all_whatever_the_items_order():
    first, second = (rows(**{model: LETTERS[model] for model in models}) for models in ("ad", "bc"))
    board = build_leaderboard([side(first), side(second[25:] + second[:25], "old")])
    report = build_report(side(rows(**LETTERS)).frame)
    assert [(e.name, e.rank, list(e.rank_range), e.score.accuracy) for e in board.entries] == [
        (m.model, m.rank, list(m.rank_range), m.accuracy) for m in report.models
    ]
    for entry, model in zip(board.entries, report.models, strict=True):
        assert list(entry.score.interval) == pytest.approx(list(model.interval))


def test_a_name_in_several_runs_stays_apart():
    board = build_leaderboard([side(rows(m="11", x="00")), side(rows(m="10"), "old")])
    assert [(e.name, e.run, e.rank) for e in board.entries] == [
        ("m@new", "new", 1),
        ("m@old", "old", 2),
        ("x", "new", 3),
    ]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (side(rows(m="1-1"), "old"), '"old" lacks 1 of the 3 in "new".* first "q1"'),
        (side(rows(m="1111"), "old"), '"new" lacks 1 of the 4 in "old".* first "q3"'),
        (side([*rows(m="11"), rows(m="--1")[0]._replace(key=2)], "old"), 'keys differ on 1 of the items, first "q2"'),
        (side(rows(m="111"), "old", skip_rules=True), "judges differ.* with --skip-rules"),
        (side(rows(m="111"), "old", prompts=reworded("choice")), 'prompts differ, first "choice"'),
        (side(rows(m="111"), "old", asking={"shots": 5}), "prompts differ in the worked examples"),
    ],
)
def test_the_refusal_names_the_first_difference(other, message):
    with pytest.raises(ConflictError, match=message):
        build_leaderboard([side(rows(m="111")), other])


def test_prompts_that_no_reply_rests_on_do_not_matter():
    unused = side(rows(b="11"), "unused", prompts=reworded("short_answer"))
    imported = side(rows(c="11"), "file", prompts=reworded("choice"), imported=True)
    board = build_leaderboard([imported, side(rows(a="11")), unused])
    assert board.notes == ["Imported replies may have had other prompts: file."]


@pytest.mark.parametrize("answers", [[], rows(m="??")])
def test_nothing_settled_gives_no_rank_and_says_so(answers):
    board = build_leaderboard([side(answers)])
    assert not any(entry.HasField("rank") for entry in board.entries)
    assert "nothing can be ranked" in board.notes[0]
