"""An answer as one flat row."""

from collections.abc import Sequence
from typing import Any

import orjson
from google.protobuf.descriptor import FieldDescriptor

from assay.domain.conversations import as_json
from assay.domain.items import STANDARD_TAGS
from assay.errors import ConflictError
from assay.plain import to_plain
from assay.v1.domain_pb2 import Marks
from assay.v1.events_pb2 import AnswerScored

_FIRST = ("item_id", "model", "repeat", "type", "theme", "question", "reference", "reply", "extracted", "outcome")
# `abridged` is never true of a listed answer.
_NO_COLUMN = ("tags", "marks", "abridged", "pictures", "places", "key_review")
_OWN = {field.name: field for field in AnswerScored.DESCRIPTOR.fields if field.name not in _NO_COLUMN}
_MARKS = {f"marks_{field.name}": field for field in Marks.DESCRIPTOR.fields}

FIELDS: dict[str, FieldDescriptor] = {name: _OWN[name] for name in _FIRST} | _OWN | _MARKS
COLUMNS = (*FIELDS, *STANDARD_TAGS)
"""Those of every table."""


def as_row(answer: AnswerScored) -> dict[str, Any]:
    """With its messages in OpenAI's form. They are taken out of `answer`, as converting them twice is slow."""
    messages = as_json(answer.messages[:])
    answer.ClearField("messages")
    plain = to_plain(answer)
    plain["messages"] = messages
    return plain


def flatten(answer: AnswerScored) -> tuple[list[Any], dict[str, str]]:
    """The values of `COLUMNS`, and the other tags."""
    plain = as_row(answer)
    for name in ("options", "messages", "checks", "data"):
        plain[name] = orjson.dumps(plain[name]).decode() if plain[name] else None
    marks, tags = plain["marks"] or {}, plain["tags"]
    plain |= {column: marks.get(field.name) for column, field in _MARKS.items()}
    plain |= {name: tags.pop(name, None) for name in STANDARD_TAGS}
    return [plain[column] for column in COLUMNS], tags


class Table:
    """The columns of a spreadsheet, which has one for each tag."""

    def __init__(self, tags: Sequence[str]) -> None:
        self._tags = [name for name in tags if name not in STANDARD_TAGS]
        self.headings = [*COLUMNS, *(f"tag_{name}" for name in self._tags)]

    def row(self, answer: AnswerScored) -> list[Any]:
        values, tags = flatten(answer)
        values += [tags.pop(name, None) for name in self._tags]
        if tags:
            raise ConflictError("The run's items got new tags during the export. Export again.")
        return values
