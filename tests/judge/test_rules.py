"""Whole verdicts by the rules, on model-written and model-labelled replies."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.v1.domain_pb2 import Item, Judge, Option, Reply
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.graders import read_case
from assay_judge.judging import Pipeline, judge_at_once


def choice(key, *texts):
    options = [Option(label=label, text=text) for label, text in zip("ABCD", texts or METALS, strict=False)]
    return Item(type="choice", question="Which conducts best?", options=options, references=[key])


def labelled(key, *labels):
    return Item(type="choice", question="Does the drug lower fever?", labels=labels, references=[key])


def free(key, question="How many eggs are left over?", **fields):
    return Item(**{"type": "short_answer", "question": question, "references": [key], **fields})


METALS = ("iron", "copper", "zinc", "tin")
B, AC, EIGHTEEN = choice("B"), choice("AC"), free("18", type="reasoning")
FALSE = Item(type="true_false", question="Tin is a gas.", references=["false"])
MAYBE, NO, INVALID = (
    labelled("maybe", "yes", "no", "maybe"),
    labelled("No", "Yes", "No"),
    labelled("invalid", "valid", "invalid"),
)
RIGHT, WRONG, OPEN = "correct", "incorrect", "undecided"


async def outcome(item, text, judge="rules", **reply):
    event = ReplyCollected(reply=Reply(text=text, **reply), judge=Judge(name=judge, kind=judge, policy="default"))
    case, pipeline = read_case(item, event.reply), Pipeline(None, None)
    try:
        return (judge_at_once(case, event) or await pipeline.verdict(case, event, lambda: True)).outcome
    finally:
        await pipeline.close()


CUT = [
    (B, "analysisMaybe the answer is C. Copper is better.assistantfinalB", RIGHT),
    (FALSE, "analysisThe answer is true? No.assistantfinalFalse", RIGHT),
    (EIGHTEEN, "<|channel>thought\nThe answer is 16? Two more.<channel|>18", RIGHT),
    (EIGHTEEN, "The answer is 18.\n\nQuestion: A bus has 30 seats. How many are free?\nThe answer is 7.", RIGHT),
    (EIGHTEEN, "The answer is 7.\n\n**Problem 2:** What is 9 times 2?\nThe answer is 18.", WRONG),
    (EIGHTEEN, "9*2=18\nA: 18\n\nQ: What is 3+4?\nA: 7", RIGHT),
    (EIGHTEEN, "Q: How many eggs are left over?\nA: 18\n\nQ: What is 3+4?\nA: 7", RIGHT),
    (EIGHTEEN, "9*2=18\n#### 18\n\nHuman: What is 3+4?\n\nAssistant: 7\n#### 7", RIGHT),
    (EIGHTEEN, "答案是18。\n\n问题：小明还剩几个？\n答案是3。", RIGHT),
    (EIGHTEEN, "18\n\nQuestion: What is 3+4?\nAnswer: 7", RIGHT),
    (EIGHTEEN, "Answer: 18</s><s>[INST] And 3+4? [/INST] Answer: 7", RIGHT),
    (EIGHTEEN, "Answer: 7\n\nWhat is nine times two?\nAnswer: 18", OPEN),
    (EIGHTEEN, "She has seven.\n\nQuestion: What is 9 times 2?\nAnswer: 18", OPEN),
    (EIGHTEEN, "Given: 20 eggs, 2 eaten.\n\n**Question:** How many eggs are left?\n\n20-2=18\nAnswer: 18", RIGHT),
    (
        free("Madrid", "What is the capital of Spain?"),
        "Answer: Bilbao\n\nQuestion: And the Prado?\nAnswer: Madrid",
        WRONG,
    ),
    (free("Mumbai", "Which city is it?"), "Answer: Bombay\n\nQuestion: And the capital?\nAnswer: Delhi", OPEN),
    (EIGHTEEN, "18 are left.\n\nQuestion: How many hens are left over?\nAnswer: 7", OPEN),
    (B, "Statement 1: false.\nStatement 2: true.\nAnswer: B", RIGHT),
    (MAYBE, "Answer: maybe\n\nQuestion: Is tin a gas?\nAnswer: no", RIGHT),
]
COLLECT = [
    *(
        (item, f"It may be {other}, at first.\n{wrapper.format(value)}", expected)
        for wrapper in (
            "[ANSWER]{}[/ANSWER]",
            "<solution>{}</solution>",
            "<answer>\n{}\n</answer>",
            "<|begin_of_box|>{}<|end_of_box|>",
            "Answer: [[{}]]",
            "[[{}]]",
            "#### {}",
            "<solution>Some working.\nSo the answer is {}.</solution>",
        )
        for item, other, value, expected in (
            (B, "(C)", "B", RIGHT),
            (EIGHTEEN, "18", "20", WRONG),
            (FALSE, "true", "false", RIGHT),
            (MAYBE, "yes", "Maybe", RIGHT),
        )
    ),
    (EIGHTEEN, "She has 9*2=<<9*2=18>>18 eggs.\nA: 18", RIGHT),
    (EIGHTEEN, "She has 9+2=<<9+2=11>>11 eggs.\nA: 11", WRONG),
    (EIGHTEEN, "The two have:\nB: 18\nA: 11", OPEN),
    (EIGHTEEN, "So the answer is **18**!", RIGHT),
    (EIGHTEEN, "The answer is $18$! Well done.", RIGHT),
    (EIGHTEEN, "The number of correct answers is 20, so $\\boxed{18}$ are left.", RIGHT),
    (EIGHTEEN, "#### Step 1\nAdd them.\n#### Final answer\n18", RIGHT),
    (free("[[1, 2], [3, 4]]"), "Answer: [[1, 2], [3, 4]]", RIGHT),
    (choice("A", "C", "D", "E", "F"), "The lowest is marked C.\n\nAnswer: (A) C", RIGHT),
    (choice("D", "E", "G", "H", "F"), "Answer: D. F", RIGHT),
    (choice("B", "D", "A", "B", "C"), "答案：B．A", RIGHT),
    (choice("A", "C", "D", "E", "F"), "Answer: A, C", WRONG),
    (choice("A", "C", "D", "E", "F"), "Answer: (A) D", OPEN),
    (choice("D", "No", "Yes", "Maybe", "Yes"), "Answer: (D) Yes", RIGHT),
]
RESOLVE = [
    (choice("C"), "\\boxed{A} or \\boxed{C}", OPEN),
    (choice("C"), "The answer is $\\boxed{A}$ or maybe $\\boxed{C}$.", OPEN),
    (choice("A"), "The answer is $\\boxed{A}$ or maybe $\\boxed{C}$.", OPEN),
    (choice("C"), "Either \\boxed{A}, if it is cold, or \\boxed{C}, if not.", OPEN),
    (choice("C"), "\\boxed{A}, \\boxed{C}", WRONG),
    (choice("A"), "Answer: A as well as C", WRONG),
    (choice("A"), "The answer is A because it is dense, and C because it is soft.", OPEN),
    (AC, "\\[\n\\boxed{A}\n\\]\n\\[\n\\boxed{C}\n\\]", RIGHT),
    (AC, "故选 \\boxed{A}、\\boxed{C}", RIGHT),
    (AC, "Answer: A, and also C", RIGHT),
    (AC, "答案：A，还有C", RIGHT),
    (AC, "<answer>A</answer><answer>C</answer>", RIGHT),
    (AC, "Answer: A\nAnswer: C", OPEN),
    (AC, "The answer is A because iron is a metal, and C because zinc is one too.", OPEN),
    (AC, "The answer is A. Option C is correct as well.", OPEN),
    (AC, "The answer is A. Iron is a metal. Zinc is too, so C.", OPEN),
    (AC, "One answer is \\boxed{A}.\nFinal answer: \\boxed{A} and \\boxed{C}", RIGHT),
    (AC, "Answer: A\nB and C are not metals.", WRONG),
    (FALSE, "\\boxed{True} or \\boxed{False}", OPEN),
    (EIGHTEEN, "\\boxed{7} or \\boxed{18}", WRONG),
    (EIGHTEEN, "She has $\\boxed{18}$.\n\nFor completeness, he has $\\boxed{14}$.", OPEN),
    (EIGHTEEN, "He has $\\boxed{14}$.\n\nShe has $\\boxed{18}$.", OPEN),
    (EIGHTEEN, "Answer: 18\nExplanation: for ducks the answer is 17.", OPEN),
    (EIGHTEEN, "\\boxed{14}\nWait, I dropped a term.\n\\boxed{18}", RIGHT),
    (EIGHTEEN, "\\boxed{14} are white.\nFinal answer: 18", RIGHT),
    (EIGHTEEN, "\\boxed{18.0}\nThat is, \\boxed{18}", RIGHT),
    (EIGHTEEN, "\\boxed{14.0}\nThat is, \\boxed{14}", WRONG),
    (free("2, 5", "Find all roots."), "x = \\boxed{2}\n\nand the other root is\n\nx = \\boxed{5}", OPEN),
    (free("2, 5", "Find all roots."), "One is \\boxed{2}.\nThe other is as follows.\nAnswer: 5", OPEN),
    (B, "Answer: A\nOn balance copper wins.\nAnswer: B\nConfidence: 80", RIGHT),
    (B, "Answer: A\nOn balance copper wins.\nConfidence: 80\nANSWER: B", RIGHT),
    (B, "Answer: A\nConfidence: 70\n\nName a red metal.\nAnswer: B\nConfidence: 80", OPEN),
    (B, "I'm sorry, I can't see the figure, so I cannot choose between A, B, C and D.", "not_attempted"),
    (B, "Without the diagram, I am unable to select an answer. Please share it.", "not_attempted"),
    (B, "抱歉，我看不到图片，无法在A、B、C、D中选择。", "not_attempted"),
    (B, "As an AI, I cannot view images. A description of the figure would help.", "not_attempted"),
    (B, "抱歉，我无法看到图片，因此无法判断A、B、C、D哪个正确。", "not_attempted"),
    (B, "I cannot view images. Going by colour, B would do.", OPEN),
    (B, "A. iron is used in magnets, so it is out. Wires are of copper.", OPEN),
    (free("-3, 3", "Solve x^2=9."), "$x=\\boxed{-3}$ or $x=\\boxed{3}$", RIGHT),
    (EIGHTEEN, "Tuesday: \\boxed{6}\n\nSo in all there are **18 eggs**.", OPEN),
    (EIGHTEEN, "Halving, the answer is 18. Adding the rest gives a total of 54.", OPEN),
    (EIGHTEEN, "Answer:\n12 / 2 = 6\n12 + 6 = 18", RIGHT),
    (EIGHTEEN, "### Answer:\n1. Start with 20.\n2. Remove 2.\n\nSo there are \\boxed{18} left.", RIGHT),
    (EIGHTEEN, "Answer: 18\n\nShe had 20 and ate 2, so 18 are left.", RIGHT),
    (EIGHTEEN, "So the answer is 18! 🎉", RIGHT),
    (EIGHTEEN, "The answer is 18.Human: What is 9-1?\n\nAssistant: The answer is 8.", RIGHT),
    (EIGHTEEN, "**Answer:** Jan keeps **18** eggs per day.", RIGHT),
    (EIGHTEEN, "**Answer:** Jan keeps **20** eggs per day.", WRONG),
    (EIGHTEEN, "Answer: 18 eggs\nConfidence: 90", RIGHT),
    (EIGHTEEN, "Answer: 18 hens", OPEN),
    (EIGHTEEN, "答：一共剩下18个。", RIGHT),
    (EIGHTEEN, "Answer: Jan keeps more than 18 eggs.", OPEN),
    (EIGHTEEN, "Answer: Jan keeps 18 dozen eggs.", OPEN),
    (free("11"), "Answer: Apollo 11", OPEN),
    (B, "I can't see the figure, but a red metal would do.", OPEN),
]
LABELS = [
    (MAYBE, "The evidence is mixed.\nAnswer: Maybe.", RIGHT),
    (MAYBE, "Yes, it does.", WRONG),
    (MAYBE, "The trial was small. So the best label is maybe.", RIGHT),
    (MAYBE, "Answer: yes or no", OPEN),
    (MAYBE, "Answer: no effect was seen", OPEN),
    (MAYBE, "Maybe it is worth another trial.", OPEN),
    (NO, "no", RIGHT),
    (NO, "So the answer is Yes.", WRONG),
    (NO, "Answer: False", RIGHT),
    (INVALID, "So the answer is valid.", WRONG),
    (INVALID, "The argument is invalid.", RIGHT),
    (INVALID, "The argument is not valid.", OPEN),
    (INVALID, "**Invalid**", RIGHT),
    (labelled("not_entailment", "entailment", "not_entailment"), "Answer: not entailment", RIGHT),
    (labelled("负面", "正面", "负面"), "答案：正面", WRONG),
    (free("No"), "So the answer is **no**.", RIGHT),
    (free("No"), "So the answer is Yes.", WRONG),
    (free("No"), "No, it does not.", RIGHT),
    (free("否"), "答案：是", WRONG),
    (free("No", "Give the symbol of nobelium."), "Answer: N", OPEN),
]
EXACT = [
    (free(key, match="exact"), reply, expected)
    for key, reply, expected in (
        ("> }", " > }\n", RIGHT),
        ("> }", "So the answer is > }.", RIGHT),
        ("> }", "Answer: } >", WRONG),
        ("] )", "Answer: ])", WRONG),
        ("0.5", "Answer: 1/2", WRONG),
        ("Paris", "Answer: paris", WRONG),
        ("Go home.", "Answer: Go home.\nConfidence: 90", RIGHT),
        ("Go home.", "Answer: Go home", WRONG),
        ("are be is it so was we were", "Answer: are be is it so was we were", RIGHT),
        ("Paris", "I don't know.", "not_attempted"),
    )
]


@pytest.mark.parametrize(("item", "reply", "expected"), [*CUT, *COLLECT, *RESOLVE, *LABELS, *EXACT])
async def test_rules_decide_rightly_or_hand_over(item, reply, expected):
    assert await outcome(item, reply) == expected


async def test_word_overlap_does_not_pick_among_rival_answers():
    assert await outcome(EIGHTEEN, "She has $\\boxed{18}$.\n\nOr she has $\\boxed{14}$.", "lexical") == OPEN
    assert await outcome(FALSE, "Answer: True\nAnswer: False", "lexical") == "not_attempted"


@pytest.mark.parametrize(
    "reply",
    [
        "<|channel|>analysis<|message|>Call it.<|end|><|start|>assistant<|channel|>commentary to=functions.ring "
        '<|constrain|>json<|message|>{"hour": 7}<|call|>',
        'analysisCall it.assistantcommentary to=functions.ring json{"hour": 7}',
    ],
)
async def test_a_call_ends_the_reasoning_of_gpt_oss(reply):
    assert await outcome(free('{"name": "ring", "arguments": {"hour": 7}}', type="tool_call"), reply) == RIGHT


@pytest.mark.parametrize(
    ("item", "draft"),
    [
        (B, "Okay, copper is in wires, so the answer is B. Zinc is used for"),
        (B, "Copper is in wires.\nAnswer: B\nConfidence: 90\nBut wait, zinc is"),
        (B, "The answer is B. Let me double-check zinc, which"),
        (B, "Copper is in wires, so the answer is B. Next comes zinc, which"),
        (B, "嗯，铜导电好，答案是B。锌的导电性"),
        (FALSE, "Hmm, tin is solid. The answer is false. Yet at 3000 K it"),
        (EIGHTEEN, "We need to subtract. That gives \\boxed{18}. The question says that she"),
        (EIGHTEEN, "Thinking Process:\n\n1. Draft:\nAnswer: 18\n2. Verify: 20 -"),
        (free("Madrid"), "Okay, the Prado is in Madrid, and the court sits"),
    ],
)
async def test_a_reply_cut_off_while_thinking_is_truncated_with_or_without_its_tag(item, draft):
    for text in (draft, f"<think>{draft}"):
        assert await outcome(item, text, cut_off=True) == "truncated"


@pytest.mark.parametrize(
    ("text", "reasoning"),
    [
        ("Okay, hmm. Wait, copper.\nAnswer: B\nConfid", ""),
        ("The answer is B. Copper is used in wires, and", ""),
        ("Copper is in wires.\nAnswer: B\n\nExplanation: its free electrons", ""),
        ("Hmm.</think>Wires use it, so the answer is B. Zinc is", ""),
        ("Wires use it, so the answer is B. Zinc is", "Hmm."),
        ("Okay, let's see.\n\n**The correct answer is B.**\n\nHere's why the others are wrong:\n* **A**", ""),
        ("Wires use it. The answer is (B).\n\nExplanation: copper has", ""),
        ("B", ""),
        ("Wires use it, so the answer is B.\n\nQuestion: Which is a", ""),
    ],
)
async def test_an_answer_given_before_the_cut_counts(text, reasoning):
    assert await outcome(B, text, cut_off=True, reasoning=reasoning) == RIGHT


MARKED = ("Answer: {}", "The answer is {}.", "\\boxed{{{}}}", "<answer>{}</answer>", "答案：{}", "#### {}")
ANSWERS = ((B, "B", "C"), (EIGHTEEN, "18", "7"), (FALSE, "false", "true"), (MAYBE, "maybe", "no"))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(ANSWERS),
    st.sampled_from(MARKED),
    st.sampled_from(MARKED),
    st.sampled_from(["<think>{}</think>", "{}</think>", "analysisHmm. {}assistantfinal", ""]),
    st.sampled_from(["<|im_end|>{}", "\n\nQuestion: What now?\n{}", "\nUser: more\n{}", ""]),
)
def test_nothing_outside_the_final_turn_changes_the_answer(answers, own, foreign, before, after):
    item, answer, other = answers
    text = before.format(foreign.format(other)) + own.format(answer) + after.format(foreign.format(other))
    assert read_case(item, Reply(text=text)).extracted == answer
