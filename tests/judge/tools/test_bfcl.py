import json

import pytest

from assay.errors import InputError
from assay.readers import read_items
from assay.readers.similar import near_duplicates
from assay.v1.domain_pb2 import Reply
from assay_judge.graders import read_case
from assay_judge.tools.grading import by_call

TYPES = {"city": "string", "days": "integer", "rate": "float", "unit": "string", "near": "dict", "stops": "array"}
PROPERTIES = {name: {"type": kind} for name, kind in TYPES.items()}
TOOLS = [{"name": "trip.plan", "parameters": {"type": "dict", "properties": PROPERTIES, "required": ["city"]}}]
ACCEPTED = {
    "city": ["New York, NY", "NYC"],
    "days": [3],
    "rate": [2.0],
    "unit": ["", "km"],
    "near": ["", {"park": ["Central Park"]}],
    "stops": ["", ["Soho", "Harlem"]],
}
RIGHT = {"city": "NYC", "days": 3, "rate": 2.0}


@pytest.fixture
def bfcl(tmp_path):
    def read(name, truth=None, tools=TOOLS):
        row = {"id": name, "question": [[{"role": "user", "content": "Plan it."}]], "function": tools}
        (tmp_path / "a.json").write_text(json.dumps(row))
        if truth:
            (tmp_path / "possible_answer").mkdir()
            (tmp_path / "possible_answer/a.json").write_text(json.dumps({"id": name, "ground_truth": truth}))
        (item,) = read_items([tmp_path / "a.json"])
        return item

    return read


def outcome(item, text, **reply):
    verdict = by_call(read_case(item, Reply(text=text, **reply)))
    return verdict and verdict.outcome


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "correct"),
        ({"city": "new-york ny"}, "correct"),
        ({"city": "New York City"}, "incorrect"),
        ({"days": 3.0}, "incorrect"),
        ({"days": "3"}, "incorrect"),
        ({"rate": 2}, "correct"),
        ({"unit": ""}, "correct"),
        ({"unit": None}, "incorrect"),
        ({"near": {"park": "CENTRAL_PARK"}}, "correct"),
        ({"stops": ["soho", "harlem"]}, "correct"),
        ({"stops": ["Harlem", "Soho"]}, "incorrect"),
        ({"verbose": False}, "incorrect"),
    ],
)
def test_bfcls_rules_leave_nothing_to_a_judge(bfcl, change, expected):
    item = bfcl("simple_python_0", [{"trip.plan": ACCEPTED}])
    assert outcome(item, json.dumps({"name": "trip.plan", "arguments": RIGHT | change})) == expected


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ('{"name": "trip.plan", "arguments": {}}', True),
        ('[{"name": "invented", "arguments": {"x": 1}}]', True),
        ('Here it is: trip.plan(city="Oslo")', True),
        ("None of the tools fits. trip.plan only plans trips.", False),
        ("[]", False),
        ("In Python you would write round(number=2.5).", False),
        ('I should not call trip.plan(city="Oslo") here.', None),
        ('{"name": "trip.plan", "arguments": {"city": }}', None),
    ],
)
def test_the_relevance_categories_ask_only_whether_a_call_is_made(bfcl, text, calls):
    found = [outcome(bfcl(name), text) for name in ("live_irrelevance_1-0-0", "live_relevance_1-0-0")]
    assert found == {True: ["incorrect", "correct"], False: ["correct", "not_attempted"], None: [None, None]}[calls]


def test_a_reply_that_was_cut_off_gains_nothing_by_its_lack_of_a_call(bfcl):
    assert outcome(bfcl("irrelevance_0"), "Let me see which", cut_off=True) == "truncated"


def test_one_question_with_other_tools_is_no_duplicate(bfcl):
    items = [bfcl("irrelevance_0", tools=tools) for tools in (TOOLS, [{"name": "now"}], TOOLS)]
    assert [(twin.later, twin.earlier) for twin in near_duplicates(items)] == [(2, 0)]


@pytest.mark.parametrize(("name", "cause"), [("simple_java_0", "Java and"), ("parallel_0", "answers are missing")])
def test_what_cannot_be_graded_is_refused(bfcl, name, cause):
    with pytest.raises(InputError, match=cause):
        bfcl(name)
