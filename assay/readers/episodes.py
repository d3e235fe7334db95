"""An episode's row: its task, and in a file of replies how it was played."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import orjson

from assay.domain.items import STANDARD_TAGS
from assay.domain.json_values import RowError, parse_json
from assay.domain.limits import MB, REPLY_BYTES
from assay.domain.text import quoted
from assay.domain.vocabulary import Outcome
from assay.readers.conversations import messages_in
from assay.readers.rows import Row
from assay.readers.values import is_blank, text_of, text_or_json
from assay.v1.domain_pb2 import Reply

if TYPE_CHECKING:
    from assay.readers.draft import Draft

_KEPT_FROM_EXPORT = (
    *("model", "repeat", "type", "theme", "question", "reply", "reasoning", "finish_reason", "points", "tags"),
    *("prompt_tokens", "completion_tokens", "cost", "latency", *STANDARD_TAGS),
)
_UNSCORED_FINISH: dict[object, str] = {Outcome.TRUNCATED: "length", Outcome.REFUSED: "content_filter"}


def exported_episode(row: Row) -> Row:
    """A row of Assay's export, as an episode played elsewhere. Its other columns would count as the task."""
    values = row.values
    if values.get("type") != "episode" or not values.keys() >= {"answer_id", "item_id", "outcome", "data"}:
        return row
    try:
        data, said = _typed(values["data"]), _typed(values.get("messages")) or []
    except RowError:
        data = said = None
    if not (isinstance(data, Mapping) and isinstance(said, list) and all(isinstance(one, Mapping) for one in said)):
        return row._replace(fault='the "data" or "messages" is cut short or changed. Export again, as JSON Lines.')
    episode = {name: values[name] for name in _KEPT_FROM_EXPORT if name in values} | {"id": values["item_id"], **data}
    if tags := {name.removeprefix("tag_"): value for name, value in values.items() if name.startswith("tag_")}:
        episode["tags"] = tags
    asked = [at for at, one in enumerate(said) if one.get("role") == "user"]
    opening = next((at for at in asked if said[at].get("content") == values.get("question")), min(asked, default=0))
    episode |= {"history": said[:opening] or None, "conversation": said[opening + 1 :]}
    if is_blank(values.get("score")):
        return row._replace(values=episode, call_error=str(values.get("reason") or "The episode has no score."))
    finish = _UNSCORED_FINISH.get(values["outcome"])
    return row._replace(values=episode | ({"finish_reason": finish} if finish else {"reward": values["score"]}))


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
