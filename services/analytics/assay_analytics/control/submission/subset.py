"""The items that `--limit` keeps."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from assay.domain.ids import short_digest
from assay.kinds import kind_named
from assay.store.database import AnyRow
from assay.v1.domain_pb2 import Item


class Candidate(NamedTuple):
    lot: int
    key: str
    id: str
    theme: str


def candidate_of(item: Item) -> Candidate:
    """Its lot comes from what it asks, so neither a file's name nor the order of its rows changes the subset."""
    asked = "\n".join([kind_named(item.type).asked(item), *(option.text for option in item.options)])
    return Candidate(short_digest(asked), item.key, item.id, item.theme)


def choose_subset(candidates: Sequence[Candidate], limit: int, stored: Sequence[AnyRow]) -> set[str]:
    """The keys of the run's `stored` items, and of as many more as make `limit`."""
    by_key, by_id = {one.key: one.key for one in candidates}, {one.id: one.key for one in candidates}
    kept = {key for row in stored if (key := by_key.get(row.key) or by_id.get(row.item_id))}
    files: dict[str, dict[str, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    for one in sorted(candidates):
        file, colon, _ = one.key.partition(":")
        files[file if colon else ""][one.theme].append(one)
    order = _interleaved(_interleaved(themes.values()) for themes in files.values())
    return kept | set(islice((one.key for one in order if one.key not in kept), max(0, limit - len(kept))))


def _interleaved(groups: Iterable[Sequence[Candidate]]) -> list[Candidate]:
    """Any beginning of the result has one of each group if it can, and otherwise their proportions."""
    placed = [(place / len(group), one) for group in groups for place, one in enumerate(group)]
    return [one for _, one in sorted(placed)]
