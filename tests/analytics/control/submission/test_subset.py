from collections import Counter

from assay.v1.domain_pb2 import Item
from assay_analytics.control.submission.subset import candidate_of, choose_subset

SIZES = {("a", "big"): 600, ("a", "rare"): 3, ("b", "big"): 200, ("b", "other"): 200}
CANDIDATES = [
    candidate_of(
        Item(
            type="short_answer",
            key=f"{file}:{theme}:{n}",
            id=f"{file}{theme}{n}",
            theme=theme,
            question=f"{file} {theme} {n}",
        )
    )
    for (file, theme), size in SIZES.items()
    for n in range(size)
]


def test_a_sample_has_every_file_and_theme_and_then_their_proportions():
    def spread(limit):
        return Counter(tuple(key.split(":")[:2]) for key in choose_subset(CANDIDATES, limit, []))

    assert spread(4).keys() == SIZES.keys()
    assert all(abs(spread(100)[group] - size / 10) <= 1 for group, size in SIZES.items())
    assert spread(5000) == SIZES


def test_a_larger_sample_holds_the_smaller_whatever_the_order_of_the_rows():
    small = choose_subset(CANDIDATES, 30, [])
    assert small < choose_subset(CANDIDATES[::-1], 31, [])
    assert max(int(key.split(":")[2]) for key in small) > 100
