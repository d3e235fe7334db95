"""BFCL's layout: questions in one file, and each argument's accepted values in possible_answer/ under the same name."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from assay.domain.json_values import RowError, parse_json
from assay.domain.text import quoted
from assay.domain.tool_calls import ANY_CALL, NO_CALL, ONE_OF, OPTIONAL
from assay.domain.vocabulary import ItemType, Matching
from assay.readers.ledger import Ledger
from assay.readers.rows import Row
from assay.readers.values import text_or_json

_ANSWERS = "possible_answer"
_KEYS = ("reference", "answer", "ground_truth")
_NOT_CALLS = 'its "ground_truth" is not a list such as [{"tool": {"argument": [accepted values]}}]. Correct it.'
_CATEGORY = re.compile(
    r"(?P<none>(?:live_)?irrelevance)_\d|(?P<any>live_relevance)_\d|(?P<code>(?:simple_)?java(?:script)?)_\d"
    r"|(?:live_)?(?:simple|multiple|parallel)\w*_\d"
)
# BFCL pairs its files by the first number alone, and v3 mistypes a later one in live_multiple_1052-279-0.
_LATER_NUMBERS = re.compile(r"\A(live_\w+_\d+)-\d+-\d+\Z")
_NAME_OTHERS = "Name the files of the other categories, such as BFCL_v4_simple_python.json."


def answers_beside(path: Path) -> Path | None:
    answers = path.parent / _ANSWERS / path.name
    return answers if answers.is_file() else None


def holds_answers(path: Path) -> bool:
    return path.parent.name == _ANSWERS and (path.parent.parent / path.name).is_file()


def rows_without_answers(rows: Iterable[Row]) -> Iterator[Row]:
    """The categories that ask only whether to call have no file of answers. Other layouts pass as they are."""
    for row in rows:
        values = row.values
        is_bfcl = "function" in values and isinstance(values.get("question"), list) and values.keys().isdisjoint(_KEYS)
        yield _joined(row, None) if is_bfcl and _CATEGORY.match(str(values.get("id"))) else row


def joined_rows(rows: Iterable[Row], answers: Iterable[Row]) -> Iterator[Row]:
    truths = Ledger()
    for row in answers:
        try:
            if row.fault or not row.values.keys() >= {"id", "ground_truth"}:
                raise RowError(row.fault or 'the row lacks "id" or "ground_truth". Add it, or remove the row.')
            name, truth = (text_or_json(value, "answer") for value in (row.values["id"], [row.values["ground_truth"]]))
            if truths.add(_LATER_NUMBERS.sub(r"\1", name), truth) is not None:
                raise RowError(f"the id {quoted(name)} has an answer already. Keep one.")
        except RowError as error:
            raise error.at(row.place) from None
    for row in rows:
        yield _joined(row, truths)


def _joined(row: Row, truths: Ledger | None) -> Row:
    try:
        return row if row.fault else row._replace(values=_item(dict(row.values), truths))
    except RowError as error:
        return row._replace(values={}, fault=str(error))


def _item(values: dict[str, Any], truths: Ledger | None) -> dict[str, Any]:
    name = text_or_json(values.get("id", ""), "id")
    category = found.lastgroup if (found := _CATEGORY.match(name)) else None
    if "involved_classes" in values:
        raise RowError(f"BFCL's multi-turn, memory and web search items need its own environments. {_NAME_OTHERS}")
    if category == "code":
        raise RowError(f"BFCL's Java and JavaScript items are graded as code in those languages. {_NAME_OTHERS}")
    tools = values.pop("function", [])
    try:
        values |= _asked(values.pop("question"))
        required = {tool["name"]: tool.get("parameters", {}).get("required", ()) for tool in tools}
    except (LookupError, TypeError, AttributeError):
        raise RowError('the row lacks the "question" or "function" of a BFCL item. Correct it.') from None
    values |= {"type": ItemType.TOOL_CALL.value, "tools": tools, "match": values.get("match", Matching.BFCL.value)}
    if category:
        return values | {"reference": NO_CALL if category == "none" else ANY_CALL}
    if truths is None:
        raise RowError(f"BFCL's answers are missing. Put their file, with this one's name, in {_ANSWERS}/ beside it.")
    if (written := truths.get(_LATER_NUMBERS.sub(r"\1", name))) is None:
        raise RowError(f"the id {quoted(name)} has no row in {_ANSWERS}/. Add one, or correct the id.")
    listed: Any = parse_json(written)
    try:
        calls = [(tool, arguments) for call in listed[0] for tool, arguments in call.items()]
        accepted = [{"name": tool, "arguments": _accepted(given, required.get(tool, ()))} for tool, given in calls]
    except (TypeError, AttributeError):
        raise RowError(_NOT_CALLS) from None
    # The first is a plain call, to show as an example.
    forms = [form[0] if len(form) == 1 else form for form in (_plainest(accepted), accepted)]
    return values | {"reference": forms[: 1 + (forms[0] != forms[1])]}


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
        values = [_within(value) for value in given if value != ""]
        values += [""] * ("" in given and not (optional and values))
        if optional:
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
