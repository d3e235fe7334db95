"""From a row's fields to a reply."""

import json
import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

from assay.domain.column_names import LABELS
from assay.domain.completions import ToolCall, fail_if_only_reasoning, tool_call_of, with_calls
from assay.domain.json_values import RowError
from assay.domain.limits import LAST_REPEAT, MB, REPLY_BYTES
from assay.domain.text import folded, quoted
from assay.readers.literals import literal_of
from assay.readers.values import is_blank, name_of, text_of, text_or_json
from assay.targets.provider_errors import meaning_of
from assay.v1.domain_pb2 import Reply
from assay.v1.runs_pb2 import GivenReply

_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_MOST_TOKENS = 2**32 - 1
# 0,85 can only be a fraction, but 1,234 may be a thousand.
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(?:\d{1,2}|\d{4,})")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(\.\d+)?")


def build_reply(fields: dict[str, object]) -> GivenReply:
    """Everything but the item's key."""
    if "model" not in fields:
        raise RowError('there is no model. Name the one that replied in a "model" column.')
    given = GivenReply(model=name_of(fields["model"], "model"))
    if "repeat" in fields:
        given.repeat = _whole(fields["repeat"], "repeat", LAST_REPEAT)
    reply = given.reply
    if "finish_reason" in fields:
        reply.finish_reason = name_of(fields["finish_reason"], "finish_reason")
        reply.cut_off = reply.finish_reason.lower() in _CUT_OFF
        reply.refused = meaning_of(reply.finish_reason) == "refused"
    if "reasoning" in fields:
        reply.reasoning = text_or_json(fields["reasoning"], "reasoning")
    calls = _tool_calls(fields["tool_calls"]) if "tool_calls" in fields else []
    explained = reply.cut_off or reply.refused or bool(calls or reply.reasoning)
    reply.text = with_calls("" if calls and "reply" not in fields else _reply_text(fields, explained=explained), calls)
    fail_if_only_reasoning(reply)
    if "label" in fields:
        reply.label = _label(text_of(fields["label"], "label"))
        if "label_judge" in fields:
            reply.label_judge = name_of(fields["label_judge"], "label_judge")
    _add_measures(reply, fields)
    if reply.ByteSize() > REPLY_BYTES:
        raise RowError(f"the reply, with its reasoning, is over {REPLY_BYTES // MB} MB. Shorten it.")
    return given


def _reply_text(fields: dict[str, object], *, explained: bool) -> str:
    if "reply" not in fields:
        raise RowError('there is no reply. Give what the model said in a "reply" column.')
    value = fields["reply"]
    if isinstance(value, str) or not is_blank(value):
        return text_or_json(value, "reply")
    if explained:
        return ""
    # Null usually marks a call that failed, which must not count against the model.
    raise RowError('the reply is null. Write "" if the model said nothing, or remove the row if the call failed.')


def _tool_calls(value: object) -> list[ToolCall]:
    text = text_or_json(value, "tool_calls").strip()
    try:
        listed = json.loads(text)
    except (ValueError, RecursionError):
        listed = literal_of(text) or text
    if listed is None or isinstance(listed, int | float):  # Some files count the calls under this name.
        return []
    entries = listed if isinstance(listed, list) else [listed]
    with suppress(TypeError):  # A Python literal may hold what JSON cannot.
        calls = [tool_call_of(entry) for entry in entries if isinstance(entry, dict)]
        if len(calls) == len(entries) and all(call.name for call in calls):
            return [ToolCall(*map(storable, call)) for call in calls]
    raise RowError(
        f"the tool_calls are {quoted(text)}. Write a JSON list of calls, each with a name and arguments, "
        "or rename the column if it holds something else."
    )


def storable(value: Any) -> Any:
    """Without NUL and half surrogate pairs. Models do write them, and one must not cost a whole file its import."""
    if isinstance(value, str):
        if value.isascii() and "\0" not in value:
            return value
        return value.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return list(map(storable, value))
    if isinstance(value, dict):
        return {storable(key): storable(member) for key, member in value.items()}
    return value


def _label(word: str) -> str:
    if label := LABELS.get(word) or LABELS.get(folded(word)):
        return label
    raise RowError(f"the label is {quoted(word)}. Write correct, incorrect or not_attempted, or leave it empty.")


def _add_measures(reply: Reply, fields: dict[str, object]) -> None:
    if "confidence" in fields:
        text = text_of(fields["confidence"], "confidence").strip()
        reply.confidence = _number(text[:-1]) / 100 if text.endswith(("%", "％")) else _number(text)
        if not 0 <= reply.confidence <= 1:
            raise RowError(f"the confidence is {quoted(text)}. Write a number from 0 to 1, such as 0.85, or 85%.")
    for field in ("prompt_tokens", "completion_tokens"):
        if field in fields:
            setattr(reply, field, _whole(fields[field], field, _MOST_TOKENS))
    for field in ("cost", "latency"):
        if field in fields:
            text = text_of(fields[field], field)
            if not 0 <= (number := _number(text)) < math.inf:
                raise RowError(f"the {field} is {quoted(text)}. Write a plain number, 0 or more, such as 1.5.")
            setattr(reply, field, number)


def _whole(value: object, what: str, most: int) -> int:
    text = text_of(value, what)
    number = _number(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    if not (0 <= number <= most and number.is_integer()):
        raise RowError(f"the {what} is {quoted(text)}. Write a whole number from 0 to {most}.")
    return int(number)


def _number(text: str) -> float:
    """NaN, which is within no range, for what is not a number."""
    text = unicodedata.normalize("NFKC", text).strip()
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1]:
        text = text.replace(",", "")
    try:
        return float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        return math.nan
