import re

import pytest

from assay.domain.vocabulary import ItemType
from assay.prompts import built_in_templates, prompt_for, template_name
from assay.v1.domain_pb2 import Item

OPTIONS = [{"label": "A", "text": "{0}"}, {"label": "B", "text": "2"}]


@pytest.mark.parametrize("kind", ItemType)
@pytest.mark.parametrize(("question", "chinese"), [("What is {options} here?", False), ("这里的{x}是什么元素？", True)])
def test_a_prompt_is_in_the_items_language_and_shows_the_question_but_not_the_key(kind, question, chinese):
    prompt = prompt_for(Item(type=kind, question=question, references=["SECRET"], solution="SECRET"))
    assert question in prompt
    assert "SECRET" not in prompt
    assert prompt.replace(question, "").isascii() is not chinese


def test_options_are_shown_as_written_whichever_is_right():
    first, second = (prompt_for(Item(type="choice", question="Q", options=OPTIONS, references=[k])) for k in "AB")
    assert first == second
    assert "A. {0}\nB. 2" in first


def test_several_answers_are_asked_for_in_both_languages():
    several = Item(type="choice", options=OPTIONS, references=["AB"])
    blanks = Item(type="fill_blank", question="Name __ and __.", blanks=[{"references": ["x"]}] * 2)
    assert (template_name(several), template_name(blanks)) == ("multiple_select", "several_blanks")
    assert "2 blanks" in prompt_for(blanks)
    assert built_in_templates()["zh"].keys() == built_in_templates()["en"].keys()


@pytest.mark.parametrize("question", ["Does it help?", "这种药有效吗？"])
def test_closed_labels_are_all_shown_whichever_is_right(question):
    labels = ["yes", "no", "yes, {question}"]
    items = [Item(type="choice", question=question, labels=labels, references=[key]) for key in labels]
    (prompt,) = {prompt_for(item) for item in items}
    assert template_name(items[0]) == "labels"
    assert '"yes", "no", "yes, {question}"' in prompt


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_template_asks_for_both_lines_and_shows_neither_to_copy(language):
    for name, text in built_in_templates()[language].items():
        assert not re.search(r"(?im)[<>]|^(answer|confidence|答案|置信度)[:：]", text), name
        if name not in ("tool_call", "episode", "instructions", "rubric", "code", "code_completion"):
            assert re.search('"Answer:".*"Confidence:"|“答案：”.*“置信度：”', text), name
            assert re.findall(r"\d+", text) == ["0", "100"], name


@pytest.mark.parametrize(("kind", "shown"), [("tool_call", True), ("short_answer", False)])
def test_a_tool_call_item_shows_its_tools(kind, shown):
    assert ("clock()" in prompt_for(Item(type=kind, question="Time?", tags={"tools": "clock()"}))) is shown
