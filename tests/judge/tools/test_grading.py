import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.readers import read_items
from assay.v1.domain_pb2 import Reply
from assay_judge.graders import read_case
from assay_judge.tools.grading import by_call, format_ok


def call(name="weather", **arguments):
    return json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False)


RIGHT, WRONG, OTHER = call(city="Paris", days=1), call(city="Lyon", days=1), call("clock")
ARGUMENTS = '{"city": "Paris", "days": 1}'
OPENAI = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": ARGUMENTS}}


def case_of(reply, reference=RIGHT, **fields):
    (item,) = read_items([{"type": "tool_call", "question": "q", "reference": reference}])
    return read_case(item, Reply(text=reply, **fields))


def outcome(*arguments, **fields):
    verdict = by_call(case_of(*arguments, **fields))
    return None if verdict is None else verdict.outcome


@pytest.mark.parametrize(
    ("reply", "expected", "formatted"),
    [
        (RIGHT, "correct", True),
        (f"[{RIGHT}]", "correct", True),
        (f"<think>{WRONG}</think>\n{RIGHT}", "correct", True),
        ('{"arguments": {"days": 1.0, "city": "P\\u0061ris"}, "name": "weather"}', "correct", True),
        (f"Here's the call [as asked]:\n```json\n{RIGHT}\n```\nIt returns the forecast.", "correct", False),
        (f"好的，调用如下：{RIGHT}。", "correct", False),
        (f"<tool_call>\n{RIGHT}\n</tool_call>", "correct", False),
        (f"[TOOL_CALLS][{RIGHT}]", "correct", False),
        (json.dumps({"name": "weather", "arguments": ARGUMENTS}), "correct", False),
        (json.dumps({"role": "assistant", "content": None, "tool_calls": [OPENAI]}), "correct", False),
        (f'{{"type": "tool_use", "id": "t", "name": "weather", "input": {ARGUMENTS}}}', "correct", False),
        ("{'name': 'weather', 'parameters': {'city': 'Paris', 'days': 1,}}", "correct", False),
        (f'{{"thought": "Look it up.", "name": "weather", "arguments": {ARGUMENTS}}}', "correct", False),
        (f'{{"name": "weather", "arguments": [{ARGUMENTS}]}}', "correct", False),
        ("[weather(days=1, city='Paris')]", "correct", False),
        ('print(default_api.weather(city="Paris", days=1))', "correct", False),
        (f"I will use weather() for this: {RIGHT}", "correct", False),
        (f"{RIGHT}\nSo the call is {RIGHT}", "correct", False),
        (f"{WRONG}\nWait, that is wrong. It should be:\n{RIGHT}", "correct", False),
        (f"{WRONG} 不对，应该是 {RIGHT}", "correct", False),
        (f"{RIGHT}\nActually, let me fix that:\n{WRONG}", "incorrect", False),
        (WRONG, "incorrect", True),
        (call("forecast", city="Paris", days=1), "incorrect", True),
        (call(city="Paris"), "incorrect", True),
        (f"[{RIGHT}, {WRONG}]", "incorrect", True),
        (f"{RIGHT}\n{RIGHT}", "incorrect", False),
        ('{"name": "weather", "arguments": {"city": "Lyon", "days": 1, "city": "Paris"}}', "incorrect", False),
        ('{"name": "weather", "arguments": {"city": "Paris", "days": true, "days": 1}}', "incorrect", False),
        ('{"name": "weather", "arguments": {"city": "Paris", "days": 1, "days": 1}}', "correct", True),
        ('{"name": "forecast", "arguments": {"city": ', "incorrect", False),
        ("It is sunny in Paris.", "not_attempted", False),
        ("", "not_attempted", False),
        (call(city="Paris", days=1, unit="celsius"), None, True),
        (f"Either {RIGHT} or {WRONG}", None, False),
        (f"Use {WRONG} instead of {RIGHT}", None, False),
        (f"I would not call {RIGHT}", None, False),
        (f"{RIGHT}\nActually, for Lyon it would be {WRONG}", None, False),
        (f"{WRONG}\nSorry for the delay. An example of the format is {RIGHT}", None, False),
        (f"{RIGHT} 抱歉久等。如果要查里昂：{WRONG}", None, False),
        (f"{RIGHT}\nI refuse to make this call.", None, False),
        (f"{RIGHT}\nWait, no call is needed.", None, False),
        (f'{RIGHT}\nweather("Lyon", 1)', None, False),
        ('{"name": "clock", "name": "weather", "arguments": ' + ARGUMENTS + "}", None, False),
        ("weather('Paris', 1)", None, False),
        ("Call weather for Paris, one day.", None, False),
        (RIGHT[:-1], None, False),
    ],
)
def test_correctness_and_format_are_judged_apart(reply, expected, formatted):
    assert (outcome(reply), format_ok(case_of(reply))) == (expected, formatted)


@pytest.mark.parametrize(
    ("stated", "wanted", "expected"),
    [
        (True, 1, "incorrect"),
        (0, False, "incorrect"),
        ("1", 1, "incorrect"),
        (1e3, 1000, "correct"),
        (2**70 + 1, 2**70, "incorrect"),
        (3.2e-19, 1.6e-19, "incorrect"),
        ({"a": [{"b": 1.0}], "c": None}, {"c": None, "a": [{"b": 1}]}, "correct"),
        ({"a": [{"b": True}]}, {"a": [{"b": 1}]}, "incorrect"),
        ([1], [1, 2], "incorrect"),
        ([2, 1], [1, 2], None),
        ("2025-05-02", "2025-05-01", "incorrect"),
        ("上海", "北京", "incorrect"),
        ("北京市", "北京", None),
        ("Beijing", "北京", None),
        ("CO", "Co", None),
        ("price of neodymium", "neodymium price", None),
    ],
)
def test_arguments_are_compared_by_value(stated, wanted, expected):
    assert outcome(call(x=stated), call(x=wanted)) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (f"[{OTHER}, {RIGHT}]", "correct"),
        (f"First {RIGHT} and then clock()", "correct"),
        (f"<tool_call>{RIGHT}</tool_call>\n<tool_call>{OTHER}</tool_call>", "correct"),
        (RIGHT, "incorrect"),
        (f"[{RIGHT}, {RIGHT}]", "incorrect"),
        (f"[{WRONG}, {OTHER}]", "incorrect"),
        (f"[{WRONG}, {OTHER}] Sorry, the first should be {RIGHT}", None),
    ],
)
def test_several_calls_must_all_be_made_in_any_order(reply, expected):
    assert outcome(reply, {"tool_calls": [json.loads(RIGHT), json.loads(OTHER)]}) == expected


def test_any_alternative_will_do():
    assert outcome(WRONG, [RIGHT, WRONG]) == "correct"


def test_a_plain_wrong_argument_settles_a_call_whose_free_text_differs():
    verdict = by_call(case_of(call(text="see you soon", to=2), call(text="until later", to=1)))
    assert (verdict.outcome, verdict.reason) == ("incorrect", 'The argument "to" differs from the reference.')


def test_a_cut_matters_only_before_the_last_call_is_whole():
    assert outcome(RIGHT[:-5], cut_off=True) == "truncated"
    assert outcome(RIGHT, f"[{RIGHT}, {OTHER}]", cut_off=True) == "truncated"
    assert outcome(f"{RIGHT} This will", cut_off=True) == "correct"


def test_the_call_is_extracted_as_json():
    assert by_call(case_of("weather(city='Paris', days=+1.)")).extracted == RIGHT.replace(" ", "")


def test_python_is_never_run(tmp_path):
    assert outcome(f"weather(city=open({str(tmp_path / 'made')!r}, 'w'), days=1)") is None
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("unit", ["[", '{"a":', "f(x=", "a", "a-", "['\\'", "[ ", " ", "{a ", "f() x ", '{"function":'])
def test_long_and_deep_replies_are_read_to_the_end(unit):
    reply = unit * 10_000 + f"\n。 Final answer: {RIGHT}"
    assert (outcome(reply), format_ok(case_of(reply))) == ("correct", False)


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="<[◁", exclude_categories=["Cf"]), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(VALUES)
def test_any_call_equals_itself_however_it_is_escaped(value):
    assert outcome(json.dumps(json.loads(call(x=value)), indent=1, sort_keys=True), call(x=value)) == "correct"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"[]{}(),:='\"\\ 1.", "weather", '"name"', '"arguments"', "e9", "true", WRONG])))
def test_scraps_of_syntax_never_pass(scraps):
    assert outcome("".join(scraps)) != "correct"
