"""Matching as the Berkeley Function Calling Leaderboard defines it, which leaves nothing to a judge.

Both sides are rewritten so that what BFCL ignores is equal. Whatever then differs is wrong.
"""

import re
from collections.abc import Sequence
from typing import Any

import orjson

from assay.domain.json_values import Number, RowError
from assay.domain.tool_calls import ONE_OF, OPTIONAL, Call
from assay.domain.tool_schemas import tool_specs
from assay.messages import msg
from assay_judge.tools.matching import Likeness, Match, match_calls

_IGNORED = re.compile(r"[ ,./_*^-]")
_EMPTY: dict[str, object] = {"string": "", "array": []}


def match_as_bfcl(given: Sequence[Call], wanted: Sequence[Call], tools: str) -> Match:
    try:
        schemas = {spec.name: orjson.loads(spec.parameters_json)["properties"] for spec in tool_specs(tools)}
    except RowError:
        schemas = {}

    def rewritten(call: Call, *, is_key: bool) -> Call:
        declared = schemas.get(call.name, {})
        values = {name: _value(value, declared.get(name), is_key) for name, value in call.arguments.items()}
        return Call(call.name, values)

    match = match_calls(
        [rewritten(one, is_key=False) for one in given], [rewritten(one, is_key=True) for one in wanted]
    )
    if match.likeness == Likeness.UNKNOWN:
        return Match(Likeness.DIFFERENT, msg("An argument is added, or its value is not among those accepted."))
    return match


def _value(value: object, schema: Any, is_key: bool, in_list: bool = False) -> object:
    """`schema` is None within an object, where BFCL checks no types."""
    declared = schema.get("type", "string") if isinstance(schema, dict) else None
    if isinstance(value, str):
        # Where another type is declared, text is the name of a variable, and must be exact.
        exact = declared not in (None, "string") and not in_list
        return value if exact else _IGNORED.sub("", value).lower().replace("'", '"')
    if isinstance(value, Number):
        whole = value.text.lstrip("+-").isdigit()
        # 5.0 is no integer. 5 passes for a float, but not within a list of them.
        if (declared == "integer" and not whole) or (declared == "number" and whole and in_list):
            as_written = ["as written", value]
            return {ONE_OF: [value, as_written]} if is_key else as_written
        return value
    if isinstance(value, list):
        members = schema.get("items") if declared == "array" and not in_list else None
        return [_value(member, members, is_key, in_list=True) for member in value]
    if not isinstance(value, dict):
        return value
    if is_key and isinstance(value.get(ONE_OF), list):
        # An argument that may be left out may also be given empty.
        empty = [_EMPTY.get(str(declared), "")] if value.get(OPTIONAL) and declared in (None, *_EMPTY) else []
        return value | {ONE_OF: [_value(one, schema, is_key, in_list) for one in value[ONE_OF]] + empty}
    return {name: _value(member, None, is_key) for name, member in value.items()}
