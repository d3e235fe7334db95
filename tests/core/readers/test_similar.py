import random

import pytest

from assay.readers import read_items, similar
from assay.readers.similar import near_duplicates

LONG = "Which rare earth element is added to sintered magnets to keep their coercivity at high temperature?"
PASSAGE = " ".join(f"Crucible {number} holds salt." for number in range(40))
OPTIONS = ["铈是最丰富的稀土元素", "钷在自然界中很常见", "镧属于重稀土", "钪是放射性元素"]


def twins(*rows):
    return near_duplicates(
        read_items([dict(zip(("question", "reference", "options"), row, strict=False)) for row in rows])
    )


@pytest.mark.parametrize(
    ("one", "other", "identical"),
    [
        (("哪种金属的原子半径最长？", "铕"), ("哪种⾦属的原⼦半径最⻓?", "铕"), True),
        ((LONG, "Dy"), ("12. " + LONG.upper().replace("?", " ？"), "Ｄｙ"), True),
        (("下列说法正确的是", "A", OPTIONS), ("下列说法正确的是（ ）", "D", OPTIONS[::-1]), True),
        ((LONG, "Dy"), (LONG.replace("keep", "retain"), "Dy"), False),
        (
            ("烧结钕铁硼磁体中常加入哪种元素来提高矫顽力？", "镝"),
            ("烧结钕铁硼磁体中常加入什么元素来提高矫顽力", "镝"),
            False,
        ),
    ],
)
def test_a_question_asked_again_is_found(one, other, identical):
    (twin,) = twins(one, ("What is bastnäsite?", "An ore"), other)
    assert (twin.later, twin.earlier, twin.identical, twin.same_answer) == (2, 0, identical, True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("下列说法正确的是", "A", OPTIONS), ("下列说法正确的是", "A", ["水是单质", "铁会生锈", "氦可燃", "盐是酸"])),
        ((LONG + " Assume 150 K.", "Dy"), (LONG + " Assume 450 K.", "Dy")),
        ((LONG, "Dy"), (LONG.replace("is added", "isn't added"), "Dy")),
        (("关于稀土元素，下列说法正确的是", "A", OPTIONS), ("关于稀土元素，下列说法不正确的是", "A", OPTIONS)),
        ((LONG, "Dy"), (LONG.replace("high", "low"), "Pr")),
        (("What is 10³ in words?", "x"), ("What is 103 in words?", "x")),
        (
            (f"{PASSAGE} Name the metal that gives lamps their green light.", "Tb"),
            (f"{PASSAGE} Say which additive makes sonar alloys stretch.", "Tb"),
        ),
        (("Solve x + 2 = 0.", "x"), ("Solve x - 2 = 0.", "x")),
        ((LONG + " It is terbium.", "true"), (LONG + " It is dysprosium.", "true")),
    ],
)
def test_another_question_is_no_duplicate(one, other):
    assert twins(one, other) == []


def test_a_key_is_compared_by_its_text():
    (twin,) = twins(("下列说法正确的是", "A", OPTIONS), ("下列说法正确的是", "A", OPTIONS[::-1]))
    assert twin.identical
    assert not twin.same_answer


def word(rng):
    return "".join(rng.choices("bcdfghklmp", k=7))


def test_planted_pairs_are_found_and_no_others(monkeypatch):
    monkeypatch.setattr(similar, "_BATCH", 200)
    rng = random.Random(1)
    rows = [(" ".join(word(rng) for _ in range(16)), word(rng)) for _ in range(300)]
    rows += [(question.replace(question.split()[5], word(rng)), answer) for question, answer in rows[:100]]
    assert [(twin.later, twin.earlier) for twin in twins(*rows)] == [(300 + n, n) for n in range(100)]


def test_a_template_costs_a_few_comparisons_an_item(monkeypatch):
    rng = random.Random(2)
    compared = []
    likeness = similar.likeness
    monkeypatch.setattr(similar, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    rows = [(f"{LONG} Answer for {word(rng)}.", word(rng)) for _ in range(600)]
    assert twins(*rows) == []
    assert 0 < len(compared) <= 3 * len(rows)


def test_no_items_have_no_twins():
    assert near_duplicates([]) == []
