"""The order in which a run asks its items. Any beginning of it is representative of them all."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import merge

from sqlalchemy import Connection

from assay.domain.ids import short_digest
from assay.store.database import execute
from assay.store.runs import Run

_SHUFFLED = """SELECT number, key, theme FROM items WHERE run_id = :run AND number < :items
               ORDER BY content_digest, number"""


def asking_order(connection: Connection, run: Run) -> Sequence[int]:
    """The items' numbers: each theme of each file is shuffled, and spread evenly over the whole.

    The shuffle is by the digest of each question, so it needs no storing, and new items move no others within a theme.
    """
    groups: dict[tuple[str, str], array[int]] = defaultdict(lambda: array("i"))
    for number, key, theme in execute(connection, _SHUFFLED, run=run.id, items=run.item_count):
        groups[key.partition(":")[0] if ":" in key else "", theme].append(number)
    return array("i", (number for _, number in merge(*map(_spread, groups, groups.values()))))


def _spread(group: tuple[str, str], numbers: Sequence[int]) -> Iterator[tuple[float, int]]:
    # Without an offset, every small theme would have an item at the very start, and weigh too much there.
    offset = short_digest("\n".join(group)) / 2**63
    return (((rank + offset) / len(numbers), number) for rank, number in enumerate(numbers))
