import numpy as np
import pytest

from assay.store.figures import option_bits
from assay_analytics.analysis.frame import PENDING
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT
from assay_analytics.analysis.metrics.wrong_keys import vote


def votes_on(*items, themes=None):
    """Each item has a word for each model: its repeats, split by /. The key is A, - is unread and ? pending."""
    rows = sorted(
        (model, item, {"A": CORRECT, "?": PENDING}.get(answer, INCORRECT), option_bits(answer))
        for item, words in enumerate(items)
        for model, word in enumerate(words.split())
        for answer in word.split("/")
    )
    model, item, outcome, chosen = np.array(rows).T
    return vote(model, item, outcome, chosen.astype(np.uint32), np.array(themes or [0] * len(items)))


def test_a_worked_example():
    # Accuracies of 2/2, 1/2 and 0/2. With one right and one wrong added: 3/4, 2/4 and 1/4.
    strength = (np.array([2, 1, 0]) + 20 * np.array([0.75, 0.5, 0.25])) / 22
    weight = strength**4 / (strength**4).sum()
    trust, votes = weight @ strength, votes_on("A A C", "A B B")
    assert (votes.key_share[1], votes.favoured_share[1]) == pytest.approx((weight[0], 1 - weight[0]))
    assert votes.suspicion[1] == pytest.approx((1.05 - weight[0]) / (weight[0] + 0.05) * (trust / (1 - trust)) ** 0.5)


@pytest.mark.parametrize(
    ("answers", "favoured"),
    [
        ("B B B", "B"),
        ("B B C", "B"),
        ("BC BC B", "BC"),
        ("B B A", ""),
        ("B C D", ""),
        ("B B C C", ""),
        ("B B -", ""),
        ("B B ?", ""),
        ("B/B/B/B C D", ""),
        ("B/B/B/B", ""),
    ],
)
def test_equal_models_must_agree_and_none_may_hold_to_the_key(answers, favoured):
    votes = votes_on(answers, *["A A A A"] * 30)
    assert votes.favoured[votes.ranked()].tolist() == ([option_bits(favoured)] if favoured else [])


def test_two_strong_models_outweigh_a_crowd_of_weak_ones():
    votes = votes_on("A A B B B B B", "B B A C C C C", *["A A B C D E F"] * 20, *["A A A A A A A"] * 10)
    assert votes.ranked().tolist() == [1]
    assert (votes.favoured[1], votes.favoured_models[1], votes.key_models[1], votes.voters[1]) == (2, 2, 1, 7)


def test_a_theme_whose_keys_are_all_wrong_is_listed():
    good, shifted = ["A A B C"] * 300 + ["A A A A"] * 100, ["B B A C", "B B C A", "B B C D", "B B D C"] * 25
    votes = votes_on(*good, *shifted, themes=[0] * 400 + [1] * 100)
    assert sorted(votes.ranked()) == list(range(400, 500))
