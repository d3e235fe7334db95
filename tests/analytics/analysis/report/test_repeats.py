import math
from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest

from assay.plain import to_plain
from assay.reporting.tables.repeats import repeats
from assay.v1.analytics_pb2 import ModelReport
from assay_analytics.analysis.metrics.ballots import json_ballots, text_ballots
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.repeats import add_repeats
from tests.analytics.analysis.report.frames import Answer, frame_of

# R is right, 1 to 3 are wrong answers, w is a wrong one that cannot be read, - is no answer, and ? is unsettled.
OUTCOMES = {"R": "correct", "-": "not_attempted", "?": "generation_failed"}


def frame(items, type="choice"):
    return frame_of(
        [
            Answer("m", str(n), OUTCOMES.get(one, "incorrect"), type=type, chosen=int(one) if one.isdigit() else 0)
            for n, replies in enumerate(items)
            for one in replies
        ]
    )


def figures(of):
    add_repeats(report := ModelReport(), of, 0)
    return to_plain(report)["repeats"]


def drawn(replies, k, test):
    return mean(test(one == "R" for one in some) for some in combinations(replies, k))


def vote(replies):
    votes = Counter(one for one in replies if one != "-")
    winners = [one for one in votes if votes[one] == max(votes.values())]
    return ("R" in winners) / max(len(winners), 1)


@pytest.mark.parametrize("seed", range(20))
def test_figures_are_those_of_trying_every_draw_under_a_samples_weights(seed):
    random = np.random.default_rng(seed)
    items = ["".join(random.choice(list("RR123-"), random.integers(3, 8))) for _ in range(12)]
    weights, whole = random.uniform(1, 5, 12), frame(items)
    own = figures(replace(whole, weight=weights[whole.item]))
    assert sorted(map(int, own["pass_at"])) == list(range(1, min(map(len, items)) + 1))
    for (name, test), k in product((("pass_at", any), ("pass_all", all)), own["pass_at"]):
        assert own[name][k] == pytest.approx(np.average([drawn(one, int(k), test) for one in items], weights=weights))
    assert own["majority"] == pytest.approx(np.average(list(map(vote, items)), weights=weights))


@pytest.mark.parametrize("seed", range(60))
def test_a_range_is_the_least_and_the_most_that_unknown_answers_allow(seed):
    replies = "".join(np.random.default_rng(seed).choice(list("RR12-w?"), 5))
    ways = list(product(*({"w": f"12x{chr(65 + n)}", "?": "R12x-"}.get(one, one) for n, one in enumerate(replies))))
    own = figures(frame([replies]))
    assert own["majority_bounds"]["range"] == pytest.approx([min(map(vote, ways)), max(map(vote, ways))])
    for name, test in (("pass_at", any), ("pass_all", all)):
        values = [drawn(replies.replace("?", one), 3, test) for one in "1R"]
        assert own[f"{name}_bounds"]["3"]["range"] == pytest.approx(values)


def test_a_failed_call_is_not_a_wrong_answer():
    own = figures(frame(["RRRR"] * 39 + ["RRR?"]))
    assert (own["pass_all"]["4"], own["pass_all_bounds"]["4"]["range"]) == (1, [0.975, 1])
    own = figures(frame(["RR1?", "R1??"]))
    assert (own["pass_at"]["1"], own["majority"], own["majority_reason"]) == (None, None, "under 95% is settled")


def test_one_short_item_does_not_hide_the_larger_ks():
    own = figures(frame(["R111"] * 39 + ["1"]))
    assert (own["pass_at"]["4"], own["pass_at_bounds"]["4"]["range"]) == (1, [0.975, 1])


def test_the_most_repeats_do_not_overflow():
    own = figures(frame(["R" * 3 + "1" * 4093]))
    assert len(own["pass_at"]) < 30
    assert own["pass_at"]["4096"] == 1
    assert own["pass_at"]["2048"] == pytest.approx(1 - math.comb(4093, 2048) / math.comb(4096, 2048))


def test_there_is_no_majority_without_answers_to_pool():
    assert "no single answer" in figures(frame(["RR1"], "episode"))["majority_reason"]
    assert "cannot be pooled" in figures(frame(["RRwww"], "short_answer"))["majority_reason"]
    assert figures(frame(["RRRww", "www"], "short_answer"))["majority"] == 0.5


def test_an_item_without_a_vote_leaves_the_others_theirs():
    answers = [("a", "choice", "RR1"), ("b", "choice", "R11"), ("c", "code", "RRR")]
    rows = [
        Answer("m", id, "correct" if one == "R" else "incorrect", type=type, chosen=int(one == "1"))
        for id, type, replies in answers
        for one in replies
    ]
    report = build_report(frame_of(rows))
    assert (report.models[0].repeats.majority, report.models[0].repeats.items_without_vote) == (0.5, 1)
    assert any("leaves out" in note for note in repeats(report).notes)


def test_a_run_without_repeats_has_neither_figures_nor_table():
    report = build_report(frame(["R", "1"]))
    assert not report.models[0].HasField("repeats")
    assert not repeats(report)


def test_the_table_shows_a_range_in_place_of_a_withheld_figure():
    table = repeats(build_report(frame(["R?", "11"])))
    assert [cell.text for cell in table.rows[1]] == ["m", "2", "50.0%", "0.0–50.0%", "25.0–50.0%"]


@pytest.mark.parametrize("shape", [(0.3, 0.3), (2, 2), (4, 0.5)])
def test_intervals_hold_the_truth(shape):
    random, blank, held = np.random.default_rng(0), frame(["1111"] * 40), []
    p = random.beta(*shape, 200_000)
    truth = [(1 - (1 - p) ** 4).mean(), (p**4).mean(), (3 * p**2 - 2 * p**3).mean()]
    right, wrong = frame(["R1"]).outcome
    for _ in range(300):
        outcome = np.where(random.random(160) < random.beta(*shape, 40).repeat(4), right, wrong)
        own = figures(replace(blank, outcome=outcome))
        bounds = own["pass_at_bounds"]["4"], own["pass_all_bounds"]["4"], own["majority_bounds"]
        held.append([one["interval"][0] <= true <= one["interval"][1] for one, true in zip(bounds, truth, strict=True)])
    assert np.mean(held, axis=0).min() >= 0.93


SAME = [
    ["0.5", "1/2", r"\frac{1}{2}", r"$\dfrac12$", ".50", "½", "50%", "x = 0.5", r"\boxed{2/4}", "５e-1"],
    ["1,000", "1000", "1 000", "1000.0", "$1,000", r"1{,}000", r"1 \times 10^{3}", "10e2", "1000 eggs", "**1000**."],
    ["-0.5", "−1/2", r"-\frac{1}{2}", r"\frac{-1}{2}"],
    ["1.5", "1 1/2", "1½", r"1\frac{1}{2}", "3/2"],
    ["Lyon", "LYON.", "ｌｙｏｎ", r"\text{Lyon}"],
    ["The Hague", "hague"],
    [r"\frac{\sqrt{2}}{2}", "√2/2", "sqrt(2)/2", "1/√2"],
    ["x^2", "x²", "x^{2}"],
    ["3", "three", "+3"],
    [r"3\pi", "3π", "3*π"],
    ["3x", "x*3", "x+2x"],
    ["x+1", "1+x", "(x + 1)"],
    ["x-1", "-1+x"],
    ["1-x"],
    ["√3/3"],
    ["x^2/2"],
    ["x^3/3"],
    ["NO2"],
    ["N2O"],
    ["2(a+b)", "2b + 2a"],
    ["(x+1)^2", "x^2+2x+1", "(1+x)(x+1)"],
    [r"2\sqrt{2}", "√8"],
    ["x^9^9^9^9"],
    ["3 million"],
    ["(1, 2)", "(1,2)"],
    ["12"],
    ["5 m", r"5\,\text{m}", "5.0m"],
    ["5 cm"],
    ["1/0"],
    ["北京", "北京。"],
]


def test_equal_answers_vote_together_and_no_others():
    ballots = text_ballots([answer for same in SAME for answer in same])
    expected = [(answer, number) for number, same in enumerate(SAME, 1) for answer in same]
    assert [(answer, ballot) for (answer, _), ballot in zip(expected, ballots, strict=True)] == expected


def test_sentences_are_not_pooled():
    assert text_ballots(["It is because the lattice expands when heated", "", "9" * 5000]) == [0, 0, 0]


def test_any_text_votes_with_itself():
    random, pieces = np.random.default_rng(0), [*"019.,/ e-^{}()%#²½٣x", r"\frac", "e999"]
    for _ in range(2000):
        first, second = text_ballots(["".join(random.choice(pieces, 8))] * 2)
        assert first == second


def test_calls_vote_together_whatever_the_order_of_their_arguments():
    assert json_ballots(['{"a":1,"b":2}', '{"b":2.0,"a":1}', '{"a":2}', "", ""]) == [1, 1, 2, 3, 3]
