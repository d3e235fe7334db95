import inspect
import random

import pytest

from assay.kinds.instructions import PARAMETERS
from assay_judge.extraction.cut import as_written
from assay_judge.instructions import text
from assay_judge.instructions.checks import check_named
from assay_judge.instructions.worker import checked

ID = {name.partition(":")[2]: name for name in PARAMETERS}
ENGLISH = "The weather is lovely today and we are going for a walk."
AGE = {
    "type": "object",
    "required": ["age"],
    "properties": {"age": {"$ref": "#/$defs/n"}},
    "$defs": {"n": {"minimum": 0}},
}
# An instruction, its arguments, replies that follow it, and replies that do not.
CASES = [
    ("capital_word_frequency", ["at least", 2], ["I like NASA.", "用AI和GPU"], ["WELL-KNOWN", "One Two"]),
    ("english_capital", [], [ENGLISH.upper()], [ENGLISH, "今天的天气很好，OK", "123"]),
    ("english_lowercase", [], [ENGLISH.lower()], [ENGLISH, "das wetter ist heute sehr schön"]),
    ("repeat_prompt", ["Say hi."], [" say hi. Hi!"], ["Sure. Say hi."]),
    ("repeat_prompt", ["你好吗？"], ["你好吗?很好。"], ["很好。"]),
    ("two_responses", [], ["a\n******\nb"], ["a******a", "a", "a****** ******b"]),
    ("number_placeholders", [2], ["[a] [b]", "亲爱的【姓名】，住在[地址]"], ["[a] [b\n]"]),
    ("postscript", ["P.S."], ["Bye\np. s. hi", "再见。Ｐ．Ｓ．记得"], ["PS hi"]),
    ("postscript", ["附言："], ["再见。\n附言:记得"], ["请在汇款附言：写明"]),
    ("constrained_response", [], ["Hm. My answer is no.", "我的回答是：是。"], ["No.", "我的回答是不知道。"]),
    ("json_format", [], ['```json\n{"a": 1}\n```'], ['Here: {"a": 1}', "{“a”：1}", "[" * 100_000]),
    ("json_schema", [AGE], ['{"age": 3}'], ['{"age": -1}', "{}", '{"age": NaN}']),
    ("multiple_sections", ["Section", 2], ["Section 1 a Section 2 b"], ["SECTION 1 a SECTION 2"]),
    (
        "multiple_sections",
        ["部分", 2],
        ["第一部分 甲\n## 第2部分 乙", "部分一：甲\n部分 2"],
        ["部分一些人\n大部分 2 岁"],
    ),
    ("number_bullet_lists", [2], ["**T**\n* a\n - b"], ["* a", "* a\n* b\n* c"]),
    ("number_highlighted_sections", [2], ["*a* and **b**", "*甲*和*乙*"], ["**a** * *"]),
    ("regex", [r"^\d{3}$"], ["123\n"], ["1234"]),
    ("title", [], ["a <<T>>", "# 《春天》\n花开了"], ["<< >>", "我读过《红楼梦》。"]),
    ("existence", [["C++", "春天"]], ["c++的春天到了"], ["CCC 春天"]),
    ("forbidden_words", [["cat", "苹果"]], ["category"], ["A Cat.", "我吃苹果了", "一只cat在"]),
    ("frequency", ["春", "less than", 2], ["春天"], ["春天春风"]),
    ("letter_frequency", ["#", "at least", 2], ["#a #b"], ["#a"]),
    ("response_language", ["zh"], ["你好", "我用 Python 写程序。"], ["今日はとても良い天気です。", ENGLISH, "42"]),
    ("nth_paragraph_first_word", [2, 2, "so"], ['a\n\n"So, b'], ["a\n\nSome b", "so\n\nb", "a\n\nso\n\nc"]),
    ("nth_paragraph_first_word", [2, 2, "然而"], ["甲。\n\n“然而乙。”"], ["然而。\n\n乙。"]),
    ("number_paragraphs", [2], ["a\n***\nb\n***"], ["a\n\nb", "a *** *** b"]),
    (
        "number_sentences",
        ["at least", 3],
        ["Go on. Why not? Yes!", "好。真的？“对！”"],
        ['"Dr. Li has 3.5 kg. Yes."', "是3.5。好！！"],
    ),
    ("number_words", ["less than", 5], ["a b c d", "春天，来了！", "用 Python 写"], ["a b c it's", "春天来了啊"]),
    ("no_comma", [], ["a b", "苹果、香蕉"], ["a, b", "你好，朋友", "はい、そうです"]),
    ("end_checker", ["还有问题吗？"], ["好。还有问题吗?", "“还有问题吗？”"], ["还有问题吗？谢谢"]),
    ("quotation", [], [' "a" ', "“你好”", "「你好」"], ['"', "“hello”", "他说“你好”"]),
]


def one(name, values, reply, cut_off=False):
    return checked(reply, cut_off, [(ID[name], dict(zip(PARAMETERS[ID[name]], values, strict=True)))]).checks[0]


@pytest.mark.parametrize(("name", "values", "good", "bad"), CASES, ids=[case[0] for case in CASES])
def test_an_instruction_passes_only_replies_that_follow_it(name, values, good, bad):
    assert [reply for reply in good + bad if one(name, values, reply).passed] == good


def test_every_instruction_has_a_case_and_a_check_that_takes_its_arguments():
    assert {case[0] for case in CASES} == ID.keys()
    for name, wanted in PARAMETERS.items():
        assert set(inspect.signature(check_named(name)).parameters) == {"text", *wanted}


def test_loose_forgives_a_first_line_a_last_line_and_asterisks_but_never_passes_nothing():
    assert one("quotation", [], 'Sure:\n**"a"**\nBye').passed_loosely
    assert not one("quotation", [], 'Sure:\nHere:\n"a"').passed_loosely
    assert not one("no_comma", [], "a, b").passed_loosely


def test_a_cut_off_reply_passes_only_what_its_rest_could_not_break():
    assert one("number_words", ["at least", 2], "a b c", cut_off=True).passed
    assert not one("number_words", ["less than", 9], "a b c", cut_off=True).passed_loosely


def test_any_text_gets_a_reason_and_strict_implies_loose():
    draw = random.Random(0)
    pieces = [*"*\n\n .?。，“”\"[]<>aB春の1-'", "***", "\n\n", "P.S.", "```"]
    for name, values, *_ in CASES * 5:
        check = one(name, values, "".join(draw.choices(pieces, k=draw.randrange(1, 30))))
        assert check.reason
        assert check.passed <= check.passed_loosely


def test_a_doubtful_language_is_the_same_every_time():
    assert len({text.language_of("die data la") for _ in range(10)}) == 1


@pytest.mark.parametrize(
    "reply",
    ["<<Thoughts>>\nHi", "A play.\nUser: hi\nBot: hello\n", "a\n## Final Response\nb", "Use <think>a</think> tags."],
)
def test_a_reply_that_only_looks_like_reasoning_or_another_turn_stays_whole(reply):
    assert as_written(reply, "Write.", cut_off=False) == (reply, False)


@pytest.mark.parametrize(
    ("reply", "question", "expected"),
    [
        ("<think>a, b</think>\n\nHi<|im_end|>", "Greet.", ("Hi", False)),
        ("a, b</think>Hi", "Greet.", ("Hi", False)),
        ("<think>a, b", "Greet.", ("", True)),
        ("<reasoning>a</reasoning> b", "Use <reasoning> tags.", ("<reasoning>a</reasoning> b", False)),
        ("<think>x</think><reasoning>a</reasoning>", "Use <reasoning> tags.", ("<reasoning>a</reasoning>", False)),
    ],
)
def test_reasoning_goes_unless_the_prompt_asks_for_its_tags(reply, question, expected):
    assert as_written(reply, question, cut_off=False) == expected
