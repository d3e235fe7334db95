import json

import pytest

import assay
from tests.support.cli import question
from tests.support.endpoint import Raw, completion

TOOLS = [{"name": "math.sqrt", "parameters": {"type": "dict", "properties": {"x": {"type": "float"}}}}]
CALL = {"name": "math.sqrt", "arguments": {"x": 4}}


def item(name, reference=CALL, tools=TOOLS):
    return {"id": name, "type": "tool_call", "question": name, "tools": tools, "reference": reference}


def model(request):
    asked = request["messages"][-1]["content"]
    if "tools" not in request or asked == "in text":
        return json.dumps(CALL)
    if asked == "declines":
        return "I have no tool for that."
    function = {
        "name": request["tools"][0]["function"]["name"],
        "arguments": '{"x": 5}' if asked == "wrong" else '{"x": 4}',
    }
    return Raw(body=completion("I do not know it yet.", "tool_calls", tool_calls=[{"id": "c", "function": function}]))


def test_tools_go_through_the_api_and_the_calls_are_graded(user):
    endpoint, client = user.serve("m", script=model), user.client()
    items = [*map(item, ("right", "wrong", "in text")), *(item(n, {"tool_calls": []}) for n in ("declines", "eager"))]
    client.run(items, "m", name=user.run, tools="native")
    graded = {
        one.item_id: (one.outcome, one.format_ok if one.HasField("format_ok") else None)
        for one in client.answers(user.run)
    }
    assert graded == {
        "right": ("correct", True),
        "wrong": ("incorrect", True),
        "in text": ("correct", False),
        "declines": ("correct", None),
        "eager": ("incorrect", None),
    }
    assert {call["messages"][0]["content"] for call in endpoint.calls} == set(graded)
    sent = {
        "name": "math_sqrt",
        "description": "",
        "parameters": {"type": "object", "properties": {"x": {"type": "number"}}},
    }
    assert endpoint.calls[0]["tools"] == [{"type": "function", "function": sent}]


def test_the_way_and_the_tools_are_frozen_and_compare_knows_both(embedded_user):
    endpoint, client = embedded_user.serve("m", script=model), embedded_user.client()
    items, other = [item("a"), item("b")], [item("a"), item("b", tools=[*TOOLS, {"name": "now"}])]
    client.run(items, "m", name="native", tools="native")
    with pytest.raises(assay.ConflictError, match="--tools changed from native to prompt"):
        client.run(items, "m", name="native")
    with pytest.raises(assay.ConflictError, match='item "b" changed'):
        client.run(other, "m", name="native", tools="native")
    client.run(other, "m", name="prompt", reuse=True)
    assert ["tools" in call for call in endpoint.calls] == [True, True, False, False]
    comparison = client.compare("native", "prompt")
    assert "--tools native" in str(comparison)
    assert comparison.pairs[0].items == 1


def test_a_dry_run_shows_the_tools_and_counts_their_tokens(embedded_user):
    embedded_user.serve("m", script=model)
    tools = [TOOLS[0] | {"description": "word " * 800}]
    estimate = (
        embedded_user.client().run([item("a", tools=tools)], "m", tools="native", name="r", dry_run=True).estimate
    )
    assert [tool.name for tool in estimate.prompts[0].tools] == ["math.sqrt"]
    assert estimate.models[0].prompt_tokens > 1000


@pytest.mark.parametrize(
    ("tools", "settings", "message"),
    [
        ("sqrt(x: float)", {}, 'item "last": its tools are not JSON'),
        (None, {}, 'item "last": it has no "tools"'),
        (TOOLS, {"examples": [item("shown")], "shots": 1}, "bypass --tools native"),
        (TOOLS, {"tools": "api"}, "prompt"),
    ],
)
def test_what_cannot_be_asked_natively_is_refused_before_any_call(embedded_user, tools, settings, message):
    endpoint = embedded_user.serve("m", script=model)
    with pytest.raises(assay.InputError, match=message):
        embedded_user.client().run(
            [question(1), item("a"), item("last", tools=tools)], "m", **{"name": "r", "tools": "native"} | settings
        )
    assert not endpoint.calls
