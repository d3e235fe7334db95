"""The files of OpenAI's Batch API. Output and errors become replies, and the input says what was asked."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from assay.domain.json_values import RowError, json_text
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.readers.columns import layout_of
from assay.readers.hints import Hints
from assay.readers.reply_fields import storable
from assay.readers.rows import Row
from assay.readers.sources import Origin
from assay.readers.tables import ITEM_HEADER
from assay.readers.values import text_or_json
from assay.targets.blocks import object_in, objects_in, text_in
from assay.targets.chat_replies import ChatReader
from assay.targets.faults import Fault
from assay.targets.native_tools import ToolNames
from assay.targets.responses import ResponseReader

_ID = "custom_id"
_NO_LINE = "The batch's output has no line for this request."
_ERROR_CHARACTERS = 1000

_Requests = dict[str, Row]


def _is_header(cells: Iterable[str]) -> bool:
    return _ID in (names := list(cells)) or ITEM_HEADER.test(names)


HEADER = ITEM_HEADER._replace(test=_is_header)
"""A table of a batch's keys need not have questions."""


def with_batches(origins: list[Origin], hints: Hints, *, has_items: bool = False) -> list[Origin]:
    """Makes a batch's files one of replies and others of items, with ids on which `paired` joins them.

    Where the caller `has_items`, there are only the replies, each with its request's prompt as the question.
    """
    # Files of other formats are read whole, even for one row.
    first = {one: _first_values(one) for one in origins if ".jsonl" in one.name.lower() or one.name == "rows"}
    of_batch = [origin for origin, values in first.items() if _ID in values and "model" not in values]
    outputs = [one for one in of_batch if _is_output(first[one])]
    inputs = [one for one in of_batch if isinstance(first[one].get("body"), dict)]
    if not outputs:
        if inputs:
            raise InputError(f"{inputs[0].shown}: this is a batch's input. Name its output file too.")
        return origins
    others = [origin for origin in origins if origin not in outputs + inputs]
    asked = [{_id_of(row): row for row in origin.rows()} for origin in inputs]
    requests = {key: row for rows in asked for key, row in rows.items()}
    if has_items:
        rows = partial(_reply_rows, outputs, asked, [], hints)
        return [replace(outputs[0], rows=lambda: (_with_prompt(row, requests, hints) for row in rows())), *others]
    of_items = [origin for origin in others if "reply" not in _fields(_first_values(origin), hints)]
    if of_items:
        items = [replace(one, rows=partial(_item_rows, one, requests, hints)) for one in of_items]
    elif requests and "reference" in _fields(_own_columns(next(iter(requests.values()))), hints):
        items = [replace(inputs[0], rows=partial(_request_rows, requests, hints))]
    else:
        raise InputError(
            f"{outputs[0].shown}: a batch's files hold no keys. Name a file of items too, "
            "in which each item's id is its request's custom_id."
        )
    replies = replace(outputs[0], rows=partial(_reply_rows, outputs, asked, items, hints))
    return [*items, replies, *(origin for origin in others if origin not in of_items)]


def _first_values(origin: Origin) -> Mapping[str, Any]:
    return next((row.values for row in origin.rows()), {})


def _is_output(values: Mapping[str, Any]) -> bool:
    response = object_in(values.get("response"))
    return "body" in response or "status_code" in response or (not response and isinstance(values.get("error"), dict))


def _fields(values: Mapping[str, object], hints: Hints) -> Mapping[str, str]:
    with suppress(RowError):  # Reading the row reports it.
        return layout_of(tuple(values), True, tuple(hints.columns.items()), None).fields
    return {}


def _id_of(row: Row, column: str = _ID) -> str:
    if row.fault or row.values.get(column) in (None, ""):
        raise RowError(row.fault or f"it has no {column}, which pairs a request with its item. Add one.").at(row.place)
    return text_or_json(row.values[column], column).strip()


def _item_rows(origin: Origin, requests: _Requests, hints: Hints) -> Iterator[Row]:
    """A file of keys alone takes its questions from the requests."""
    for row in origin.rows():
        fields = _fields(row.values, hints)
        column = _ID if _ID in row.values else fields.get("id", "id")
        key = _id_of(row, column)
        values = {name: value for name, value in row.values.items() if name not in (column, fields.get("id"))}
        if "question" not in fields:
            if key not in requests:
                problem = f"it has no question, and no request has the custom_id {quoted(key)}."
                raise RowError(f"{problem} Name the batch's input file too, or add the question.").at(row.place)
            values |= _question_in(requests[key], hints)
        yield row._replace(values=values | {"id": key})


def _request_rows(requests: _Requests, hints: Hints) -> Iterator[Row]:
    for key, row in requests.items():
        yield row._replace(values=_own_columns(row) | _question_in(row, hints) | {"id": key})


def _with_prompt(reply: Row, requests: _Requests, hints: Hints) -> Row:
    request = requests.get(str(reply.values["id"]))
    return reply._replace(values={**reply.values, **_question_in(request, hints)}) if request else reply


def _own_columns(request: Row) -> dict[str, Any]:
    return object_in(object_in(request.values.get("body")).get("metadata"))


def _question_in(request: Row, hints: Hints) -> dict[str, object]:
    body = object_in(request.values.get("body"))
    said = body.get("messages") or body.get("input")
    turns = [{"role": "user", "content": said}] if isinstance(said, str) else objects_in(said)
    messages = [{"role": "system", "content": system}] if (system := text_in(body, "instructions")) else []
    for turn in turns:
        parts = objects_in(turn.get("content"))
        if not all("text" in part for part in parts):
            hints.on_notice("Pictures and files in a batch's requests are not imported, so a judge does not see them.")
        if text := text_in(turn, "content") or "\n".join(text_in(part, "text") for part in parts).strip():
            messages.append({"role": text_in(turn, "role").replace("developer", "system"), "content": text})
    if not (users := [at for at, message in enumerate(messages) if message["role"] == "user"]):
        raise RowError("the request has no text from the user. Name a file of items with questions.").at(request.place)
    return {"question": messages[users[-1]]["content"], "history": messages[: users[-1]]}


def _reply_rows(outputs: list[Origin], asked: list[_Requests], items: list[Origin], hints: Hints) -> Iterator[Row]:
    """An error's line names no model, so the failures come last, when it is known who lacks which reply."""
    answered: dict[str, set[str]] = defaultdict(set)
    failures = {key: (row.place, _NO_LINE) for requests in asked for key, row in requests.items()}
    # One batch may be served under several names, and a request that one of them answered is not lost.
    in_its_file: dict[str, set[str]] = {}
    for origin in outputs:
        in_file: set[str] = set()
        for row in origin.rows():
            key, outcomes = _id_of(row), _outcomes(row)
            if (reply := next((one for one in outcomes if not isinstance(one, str)), None)) is None:
                failures[key] = row.place, str(outcomes[0])
                continue
            answered[model := str(reply["model"] or origin.default_theme)].add(key)
            in_file.add(key)
            in_its_file[model] = in_file
            for repeat, outcome in enumerate(outcomes):
                whose: dict[str, object] = {"id": key, "model": model, **({"repeat": repeat} if outcomes[1:] else {})}
                if isinstance(outcome, str):
                    yield Row(row.place, whose | {"reply": ""}, call_error=printable(outcome[:_ERROR_CHARACTERS]))
                else:
                    yield Row(row.place, outcome | whose)
    if not answered:
        place, error = next(iter(failures.values()))
        raise InputError(f"{place}: no request has a reply ({quoted(error)}). Name the batch's output file too.")
    for model, keys in answered.items():
        own = {key for requests in asked if not keys.isdisjoint(requests) for key in requests}
        for key, (place, error) in failures.items():
            if key in keys or (error == _NO_LINE and key in in_its_file[model]):
                continue
            if key in own or not any(key in requests for requests in asked):
                values = {"id": key, "model": model, "reply": ""}
                yield Row(place, values, call_error=printable(error[:_ERROR_CHARACTERS]))
    known = set(failures).union(*answered.values())
    if unasked := sum(row.values["id"] not in known for origin in items for row in origin.rows()):
        hints.on_notice(
            f"{unasked:,} of the items are in none of the batch's files, so no score counts them. "
            "If their requests failed, name the error file too."
        )


def _outcomes(row: Row) -> list[dict[str, object] | str]:
    """For each of a request's choices, the columns of a reply, or why there is none."""
    # A row keeps its numbers as they were written.
    response = object_in(json.loads(json_text(storable(row.values.get("response")))))
    body, status = object_in(response.get("body")), response.get("status_code", 200)
    error = row.values.get("error") or body.get("error")
    if error or status not in (200, "200") or not body:
        told = ": ".join(filter(None, (text_in(object_in(error), name) for name in ("code", "message"))))
        return [told or str(error or f"The request has no reply, and the status {status}.")]
    if "choices" not in body and "output" not in body:
        problem = "this is neither a chat completion nor a response. Only batches of those can be judged."
        raise RowError(problem).at(row.place)
    if len(choices := objects_in(body.get("choices"))) < 2:
        return [_outcome(body)]
    # The usage is that of all the choices together, so the first has it all and the sum is right.
    none = {"usage": {"prompt_tokens": 0, "completion_tokens": 0}} if body.get("usage") else {}
    return [_outcome(body | {"choices": [choice]} | (none if n else {})) for n, choice in enumerate(choices)]


def _outcome(body: dict[str, Any]) -> dict[str, object] | str:
    """The body is read as that of a call that Assay made."""
    reader = (ChatReader if "choices" in body else ResponseReader)("openai", ToolNames())
    reader.feed(json.dumps(body).encode())
    if isinstance(reply := reader.result(), Fault):
        return reply.detail
    return {
        "model": reply.served_model.strip(),
        "reply": reply.text,
        "reasoning": reply.reasoning,
        # A replies file tells of both by the finish reason alone.
        "finish_reason": "refusal" if reply.refused else "length" if reply.cut_off else reply.finish_reason,
        **{name: getattr(reply, name) for name in ("prompt_tokens", "completion_tokens") if reply.HasField(name)},
    }
