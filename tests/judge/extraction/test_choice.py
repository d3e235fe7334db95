import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.extraction import extract_choice

EN = {"A": "lanthanum", "B": "cerium", "C": "neodymium", "D": "yttrium"}
ZH = {"A": "镧", "B": "铈", "C": "钕", "D": "钇"}
OXIDES = {"A": "氧化铈", "B": "氧化铈抛光粉", "C": "氧化镧", "D": "氧化钇"}
NUMBERS = {"A": "5", "B": "15", "C": "1.5", "D": "10³"}
TWELVE = dict(
    zip("ABCDEFGHIJKL", ["La", "Ce", "Pr", "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er"], strict=True)
)
LIST = "A. lanthanum\nB. cerium\nC. neodymium\nD. yttrium"

ENGLISH = [
    ("It is magnetic.\nAnswer: C\nConfidence: 90", "C"),
    ("Magnets need it.\nANSWER: $C$", "C"),
    ("final answer: c", "C"),
    ("Answer:\nAnswer: D", "D"),
    ("## Final Answer\n\n**B**", "B"),
    ("<answer>B</answer>", "B"),
    ('```json\n{"answer": "B", "confidence": 0.8}\n```', "B"),
    ('{"answer": ["A", "C"]}', "AC"),
    ("{'answer': 'D'}", "D"),
    ("Answer: \u0412", "B"),
    ("Answer:\u200b Ｃ<|im_end|>", "C"),
    ("The answer is ... (D).", "D"),
    ("The correct answer to this question is option B.", "B"),
    ("The best option is therefore (c).", "C"),
    ("I would go with B here.", "B"),
    ("It is light, which corresponds to option A.", "A"),
    ("Answer: A and C", "AC"),
    ("Answer: a, c", "AC"),
    ("Answer: CA", "AC"),
    ("The answers are (A), (B), and (D).", "ABD"),
    ("The answer is B, and A is wrong.", "B"),
    ("The answer is B and C is a distractor.", "B"),
    ("The answer is A because it is light.", "A"),
    ("The answer is cerium.", "B"),
    ("Answer: B) Cerium", "B"),
    ("A is too large, B oxidises, C is magnetic. One is left; the answer is (D).", "D"),
    ("B", "B"),
    ("(b)", "B"),
    ("Cerium.", "B"),
    ("B. Cerium is the one that reaches +4.", "B"),
    ("C\n\nA. too light\nB. oxidises\nC. fits\nD. has no f electrons", "C"),
    ("A. lanthanum\n\nExplanation: option B oxidises and option C is magnetic.", "A"),
    ("The element in such magnets is neodymium.", "C"),
    ("The element in such magnets is **C. neodymium**. It is cheap.", "C"),
    ("Option A is incorrect. Option B is correct. Option C is incorrect.", "B"),
    ("Lanthanum fails, as does cerium. Therefore, option C gives the best match.", "C"),
    ("C is the best answer.", "C"),
    ("I think B.", "B"),
    ("Ans: B", "B"),
    ("#### B", "B"),
    ("Cerium is the answer.", "B"),
    ("The element is cerium (option B). Lanthanum is not.", "B"),
    ("The answer is cerium because lanthanum is trivalent.", "B"),
    ("Lanthanum is trivalent.\n\n**B. cerium**", "B"),
    ("The best answer is B, although some may argue the answer is C.", "B"),
    ("Option A is correct in part, but option B is better.", None),
    ("These fail:\n\nA. lanthanum\n\nD. yttrium", None),
    ("The answer is A. Wait, that ion is too large. The answer is C.", "C"),
    ("Answer: A\nActually, option C is correct.", "C"),
    ("Answer: B\nIf the answer is C, the field would be larger.", "B"),
    ("Answer: B\n\nQuestion: Which is a gas?\nA. neon\nB. tin\nAnswer: A", "B"),
    ("B\n\nWhich is a gas?\nA. neon\nB. tin\nAnswer: A", "B"),
    (f"{LIST}\nAnswer: D", "D"),
    ("Answer: B\nAnswer: <the letter of the option>", "B"),
    ("Answer:\nA. lanthanum is incorrect\nB. cerium oxidises\nSo the answer is B.", "B"),
    ("The answer is A. Wait, that's wrong.", None),
    ("The answer is (A).\nThe answer is (C).\nThe answer is (B).", None),
    ("The answer is B or C.", None),
    ("The answer is not B.", None),
    ("I don't think the answer is B.", None),
    ("The answer is A rare metal.", None),
    ("The answer is a metal.", None),
    ("Answer: B. neodymium", None),
    ("Answer: E", None),
    ("I thought the answer is B.\nAnswer: none of them", None),
    ("Answer: BAD question", None),
    ("A magnet needs iron.", None),
    ("A: Let's think step by step.", None),
    ("A. too light\nB. oxidises\nC. magnetic", None),
    ("It is not cerium.", None),
    ("Vitamin C is an acid.", None),
    ("I cannot answer that.", None),
    (LIST, None),
    (f"{LIST}\n{LIST}\nA", None),
    (f"C\n{LIST}\n{LIST}", "C"),
    (f"Answer: {LIST}\nAnswer: {LIST}\nAnswer: {LIST}\nAnswer: A. lanth", None),
    ("What holds is: B. one thing; C. another", None),
    (f"{LIST}\n\nAnswer: <the letter of the option>\nConfidence: <how sure you are, a number>", None),
    ("Hmm.\nQuestion: Name a gas.\nA. neon\nB. tin\nAnswer: A", None),
    ("", None),
]
CHINESE = [
    ("**最终答案**：D", "D"),
    ("答案：【B】\n欢迎继续提问。", "B"),
    ("都符合。答案：A、B、D", "ABD"),
    ("答案：B/C", "BC"),
    ("答案：A B D", "ABD"),
    ("答案：D，", "D"),
    ("正确答案是A和C。", "AC"),
    ("答案：A. 镧、C. 钕", "AC"),
    ("答案是B，A、C、D错误。", "B"),
    ("[正确答案]Ⓒ<eoa>理由如下", "C"),
    ("正確答案為Ｂ", "B"),
    ("A 的半径大，B 易变价，所以只有选项C是对的。", "C"),
    ("A项错误；B项正确；C项错误。", "B"),
    ("钕", "C"),
    ("综上，$\\boxed{\\text{D}}$", "D"),
    ("因此答案是 (A)。", "A"),
    ("故选：C。", "C"),
    ("由 $\\boxed{\\mu_0 H \\ll B}$ 可知第一项成立。\n答案：A", "A"),
    ("<think>先猜答案：A。不对。</think>\n答案：C", "C"),
    ("答案是A。等等，镧没有 4f 电子，应该选C。", "C"),
    ("磁性最强的是C。", "C"),
    ("答案：B\n下列哪个是气体：A.氖 B.锡\n答案：A", "B"),
    ("请按格式回答，例如答案：A。", None),
    ("下列属于金属的是：A.氖 B.锡 C.氩", None),
    ("答案：【A】镧。【B】铈。【C】钕。【D】钇。", None),
    ("B:铈;C:钕;D:钇。", None),
    ("不选A。", None),
    ("A不正确。", None),
    ("答案：A或B", None),
    ("A、B 都说得通，C 和 D 也不能排除。", None),
    ("这要看 XRD 数据。", None),
]
OTHER = [
    (TWELVE, "Answer: Looking at the Curie points, samarium fits. So the answer is (F).", "F"),
    (TWELVE, "Answer: I think it is hard.", None),
    (TWELVE, "The answer is B, I think.", "B"),
    (TWELVE, "Answer: I", "I"),
    (TWELVE, "Hence $E(Y) = 4$.", None),
    (OXIDES, "应当选用氧化铈抛光粉。", "B"),
    (NUMBERS, "The answer is 15.", "B"),
    (NUMBERS, "\\boxed{1.5}", "C"),
    (NUMBERS, "The answer is 103.", None),
    (NUMBERS, "The answer is -5.", None),
    (NUMBERS, "Take 5 of them and add the rest.", None),
    ({"A": "T cells", "B": "NK cells", "C": "B cells"}, "Answer: B cells", "C"),
    ({"A": "O", "B": "AB", "C": "unknown"}, "Answer: AB.", None),
    ({"A": "Co", "B": "CO"}, "Answer: CO", "B"),
]


@pytest.mark.parametrize(
    ("options", "reply", "expected"),
    [*((EN, *row) for row in ENGLISH), *((ZH, *row) for row in CHINESE), *OTHER],
)
def test_reads_the_choice_or_declines(options, reply, expected):
    assert extract_choice(reply, options) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("A正确，B错误，C正确，D正确。", "B"),
        ("错误的是D。", "D"),
        ("选项A正确。", None),
        ("答案：C。C项错误。", "C"),
    ],
)
def test_ratings_are_read_by_what_the_question_asks_for(reply, expected):
    assert extract_choice(reply, ZH, "下列说法错误的是（ ）") == expected


@pytest.mark.parametrize(
    ("reply", "multiple", "single"),
    [
        ("Answer:\nA. lanthanum\nC. neodymium", "AC", None),
        ("A正确，B错误，C正确，D错误。", "AC", None),
        ("AC", "AC", "AC"),
    ],
)
def test_scattered_options_add_up_only_on_multiple_select(reply, multiple, single):
    assert extract_choice(reply, EN, multiple=True) == multiple
    assert extract_choice(reply, EN) == single


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Answer: B\nConfid", "B"),
        ("The answer is (B). Cerium has", "B"),
        ('{"answer": "B", "why": "it', "B"),
        ("So far so good.\nAnswer: B", None),
        ("Answer: A,", None),
        ("B. cerium is", None),
        ("The answer is B. Wait, let me", None),
    ],
)
def test_a_cut_off_reply_needs_a_complete_statement(reply, expected):
    assert extract_choice(reply, EN, cut_off=True) == expected


PIECES = st.sampled_from(
    [*"ABCDEa\n.,:()、。 ", "Answer: ", "答案", "正确", "cerium", " is ", "\\boxed{", "Wait, ", "Q:"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(PIECES | st.text(max_size=2), max_size=14).map("".join), st.booleans(), st.booleans())
def test_any_text_gives_sorted_offered_letters_or_nothing(text, multiple, cut_off):
    chosen = extract_choice(text, EN, multiple=multiple, cut_off=cut_off)
    assert chosen is None or (chosen and chosen == "".join(sorted(set(chosen) & set(EN))))


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from("ABCD"), min_size=1, unique=True),
    st.sampled_from(["", " ", ", ", "、", "/", " and ", "和", "；"]),
    st.sampled_from(["Answer: {}", "答案：**{}**。", "\\boxed{{{}}}", "<answer>{}</answer>\nConfidence: 5"]),
)
def test_letters_survive_any_separator_and_wrapper(letters, separator, wrapper):
    assert extract_choice(wrapper.format(separator.join(letters)), EN) == "".join(sorted(letters))
