"""Which JSON values are tool calls. References and replies share this one grammar."""

from collections.abc import Callable
from typing import NamedTuple

from assay.domain.json_values import RowError, parse_json
from assay.domain.limits import NESTING

Parse = Callable[[str], object]

# In a reference, {"$one_of": [5, 6], "$optional": true} stands for an argument's accepted values.
ONE_OF, OPTIONAL = "$one_of", "$optional"
# The references for a request that no tool fits, and for one where any call will do.
NO_CALL: dict[str, object] = {"tool_calls": []}
ANY_CALL: dict[str, object] = {"tool_calls": "$any"}

_NAME_KEYS = ("name", "function", "tool", "tool_name", "function_name", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "tool_input", "action_input")
_WRAPPER_KEYS = ("tool_calls", "tool_call", "function_call", "functionCall", "function")
_ENVELOPE_KEYS = frozenset({"id", "call_id", "index", "type"})
_REMARK_KEYS = frozenset({"description", "thought", "reason", "reasoning", "explanation", "comment"})


class Call(NamedTuple):
    name: str
    arguments: dict[str, object]


def calls_in(value: object, parse: Parse = parse_json, depth: int = 0) -> list[Call]:
    """The calls that `value` consists of, or none if any part of it is something else."""
    if isinstance(value, Call):
        return [value]
    if depth > NESTING:
        return []
    if isinstance(value, list):
        members = [calls_in(member, parse, depth + 1) for member in value]
        return [call for calls in members for call in calls] if all(members) else []
    if not isinstance(value, dict):
        return []
    wrapped = [value[key] for key in _WRAPPER_KEYS if isinstance(value.get(key), dict | list)]
    if wrapped:
        return calls_in(wrapped, parse, depth + 1)
    return [call] if (call := _bare_call(value, parse)) else []


def _bare_call(value: dict[str, object], parse: Parse) -> Call | None:
    name_key = next((key for key in _NAME_KEYS if key in value), "")
    arguments_key = next((key for key in _ARGUMENT_KEYS if key in value), "")
    # Beside "parameters", a description makes this a tool's definition. Any other key may be a misplaced argument.
    remarks = _REMARK_KEYS if arguments_key == "arguments" else frozenset()
    if value.keys() - _ENVELOPE_KEYS - remarks - {name_key, arguments_key} or not name_key:
        return None
    if not arguments_key and len(value) > 1:
        return None
    name, arguments = value[name_key], value.get(arguments_key)
    if arguments is None or arguments == "":
        arguments = {}
    elif isinstance(arguments, list) and len(arguments) == 1:
        arguments = arguments[0]
    elif isinstance(arguments, str):
        try:
            arguments = parse(arguments)
        except RowError:
            return None
    return Call(name, arguments) if isinstance(name, str) and name.strip() and isinstance(arguments, dict) else None
