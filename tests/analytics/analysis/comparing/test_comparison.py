import numpy as np
import pytest

from assay.errors import InputError
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing.comparison import build_comparison
from assay_analytics.analysis.comparing.pairing import Pairing
from tests.analytics.analysis.comparing.sides import rows, side


def compare(one, other=None, **request):
    return build_comparison(Pairing(one, other or one), pb.GetComparisonRequest(**request), slice(0, 1000))


def test_holms_correction_turns_a_lone_win_into_a_tie():
    run = side(rows(c="0" * 6 + "1" * 4, a="1" * 10, b="0" * 6 + "1" * 4))
    (alone,) = compare(run, models=["c", "a"]).pairs
    assert (alone.model, alone.result, alone.test, alone.wins) == ("a", "better", "mcnemar", 6)
    assert (alone.difference, alone.p_value) == pytest.approx((0.6, 2 / 64))
    among = compare(run).pairs
    assert [(pair.model, pair.other_model, pair.result) for pair in among] == [
        ("a", "c", "tie"),
        ("c", "b", "tie"),
        ("a", "b", "tie"),
    ]
    assert among[0].adjusted_p_value == pytest.approx(6 / 64)


def test_repeating_the_same_replies_adds_no_evidence():
    once, often = (compare(side(rows(a=["1111"] * times, b=["0001"] * times))).pairs[0] for times in (1, 20))
    assert once == often
    assert once.result == "tie"


def test_repeats_are_averaged_within_an_item():
    (pair,) = compare(side(rows(a=["11", "0-", "1-", "1-"], b="00"))).pairs
    assert (pair.accuracy, pair.test) == ((0.75 + 1) / 2, "gaffke")


def test_items_match_by_content_and_key_and_the_rest_are_counted_by_cause():
    old = rows(m="0" * 10 + "1" * 30)
    new = [row._replace(item=f"new-{n}", content=n + 1) for n, row in enumerate(rows(m="?" + "1" * 41))]
    old = [row._replace(content=n + 1, key=2 if n == 39 else 1) for n, row in enumerate(old)]
    (pair,) = compare(side(new[:38] + new[39:]), side(old[::-1], "old")).pairs
    assert (pair.items, pair.wins, pair.losses, pair.result) == (37, 9, 0, "better")
    assert pair.left_out == pb.LeftOut(unsettled=1, only_model=2, only_other_model=1, key_changed=1)
    assert pair.difference_range == pytest.approx([9 / 38, 10 / 38])


def test_a_question_asked_twice_is_matched_by_its_id():
    twice = [row._replace(content=7) for row in rows(m="10")]
    (pair,) = compare(side(twice), side(twice[::-1], "old")).pairs
    assert (pair.items, pair.wins, pair.losses) == (2, 0, 0)


@pytest.mark.parametrize(("a", "result"), [("1" * 18 + "??", "provisional"), ("?" * 20, "untested")])
def test_low_coverage_names_no_winner(a, result):
    assert compare(side(rows(a=a, b="0" * 20))).pairs[0].result == result


def test_no_number_of_items_is_promised_for_a_gap_of_zero():
    run = side(rows(a="1100", b="1010"))
    assert not compare(run).pairs[0].HasField("items_needed")
    # Connor's formula gives 398 for a variance of 0.5, and the exact test needs a few more.
    assert 398 < compare(run, effect=0.1).pairs[0].items_needed < 420


def test_what_confounds_two_runs_is_said():
    comparison = compare(side(rows(m="1", extra="1"), state="running"), side(rows(m="1"), "old", policy="paper"))
    assert all(word in " ".join(comparison.notes) for word in ("is running", "paper policy", "extra"))


@pytest.mark.parametrize("answers", [[], rows(m="1")])
def test_fewer_than_two_models_give_a_note(answers):
    comparison = compare(side(answers))
    assert not comparison.pairs
    assert "needs two models" in comparison.notes[0]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"models": ["a", "z"]}, 'no model "z"'),
        ({"effect": 5}, "--effect is 5"),
        ({"effect": np.nan}, "--effect is nan"),
        ({"pairs": [{"model": "a", "other_model": "a"}]}, "with itself"),
    ],
)
def test_bad_requests_are_refused(asked, message):
    with pytest.raises(InputError, match=message):
        compare(side(rows(a="1", b="0")), **asked)


@pytest.mark.parametrize(("second", "noted"), [("1-", True), ("10", False), ("--", False)])
def test_unequal_repeats_are_noted_since_a_report_weighs_them_otherwise(second, noted):
    notes = compare(side(rows(a=["10", second], b="1-"))).notes
    assert any("unequal repeats" in note for note in notes) == noted
