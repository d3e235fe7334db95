import json
import re

import pytest

from assay.errors import InputError
from assay.prompts import built_in_templates, messages_for, prompt_for
from assay.prompts.custom import with_custom
from assay.prompts.examples import examples_for
from assay.readers import read_items
from assay.v1.domain_pb2 import Asking, Item, Reply
from assay_judge.graders import grader_for, read_case
from tests.support.backbone import choices


def blank(question, theme="t"):
    return Item(type="fill_blank", theme=theme, question=question, references=["x"])


def test_examples_are_of_the_items_type_and_language_nearest_theme_first_and_never_itself():
    pool = [
        *choices(1, theme="physics_test"),
        blank("far", "biology_dev"),
        blank("这是什么", "physics_test"),
        blank("near", "physics_dev"),
        blank(" what  is ｉｔ", "physics_test"),
        blank("same", "physics_test"),
    ]
    found = examples_for(blank("What is it?", "physics_test"), Asking(examples=pool, shots=9))
    assert [one.question for one in found] == ["same", "near", "far"]


@pytest.mark.parametrize("question", ["Which is it?", "哪一个是对的？"])
@pytest.mark.parametrize(
    "row",
    [
        {"type": "choice", "options": ["x", "y", "z"], "reference": "B"},
        {"type": "choice", "options": ["x", "y", "z"], "reference": "AC"},
        {"type": "true_false", "reference": "false"},
        {"type": "fill_blank", "blanks": ["cerium", "{answer}"]},
        {"type": "short_answer", "reference": "cerium"},
        {"type": "reasoning", "reference": "42", "solution": "Six times seven."},
        {"type": "tool_call", "reference": {"tool_calls": [{"function": {"name": "f", "arguments": '{"x": 1.5}'}}]}},
    ],
)
def test_the_rules_find_each_example_right(row, question):
    example, item = read_items([row | {"question": question}, row | {"question": question + " 2"}])
    asked, answered, last = messages_for(item, built_in_templates(), Asking(examples=[example], shots=1))
    assert (asked.content, answered.role, last.content) == (prompt_for(example), "assistant", prompt_for(item))
    case = read_case(example, Reply(text=answered.content))
    assert grader_for(case.item.type).by_rule(case, "default").outcome == "correct"
    if example.type == "tool_call":
        assert json.loads(answered.content) == {"name": "f", "arguments": {"x": 1.5}}
    else:
        assert case.confidence is not None


@pytest.mark.parametrize(("question", "line"), [("Does it help?", "Answer: maybe"), ("这种药有效吗？", "答案：maybe")])
def test_an_item_with_labels_gets_such_examples_first_and_they_answer_in_words(question, line):
    row = {"labels": ["yes", "no", "maybe"], "reference": "maybe"}
    lettered = {"question": question + " 1", "options": ["x", "y"], "reference": "B"}
    *pool, item = read_items([lettered, row | {"question": question + " 2"}, row | {"question": question}])
    asked, answered, _ = messages_for(item, built_in_templates(), Asking(examples=pool, shots=1))
    assert asked.content == prompt_for(pool[1])
    assert answered.content.splitlines()[0] == line


def test_no_one_confidence_is_taught_even_by_one_shot():
    asking = Asking(examples=[blank("other")], shots=1)
    replies = [messages_for(blank(f"q{n}"), built_in_templates(), asking)[1].content for n in range(50)]
    assert len({re.search(r"\d+", reply)[0] for reply in replies}) > 5


def test_examples_answer_as_a_custom_prompt_asks():
    def reply(**custom):
        templates = with_custom({f"en.{name}": text for name, text in custom.items()})
        return messages_for(blank("q"), templates, Asking(examples=[blank("other")], shots=1))[1].content

    assert reply(fill_blank='{question} End with "Answer: …"') == "Answer: x"
    assert reply(fill_blank="{question} Box it.", fill_blank_reply=r"\boxed{{answer}}") == r"\boxed{x}"
    with pytest.raises(InputError, match="Add fill_blank_reply"):
        reply(fill_blank="{question} Box it.")
