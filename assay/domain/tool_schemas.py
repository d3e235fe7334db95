"""An item's `tools` as JSON schemas, from the forms of OpenAI, Anthropic, MCP and BFCL."""

from functools import lru_cache
from typing import Any

from assay.domain.json_values import RowError, json_text, parse_json
from assay.domain.text import quoted
from assay.v1.domain_pb2 import ToolSpec

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_BESIDE_NO_SCHEMA = frozenset({"name", "description", "type", "title", "strict", "annotations", *_SCHEMA_KEYS})
_TYPES = {name: name for name in ("object", "array", "string", "integer", "number", "boolean", "null")} | {
    "dict": "object",
    "float": "number",
    "tuple": "array",
    "list": "array",
    "str": "string",
    "int": "integer",
    "bool": "boolean",
}
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")


@lru_cache(maxsize=256)
def tool_specs(text: str) -> tuple[ToolSpec, ...]:
    """Raises `RowError` with the cause, unless the text is JSON that describes tools."""
    try:
        value = parse_json(text)
    except RowError:
        raise RowError("its tools are not JSON") from None
    if isinstance(value, dict):
        value = value.get("tools", [value])
    specs = tuple(map(_spec, value if isinstance(value, list) else [value]))
    names = [spec.name for spec in specs]
    if len(set(names)) < len(names):
        raise RowError(f"two of its tools are named {quoted(max(names, key=names.count))}")
    return specs


def _spec(tool: Any) -> ToolSpec:
    if isinstance(tool, dict) and isinstance(tool.get("function"), dict):
        tool = tool["function"]
    if not (isinstance(tool, dict) and isinstance(name := tool.get("name"), str) and name.strip()):
        raise RowError('one of its tools has no "name"')
    given: Any = next((tool[key] for key in _SCHEMA_KEYS if tool.get(key)), {})
    # Sent without them, a tool whose arguments are written in some other way would seem to take none.
    if not given and (others := [key for key in tool if key not in _BESIDE_NO_SCHEMA and tool[key]]):
        raise RowError(f'the tool {quoted(name)} has {quoted(others[0])}, and no "parameters"')
    is_schema = isinstance(given, dict) and (not given or "type" in given or "properties" in given)
    schema = {"type": "object", "properties": {}} | _standard(given, name) if is_schema else {}
    if schema.get("type") != "object":
        raise RowError(f'the parameters of {quoted(name)} are not a JSON schema with "type": "object"')
    try:
        return ToolSpec(name=name, description=str(tool.get("description") or ""), parameters_json=json_text(schema))
    except (TypeError, ValueError):
        raise RowError("its tools hold half of a surrogate pair") from None


def _standard(schema: Any, tool: str) -> Any:
    if isinstance(schema, bool):
        return schema
    if not isinstance(schema, dict):
        raise RowError(f"an argument of {quoted(tool)} is described by {quoted(json_text(schema))}, not by a schema")
    # BFCL's "optional" is no keyword of JSON Schema. Parquet fills in with null whatever only other rows have.
    kept = {key: part for key, part in schema.items() if key != "optional" and (part is not None or key == "const")}
    if "default" in schema:
        kept["default"] = schema["default"]
    for key, part in kept.items():
        if key in _SCHEMAS_BY_NAME:
            if not isinstance(part, dict):
                raise RowError(f"the {key} of {quoted(tool)} are not an object")
            kept[key] = {name: _standard(one, tool) for name, one in part.items() if one is not None}
        elif key in _SCHEMAS:
            kept[key] = [_standard(one, tool) for one in part] if isinstance(part, list) else _standard(part, tool)
    if (declared := kept.get("type", "any")) == "any":
        kept.pop("type", None)
    else:
        kept["type"] = [_type(one, tool) for one in declared] if isinstance(declared, list) else _type(declared, tool)
    # OpenAI refuses an array that does not say what it holds.
    return {"items": {}} | kept if kept.get("type") == "array" else kept


def _type(name: object, tool: str) -> str:
    if found := _TYPES.get(str(name).lower()):
        return found
    raise RowError(f"the tool {quoted(tool)} has the type {quoted(str(name))}, which JSON Schema lacks")
