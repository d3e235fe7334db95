"""An episode's row: its task, and in a file of replies how it was played."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import orjson

from assay.domain.json_values import RowError, parse_json
from assay.domain.limits import MB, REPLY_BYTES
from assay.domain.text import quoted
from assay.readers.conversations import messages_in
from assay.readers.values import is_blank, text_of, text_or_json
from assay.v1.domain_pb2 import Reply

if TYPE_CHECKING:
    from assay.readers.draft import Draft


def add_task(draft: "Draft") -> None:
    """A `task` that is an object is the task, and the row's other columns are added to it."""
    row = draft.row
    fields = {name: row.values[column] for name, column in draft.layout.task.items()}
    if "task" in draft.data:
        fields["task"] = draft.data.pop("task")
    fields = {name: _typed(value) if row.tabular else value for name, value in fields.items() if _is_given(value)}
    if isinstance(whole := _typed(fields.get("task")), Mapping):
        del fields["task"]
        fields = {**whole, **fields}
    if fields:
        # One spelling, whatever the file's format and the order of its columns.
        task = json.loads(text_or_json(fields, "task"))
        draft.data["task"] = json.dumps(task, ensure_ascii=False, sort_keys=True)


def _is_given(value: object) -> bool:
    return isinstance(value, list | Mapping) or not is_blank(value)


def _typed(cell: object) -> object:
    """A table has only text, so a cell that is JSON stands for its value."""
    if isinstance(cell, str):
        if cell in ("TRUE", "FALSE", "True", "False"):
            return cell.lower() == "true"
        if cell.startswith(("{", "[{", '["')):
            return parse_json(cell)
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(cell)
            # Such as the code 1E5, or an order's number of 25 digits.
            return cell if isinstance(value, float) and "." not in cell else value
    return cell


def add_outcome(reply: Reply, draft: "Draft") -> None:
    """The score that the environment gave elsewhere, and what was said."""
    given = {name: draft.row.values[column] for name, column in draft.layout.outcome.items()}
    if not isinstance(said := _typed(given.get("conversation")) or [], list):
        raise RowError('the "conversation" is not a JSON list of messages. Correct it.')
    reply.conversation.extend(messages_in(draft, "conversation", said))
    if reply.ByteSize() > REPLY_BYTES:
        raise RowError(f"the conversation is over {REPLY_BYTES // MB} MB. Shorten it.")
    if not is_blank(score := given.get("reward", given.get("score"))):
        text = text_of(score, "reward")
        if not isinstance(number := _typed(text), int | float) or not 0 <= number <= 1:
            raise RowError(f"the reward is {quoted(text)}. Write a number from 0 to 1.")
        reply.episode_score = number
    elif not (reply.refused or reply.cut_off or draft.row.call_error):
        raise RowError(
            'the episode has no score. Give one from 0 to 1 in a "reward" column. '
            "If this is no episode, give --column environment=tag."
        )
