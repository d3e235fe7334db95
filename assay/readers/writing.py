"""Items as rows."""

from collections.abc import Sequence

from assay.readers.build import COMMON_FIELDS
from assay.readers.columns import is_reserved
from assay.v1.domain_pb2 import Item


def item_as_row(item: Item) -> dict[str, object]:
    """The item in the JSON Lines format, which reads back as the same item."""
    row: dict[str, object] = {"id": item.id, "type": item.type, "theme": item.theme, **content_of(item)}
    row |= {name: value for name in COMMON_FIELDS if (value := getattr(item, name))}
    tags = sorted(item.tags.items())
    row |= {tag: text for tag, text in tags if not is_reserved(tag)}
    # As columns, these would be read back as fields.
    if nested := {tag: text for tag, text in tags if is_reserved(tag)}:
        row["tags"] = nested
    return row


def content_of(item: Item) -> dict[str, object]:
    """The part of the row that says what is asked and what is right."""
    content: dict[str, object] = {"question": item.question}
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


def _one_or_list(references: Sequence[str]) -> str | list[str]:
    return references[0] if len(references) == 1 else list(references)
