"""An item's reference and tags, as people, events and exports see them."""

from assay.domain.conversations import exchange, transcript
from assay.v1.domain_pb2 import Item, Reply


def question_text(item: Item, reply: Reply | None = None, *, columns: bool = True) -> str:
    """The question for a person who is to check a verdict, with its conversation and the columns of its kind."""
    asked = transcript(exchange(item, reply)) or item.question
    own = dict(sorted(item.data.items())) if columns else {}
    own |= {"marking notes": item.marking_notes} if item.marking_notes else {}
    return "\n".join([asked, *(f"{name}: {text}" for name, text in own.items())])


def reference_text(item: Item) -> str:
    """The reference for a person or a judge to read. It is not meant to be parsed."""
    if item.blanks:
        return " ; ".join(" | ".join(blank.references) for blank in item.blanks)
    return " | ".join(item.references)


def has_corrected_key(item: Item) -> bool:
    return item.HasField("key_review") and item.key_review.original != item.references


STANDARD_TAGS = ("subtheme", "domain", "capability", "source")


def tags_of(item: Item) -> dict[str, str]:
    return {**item.tags, **{name: value for name in STANDARD_TAGS if (value := getattr(item, name))}}
