import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.prompts import built_in_templates
from assay_judge.text.blanks import split_blanks
from tests.support.extraction import final_answer

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("答案：46.00", "46.00"),
        ("答案：氧化铈\n置信度：90", "氧化铈"),
        ("核对：29 × 2 = 58，另一式得 116。\n最终答案：**58**", "58"),
        ("**Answer:** cerium\n**Confidence:** 80", "cerium"),
        ("**Answer: cerium**", "cerium"),
        ("## Final Answer\n\nNd₂Fe₁₄B", "Nd₂Fe₁₄B"),
        ("【解析】略\n【答案】$\\frac{1}{2}$<eoa>\n下一题", "\\frac{1}{2}"),
        ("代入即得，故答案为：$10^{3}$。", "10^{3}"),
        ("So the answer is 1.5 T. That is typical.", "1.5 T"),
        ("The answer is J. J. Thomson, because he found it.", "J. J. Thomson"),
        ("Answer: 5!", "5!"),
        ("Answer: <110>", "<110>"),
        ("Answer:\nAnswer: 7", "7"),
        ("So \\boxed{312}. Checking again gives the same.\n\\boxed{312}", "312"),
        ("\\boxed{312}\n\\boxed{312}", "312"),
        ("Thus $\\boxed{\\frac{1}{\\sqrt{2}}}$.", "\\frac{1}{\\sqrt{2}}"),
        ("Thus $\\boxed{\\{1, 2\\}}$.", "\\{1, 2\\}"),
        ("The roots are $\\boxed{2}$ and $\\boxed{-3}$.", "2, -3"),
        ("The mass is $\\boxed{5}$ kg.", "5 kg"),
        ("Answer: \\boxed{5} m/s", "5 m/s"),
        ("Final Answer: The final answer is $\\boxed{5}$. I hope it is correct.", "5"),
        ("First \\boxed{3} moles.\nAnswer: 54 g\nConfidence: 90", "54 g"),
        ("Some thought. <answer>铕</answer> Bye.", "铕"),
        ('{"answer": "铽", "confidence": 70}', "铽"),
        ('```json\n{"why": "the answer is 3?", "answer": 2.50}\n```', "2.50"),
        ('{"answer": "\\frac{1}{2} \\times \\nu"}', "\\frac{1}{2} \\times \\nu"),
        ('{"answer": ["La", "Ce"]}', "La; Ce"),
        ("答案：\n(1) 镧\n(2) 铈\n\n解析：略", "(1) 镧\n(2) 铈"),
        ("Answer:\n$$\nx = 2\n$$\nConfidence: 90", "x = 2"),
        (
            "Answer: It absorbs light.\nIt then emits red.\nConfidence: 60",
            "It absorbs light.\nIt then emits red",
        ),
        ("答案：58\n希望对你有帮助！", "58"),
        ("答案：镧\n不对，应该再看一下。\n答案：铈", "铈"),
        ("Answer: 5\nWait, I dropped a term, so the answer is 6.", "6"),
        ("Answer: 12\nAnswer: <your answer>", "12"),
        ("铽", "铽"),
        ("10³", "10³"),
        ("$\\frac{1}{3^{71}}$", "\\frac{1}{3^{71}}"),
        ("$7\\sqrt(3)$", "7\\sqrt(3)"),
        ("5, 9, 20", "5, 9, 20"),
        ("x-3y+1=0\nConfidence: 50", "x-3y+1=0"),
    ],
)
def test_a_marked_or_bare_answer_is_explicit(reply, answer):
    assert final_answer(reply) == (answer, True)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("钕的原子序数是（60）！", "（60）"),
        ("每 200 份里有 70 份，所以是 35%", "35%"),
        ("We add both terms. The total is 14.", "14"),
        ("The element is not cerium.", "The element is not cerium"),
        ("The answer is not 5.", "The answer is not 5"),
        ("If the answer is 5, the sum is 9.", "9"),
        ("Answer: 5\nWait, that is wrong. It is 6.", "6"),
    ],
)
def test_a_closing_clause_is_only_a_guess(reply, answer):
    assert final_answer(reply) == (answer, False)


@pytest.mark.parametrize("reply", ["", " \n", "答案：", "Answer: ____", "Confidence: 80", "\\boxed{}", "<eoa>"])
def test_an_empty_reply_has_no_answer(reply):
    assert final_answer(reply) is None


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", ["fill_blank", "several_blanks", "short_answer", "reasoning"])
def test_an_echo_of_our_prompt_has_no_answer(language, kind):
    prompts = built_in_templates()[language]
    assert not (final_answer(prompts[kind].format(question="1 + 1 = ____", blanks=2)) or (None, False))[1]


@pytest.mark.parametrize(
    ("answer", "count", "parts"),
    [
        ("镧；铈", 2, ["镧", "铈"]),
        ("1, 2; 3", 2, ["1, 2", "3"]),
        ("(1) 镧 (2) 铈", 2, ["镧", "铈"]),
        ("①升高，②降低", 2, ["升高", "降低"]),
        ("1. 2.5\n2. 4", 2, ["2.5", "4"]),
        ("第一空：镧；第二空：铈", 2, ["镧", "铈"]),
        ("①②；③", 2, ["①②", "③"]),
        ("- La\n- Ce", 2, ["La", "Ce"]),
        ("-1\n-2", 2, ["-1", "-2"]),
        ("(0, 1], $\\frac{1}{2}$", 2, ["(0, 1]", "\\frac{1}{2}"]),
        ("1,000, 25", 2, ["1,000", "25"]),
        ("镧、铈、镨", 3, ["镧", "铈", "镨"]),
        ("La; Ce", 1, ["La; Ce"]),
        ("1,000", 2, None),
        ("La; Ce; Pr", 2, None),
        ("La, Ce; Pr", 3, None),
        ("La;; Pr", 3, None),
        ("(2) Ce (1) La", 2, None),
        ("", 1, None),
    ],
)
def test_blanks_are_split_only_where_plain(answer, count, parts):
    assert split_blanks(answer, count) == parts


PIECES = [
    "答案：",
    "Answer:",
    "the answer is ",
    "\\boxed{",
    "<answer>",
    '"answer": ',
    "**",
    "\\boxed{1}",
    " or ",
    "$x=",
    "(1)",
    "²",
    *'{}"\\$[]\n;①5铈. ',
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
values = st.from_regex(r"-?[1-9][0-9]{0,3}(\.[0-9]{1,2})?|[镧铈镨钕]{1,3}", fullmatch=True)


@seeded
@given(noise, st.integers(1, 4))
def test_any_text_gives_something_or_nothing(text, count):
    stated, parts = final_answer(text), split_blanks(text, count)
    assert stated is None or stated[0].strip()
    assert parts is None or (len(parts) == count and all(parts))


@seeded
@given(noise, values)
def test_the_closing_lines_we_ask_for_win_over_anything_before(text, value):
    assert final_answer(f"{text}\n\nAnswer: {value}\nConfidence: 80") == (value, True)


@seeded
@given(st.lists(values, min_size=2, max_size=5), st.sampled_from(["; ", "；", "\n", ", ", "，"]))
def test_joined_blanks_come_apart_again(parts, separator):
    assert split_blanks(separator.join(parts), len(parts)) == parts
