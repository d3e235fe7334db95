"""Matches the items of two runs by content and key, whatever their ids and order."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from assay_analytics.analysis.frame import Items
from assay_analytics.analysis.metrics.counts import Indexes


class Match(NamedTuple):
    """Each array has a row for each run, and a column for each pair of item numbers."""

    same: Indexes
    key_changed: Indexes


def match_items(ours: Items, theirs: Items) -> Match:
    if ours.ids == theirs.ids and np.array_equal([ours.content, ours.key], [theirs.content, theirs.key]):
        return Match(np.tile(np.arange(len(ours.ids)), (2, 1)), np.zeros((2, 0), np.int64))
    left = [
        dict(enumerate(zip(items.content.tolist(), items.key.tolist(), items.ids, strict=True)))
        for items in (ours, theirs)
    ]
    # Published sets ask some questions twice. Then the id says which copy is which.
    by_id, by_key, by_content = (list(_take_alike(left[0], left[1], parts)) for parts in (3, 2, 1))
    return Match(*(np.array(pairs, np.int64).reshape(-1, 2).T for pairs in (sorted(by_id + by_key), by_content)))


_Unmatched = dict[int, tuple[int, int, str]]


def _take_alike(ours: _Unmatched, theirs: _Unmatched, parts: int) -> Iterator[tuple[int, int]]:
    """Remove and pair the items that agree in their first `parts` of content, key and id."""
    waiting: defaultdict[object, deque[int]] = defaultdict(deque)
    for number, identity in theirs.items():
        waiting[identity[:parts]].append(number)
    for number, identity in list(ours.items()):
        if alike := waiting.get(identity[:parts]):
            other = alike.popleft()
            del ours[number], theirs[other]
            yield number, other
