"""A review's items, with their texts."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from assay.domain.ids import digest
from assay.domain.items import question_text, reference_text
from assay.domain.pictures import pictures_of
from assay.kinds import traits_of
from assay.store import items
from assay.store.figures import option_bits
from assay.v1.domain_pb2 import Item, Seen
from assay.v1.item_health_pb2 import ItemHealth, SuspectedKey
from assay_analytics.analysis.item_health.review import Review
from assay_analytics.analysis.metrics.wrong_keys import Votes
from assay_analytics.analysis.report.metric_messages import bounds, figure

_BATCH = 25
"""Few, since two items can fill a page."""


def entries(connection: Connection, run_id: int, review: Review, numbers: Sequence[int]) -> Iterator[ItemHealth]:
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        loaded = items.load(connection, run_id, batch)
        yield from (_entry(review, number, loaded[number]) for number in batch)


def seen_of(item: Item) -> Seen:
    """The state of the item's key."""
    return Seen(key=digest(list(item.references), item.key_review.author, item.key_review.reason)[:16])


def _entry(review: Review, number: int, item: Item) -> ItemHealth:
    figures = review.statistics
    return ItemHealth(
        item_id=item.id,
        type=item.type,
        theme=item.theme,
        question=question_text(item),
        pictures=pictures_of(item),
        options=item.options,
        reference=reference_text(item),
        total=figures.total[number],
        settled=figures.settled[number],
        difficulty=figure(figures.difficulty[number]),
        difficulty_range=bounds((figures.lowest[number], figures.highest[number])),
        discrimination=figure(figures.discrimination[number]),
        suspected_key=_suspected_key(review.votes, number, item) if review.suspected[number] else None,
        key_review=item.key_review if item.HasField("key_review") else None,
        seen=seen_of(item),
    )


def _suspected_key(votes: Votes, number: int, item: Item) -> SuspectedKey:
    choices, chosen = traits_of(item.type).choices(item), int(votes.favoured[number])
    if item.options:
        favoured = "".join(letter for letter in choices if option_bits(letter) & chosen)
    else:
        favoured = next((choice for choice in choices if option_bits(choice) == chosen), "")
    return SuspectedKey(
        favoured=favoured,
        favoured_share=votes.favoured_share[number],
        key_share=votes.key_share[number],
        favoured_models=votes.favoured_models[number],
        key_models=votes.key_models[number],
        voting_models=votes.voters[number],
        suspicion=votes.suspicion[number],
    )
