"""BFCL's layout: questions in one file, and each argument's accepted values in possible_answer/ under the same name."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from assay.domain.json_values import RowError, parse_json
from assay.domain.text import quoted
from assay.domain.tool_calls import ONE_OF, OPTIONAL
from assay.domain.vocabulary import ItemType
from assay.readers.ledger import Ledger
from assay.readers.rows import Row
from assay.readers.values import text_or_json

_ANSWERS = "possible_answer"
_NOT_CALLS = 'its "ground_truth" is not a list such as [{"tool": {"argument": [accepted values]}}]. Correct it.'


def answers_beside(path: Path) -> Path | None:
    answers = path.parent / _ANSWERS / path.name
    return answers if answers.is_file() else None


def holds_answers(path: Path) -> bool:
    return path.parent.name == _ANSWERS and (path.parent.parent / path.name).is_file()


def joined_rows(rows: Iterable[Row], answers: Iterable[Row]) -> Iterator[Row]:
    truths = Ledger()
    for row in answers:
        try:
            if row.fault or not row.values.keys() >= {"id", "ground_truth"}:
                raise RowError(row.fault or 'the row lacks "id" or "ground_truth". Add it, or remove the row.')
            name, truth = (text_or_json(value, "answer") for value in (row.values["id"], [row.values["ground_truth"]]))
            if truths.add(name, truth) is not None:
                raise RowError(f"the id {quoted(name)} has an answer already. Keep one.")
        except RowError as error:
            raise error.at(row.place) from None
    for row in rows:
        try:
            yield row if row.fault else row._replace(values=_item(dict(row.values), truths))
        except RowError as error:
            yield row._replace(values={}, fault=str(error))


def _item(values: dict[str, Any], truths: Ledger) -> dict[str, Any]:
    name = text_or_json(values.get("id", ""), "id")
    if "involved_classes" in values:
        return {"id": name, "environment": values["involved_classes"]}
    if (written := truths.get(name)) is None:
        raise RowError(f"the id {quoted(name)} has no row in {_ANSWERS}/. Add one, or correct the id.")
    listed: Any = parse_json(written)
    tools = values.pop("function", [])
    try:
        values |= _asked(values.pop("question"))
        required = {tool["name"]: tool.get("parameters", {}).get("required", ()) for tool in tools}
    except (LookupError, TypeError, AttributeError):
        raise RowError('the row lacks the "question" or "function" of a BFCL item. Correct it.') from None
    try:
        calls = [(tool, arguments) for call in listed[0] for tool, arguments in call.items()]
        accepted = [{"name": tool, "arguments": _accepted(given, required.get(tool, ()))} for tool, given in calls]
    except (TypeError, AttributeError):
        raise RowError(_NOT_CALLS) from None
    # The first is a plain call, to show as an example.
    forms = [form[0] if len(form) == 1 else form for form in (_plainest(accepted), accepted)]
    return values | {"type": ItemType.TOOL_CALL.value, "tools": tools, "reference": forms[: 1 + (forms[0] != forms[1])]}


def _asked(question: Any) -> dict[str, object]:
    if isinstance(question, str):
        return {"question": question}
    messages = [message for turn in question for message in (turn if isinstance(turn, list) else [turn])]
    *earlier, last = [message for message in messages if message["role"] != "system"]
    system = [message["content"] for message in messages if message["role"] == "system"]
    beside = {name: value for name, value in (("system", system), ("history", earlier)) if value}
    return {"question": last["content"], **beside}


def _accepted(arguments: Mapping[str, object], required: Any = ()) -> dict[str, object]:
    """An empty string among an argument's values means that it may be left out."""
    accepted: dict[str, object] = {}
    for name, listed in arguments.items():
        given = listed if isinstance(listed, list) else [listed]
        optional = "" in given and name not in required
        values = [_within(value) for value in given if value != ""] or ([] if optional else given)
        if optional and values:
            accepted[name] = {ONE_OF: values, OPTIONAL: True}
        elif values:
            accepted[name] = {ONE_OF: values} if len(values) > 1 else values[0]
    return accepted


def _within(value: object) -> object:
    if isinstance(value, list):
        return list(map(_within, value))
    return _accepted(value) if isinstance(value, dict) else value


def _plainest(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plainest, value))
    if not isinstance(value, dict):
        return value
    if ONE_OF in value:
        return _plainest(value[ONE_OF][0])
    return {name: _plainest(part) for name, part in value.items() if not (isinstance(part, dict) and OPTIONAL in part)}
