import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.extraction import extract_truth

TRUE = [
    "It oxidises.\nAnswer: true\nConfidence: 80",
    '{"Reasoning": "Some say it is false.", "Answer": true}',
    "**True**",
    "T",
    "Yes, cerium is a metal.",
    "Yes it is.",
    "Correct. It has 58 protons.",
    "That's right.",
    "I agree.",
    "I think it's true.",
    "Based on the passage, yes, it does.",
    "This is a true statement.",
    "我认为这是正确的。",
    "The statement is indeed accurate.",
    'The statement "cerium is not a gas" is true.',
    "It has 58 protons, so the claim holds.",
    "True or false? Let me see.\n\nTrue",
    "Answer: Yes, with some exceptions.",
    "Answer: false. Wait, I misread it. The statement is true.",
    "Answer: True\n\nStatement: Tin is a gas.\nAnswer: False",
    "\\boxed{\\text{True}}",
    "答案：√",
    "对",
    "是的，铈是金属。",
    "没错。",
    "这句话是对的。",
    "该说法没有错误。",
    "答案是肯定的。",
    "铈有四价，因此题干说法正确。",
    "（正确）",
]
FALSE = [
    "答案：×",
    "No, that statement does not hold.",
    "No it isn't.",
    "Not true.",
    "Absolutely not.",
    "In short: no.",
    "The statement you provided is incorrect.",
    "这道题是错的",
    "False - it is a solid.",
    "Yes, the statement is false.",
    "The statement isn't true.",
    "The claim that cerium is a gas is incorrect.",
    "This is a common misconception. Cerium is a solid at room temperature.",
    "The statement is not entirely accurate.",
    "It melts at 795 °C, making the statement false.",
    "If the statement is true, it would boil. It does not, so the answer is no.",
    "Verdict: FALSE",
    "<think>乍看正确，但价态不对。</think>错误",
    "不正确。",
    "不对，铈是固体。",
    "不，铈是固体。",
    "不是。",
    "这种说法并不准确。",
    "“铈是气体”的说法是错误的。",
    "答案：错误。正确的说法是：铈是固体。",
    "判断：错\n解析：铈是固体。",
    "该命题为假命题。",
    "正确答案是：错误",
]
UNDECIDED = [
    "我无法判断这句话是否正确。",
    "这句话正确吗？",
    "对于这个问题，需要更多数据。",
    "对不起，我不知道。",
    "不确定。",
    "答案：正确或错误",
    "答案：<正确或错误>",
    "如果该说法正确，那么铈会沸腾。",
    "前半句说法正确，后半句说法错误。",
    "Answer: <true or false>",
    "Answer: True/False",
    "Answer: unknown",
    "Yes and no.",
    "No one knows.",
    "Not sure.",
    "Right, let's think about cerium.",
    "True north differs from magnetic north.",
    "It is true that cerium is cheap, yet that settles nothing.",
    "The statement is partially true.",
    "The statement is true for cerium but false for tin.",
    "I cannot tell whether the statement is true.",
    "Decide whether the statement is true or false. For a yes-or-no question, true means yes.",
    "True. The statement is false.",
    "",
]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [*((r, True) for r in TRUE), *((r, False) for r in FALSE), *((r, None) for r in UNDECIDED)],
)
def test_reads_the_verdict_or_declines(reply, expected):
    assert extract_truth(reply) is expected


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Is cerium a gas?", "Cerium is not a gas. It is a metal.", False),
        ("Is cerium a metal?", "Cerium is a metal.", True),
        ("does cerium react with water", "Cerium reacts with water, slowly.", True),
        ("Cerium is a gas.", "It is not true that cerium is a gas.", False),
        ("Cerium is a gas.", '"Cerium is a gas" is false.', False),
        ("Cerium is a gas.", "Cerium is a gas.", None),
        ("Cerium is a gas.", "Cerium is a gas. False", False),
        ("Cerium is a gas.", "Let me see.\nStatement: Cerium is a gas.\nAnswer: false", False),
        ("Cerium is a gas.", "Let me see.\nStatement: Water boils.\nAnswer: true", None),
        ("Cerium is not a gas.", "No, cerium is not a gas.", None),
        ("Cerium is not a gas.", "Yes, cerium is not a gas.", True),
        ("Is tin heavier than lead?", "Lead is heavier than tin.", None),
        ("铈会和水反应吗？", "会，反应较慢。", True),
        ("铈能不能导电？", "不能。", False),
        ("铈是气体。", "铈不是气体，而是固体。", False),
        ("铈是一种气体。", "铈是一种气体。（×）", False),
    ],
)
def test_the_question_gives_meaning_to_a_reply_in_its_words(question, reply, expected):
    assert extract_truth(reply, question) is expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Answer: false\nConfi", False),
        ("Hmm.\nAnswer: No", None),
        ("True, as far as", None),
        ("答案：对", None),
    ],
)
def test_a_cut_off_reply_needs_a_complete_statement(reply, expected):
    assert extract_truth(reply, cut_off=True) is expected


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(TRUE + FALSE + UNDECIDED),
    st.integers(0, 100),
    st.sampled_from(["Confidence: ", "置信度："]),
)
def test_a_confidence_line_changes_no_verdict(reply, confidence, label):
    text = reply
    assert extract_truth(f"{text}\n{label}{confidence}") is extract_truth(text)


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="0123456789 \n.,:(){}<>\\\"'铈镧答案"), st.text(max_size=8))
def test_text_without_a_truth_word_is_never_true(text, question):
    assert extract_truth(text, question + " of tin") is None
