"""Items as rows."""

from collections.abc import Callable, Sequence

from assay.domain.conversations import as_json, has_conversation
from assay.domain.pictures import data_uri
from assay.readers.build import COMMON_FIELDS
from assay.readers.columns import is_reserved
from assay.v1.domain_pb2 import ChatMessage, Item


def item_as_row(item: Item, picture: Callable[[str], bytes] | None = None) -> dict[str, object]:
    """The item in the JSON Lines format, which reads back as the same item if `picture` gives each digest's bytes."""
    row: dict[str, object] = {"id": item.id, "type": item.type, "theme": item.theme, **content_of(item)}
    row |= {name: value for name in COMMON_FIELDS if (value := getattr(item, name))}
    if item.pictures:
        row["images"] = [data_uri(one, picture(one.digest)) if picture else one.digest for one in item.pictures]
    tags = sorted(item.tags.items())
    row |= {tag: text for tag, text in tags if not is_reserved(tag)}
    # As columns, these would be read back as fields.
    if nested := {tag: text for tag, text in tags if is_reserved(tag)}:
        row["tags"] = nested
    return row


def content_of(item: Item) -> dict[str, object]:
    """The part of the row that says what is asked and what is right."""
    content: dict[str, object] = {"question": item.question}
    if has_conversation(item):
        content |= _conversation_of(item)
    references = item.references[:]
    if options := {option.label: option.text for option in item.options[:]}:
        content["options"] = options
        # Among blood groups, a bare AB would be refused as the text of an option.
        texts = {text.strip() for text in options.values()}
        references = ["+".join(key) if key in texts else key for key in references]
    if item.labels:
        content["labels"] = list(item.labels)
    if item.blanks:
        content["blanks"] = [_one_or_list(blank.references) for blank in item.blanks]
    elif references:
        content["reference"] = _one_or_list(references)
    return content | dict(sorted(item.data.items())) if item.data else content


def _conversation_of(item: Item) -> dict[str, object]:
    """Earlier messages go under "history", where the last is never taken for the question or its answer."""
    question = [ChatMessage(role="user", content=item.question)]
    # Its last turn may have the question's very words.
    repeated = question if item.messages and item.messages[-1].role != "assistant" and not item.turns else []
    fields = {
        "system": item.system,
        "history": as_json(item.messages),
        "messages": as_json([*question, *item.after_question] if item.after_question else repeated),
        "turns": [*item.turns, item.question] if item.turns else [],
    }
    return {name: value for name, value in fields.items() if value}


def _one_or_list(references: Sequence[str]) -> str | list[str]:
    return references[0] if len(references) == 1 else list(references)
