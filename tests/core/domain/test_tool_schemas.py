import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.domain.json_values import RowError
from assay.domain.tool_schemas import tool_specs

SCHEMA = {"type": "object", "properties": {"type": {"type": "number", "default": 1.5}}, "required": ["type"]}
TOOL = {"name": "f", "description": "Does it."}


@pytest.mark.parametrize(
    "tools",
    [
        [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}],
        [TOOL | {"type": "function", "parameters": SCHEMA}],
        TOOL | {"input_schema": SCHEMA},
        {"tools": [TOOL | {"inputSchema": SCHEMA}]},
    ],
)
def test_every_providers_form_gives_the_same_tool(tools):
    (spec,) = tool_specs(json.dumps(tools))
    assert (spec.name, spec.description, json.loads(spec.parameters_json)) == ("f", "Does it.", SCHEMA)


def test_bfcls_types_become_json_schemas_and_values_stay():
    properties = {
        "at": {"type": "tuple", "items": {"type": "float"}, "optional": True},
        "optional": {"type": "any", "default": {"type": "dict"}},
        "list": {"type": "array"},
    }
    (spec,) = tool_specs(json.dumps([TOOL | {"parameters": {"type": "dict", "properties": properties}}]))
    assert json.loads(spec.parameters_json)["properties"] == {
        "at": {"type": "array", "items": {"type": "number"}},
        "optional": {"default": {"type": "dict"}},
        "list": {"type": "array", "items": {}},
    }


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        (["f"], 'no "name"'),
        ([TOOL, TOOL], "two of its tools"),
        ([TOOL | {"parameters": {"city": "string"}}], "not a JSON schema"),
        ([TOOL | {"parameters": ["city"]}], "not a JSON schema"),
        ([TOOL | {"args": {"city": "string"}}], 'no "parameters"'),
        ([TOOL | {"parameters": {"properties": {"city": "string"}}}], "not by a schema"),
        ([TOOL | {"parameters": {"properties": {"city": {"type": "HashMap"}}}}], "HashMap"),
    ],
)
def test_what_is_no_schema_is_refused(tools, cause):
    with pytest.raises(RowError, match=cause):
        tool_specs(json.dumps(tools))


WORDS = st.sampled_from(["type", "properties", "items", "anyOf", "dict", "array", "\ud800"])
JSON = st.recursive(st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(JSON)
def test_any_json_is_an_objects_schema_or_is_refused(value):
    with suppress(RowError):
        (spec,) = tool_specs(json.dumps(TOOL | {"parameters": value}))
        assert json.loads(spec.parameters_json)["type"] == "object"
