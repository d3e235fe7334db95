"""A verdict names the very mention that decided. ⟦ and ⟧ show it in these replies."""

import random
import re

import pytest

from assay.domain.completions import ToolCall, with_calls
from assay.v1.domain_pb2 import Item, Judge, Option, Reply
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.graders import read_case
from assay_judge.judging import Pipeline, judge_at_once

OPTIONS = [Option(label=a, text=b) for a, b in zip("ABCD", ("iron", "cerium", "copper", "argon"), strict=True)]
CHOICE = Item(type="choice", question="Which is a lanthanide?", options=OPTIONS, references=["B"])
SEVERAL = Item(type="choice", question="Which are metals?", options=OPTIONS, references=["ABC"])
TRUTH = Item(type="true_false", question="Cerium is a gas.", references=["false"])
LABEL = Item(type="choice", question="Does it help?", labels=["yes", "no", "maybe"], references=["maybe"])
VALUE = Item(type="fill_blank", question="How many?", references=["18"])
YES = Item(type="short_answer", question="Is cerium a metal?", references=["yes"])
CALL = '{"name": "weather", "arguments": {"city": "Paris"}}'
TOOL = Item(type="tool_call", question="Weather in Paris?", references=[CALL])


async def remarked(item, *replies, rule="", tool_calls=()):
    """The replies with their marks taken out, and put in again where their verdicts say."""
    pipeline, shown = Pipeline(None, None), []
    for marked in replies:
        text = re.sub("[⟦⟧]", "", marked)
        event = ReplyCollected(
            item=item,
            reply=Reply(text=text, tool_calls=tool_calls),
            judge=Judge(kind="rules", rule=rule),
            native_tools=bool(tool_calls),
        )
        case = read_case(item, event.reply, native_tools=event.native_tools)
        verdict = judge_at_once(case, event) or await pipeline.verdict(case, event, lambda: True)
        for place in reversed(verdict.places):
            text = f"{text[: place.start]}⟦{text[place.start : place.end]}⟧{text[place.end :]}"
        shown.append(text)
    await pipeline.close()
    return shown


@pytest.mark.parametrize(
    ("item", "marked"),
    [
        (CHOICE, "A magnet attracts. A is close, but the answer is ⟦(A)⟧. A fine question."),
        (CHOICE, "The answer is B. Wait, no. The answer is **⟦C⟧**."),
        (CHOICE, "The answer is C. Wait, ⟦B⟧."),
        (CHOICE, "The answer is ⟦B⟧.\n\nQuestion: And which is a noble gas?\nThe answer is B."),
        (CHOICE, '<details type="reasoning">Answer: B?</details>\n⟦B⟧'),
        (CHOICE, "Which is a lanthanide?\nA. iron\nB. cerium\nC. copper\nD. argon\nAnswer: ⟦B. cerium⟧"),
        (CHOICE, "⟦B⟧\n" + "A. iron\nB. cerium\nC. copper\nD. argon\n" * 2),
        (CHOICE, "Answer: ⟦cerium⟧\nConfidence: 90%"),
        (CHOICE, "选项A不对，选项⟦B⟧正确。"),
        (CHOICE, "Look at the f shell.\n\n⟦B⟧"),
        (CHOICE, "Metals differ. So the lanthanide is ⟦(B)⟧."),
        (CHOICE, "⟦I would go for cerium here⟧. It has f electrons."),
        (CHOICE, "A metal that burns."),
        (SEVERAL, "D项错误。\n【答案】⟦Ｂ、Ｃ⟧"),
        (SEVERAL, "答案：⟦【A】【B】⟧"),
        (SEVERAL, "Answer: ⟦[A], [B]⟧"),
        (SEVERAL, 'Answer: ⟦"A" and "B"⟧'),
        (SEVERAL, "答案：【⟦A、B⟧】"),
        (SEVERAL, "⟦A项⟧正确。⟦B项⟧正确。⟦C项⟧正确。D项错误。"),
        (TRUTH, '{"Reasoning": "False of most.", "Answer": "⟦False⟧", "Confidence": 0.9}'),
        (TRUTH, "答案：⟦不正确⟧"),
        (TRUTH, "Cerium is a gas. Well, ⟦no⟧, it melts at 795 °C."),
        (TRUTH, "It melts at 795 °C. ⟦The statement is false⟧."),
        (TRUTH, "⟦Cerium is not a gas⟧, as it melts at 795 °C."),
        (LABEL, "Maybe it does, in mice. So my verdict would be ⟦Maybe⟧."),
        (YES, "<think>Yes?</think>⟦Yes⟧, it is a soft one. It tarnishes in air."),
        (VALUE, r"Of 2 and 12, $\boxed{⟦2⟧}$ after 2 steps."),
        (VALUE, r"Answer: $\boxed{⟦x⟧}$"),
        (VALUE, r"So $\boxed{⟦1}$ and $\boxed{ 2⟧ }$."),
        (VALUE, "Is it 42?\n[ANSWER] ⟦42⟧ [/ANSWER]"),
        (VALUE, "Answer: ⟦18⟧<|im_end|>user\nAnswer: 18"),
        (VALUE, '```json\n{"steps": "18", "answer": "⟦\\u94c8⟧"}\n```'),
        (VALUE, "```\n⟦18⟧\n```"),
        (VALUE, "She has 18 eggs at first. What she earns is ⟦18⟧."),
        (TOOL, f"<think>{CALL}</think>Here:\n```json\n⟦{CALL}⟧\n```"),
        (TOOL, 'weather(city="Lyon")\nSorry, I meant:\n⟦weather(city="Paris")⟧'),
    ],
)
async def test_the_place_is_the_mention_that_decided(item, marked):
    assert await remarked(item, marked) == [marked]


@pytest.mark.parametrize(
    ("rule", "item", "marked"),
    [
        ("gsm8k", VALUE, "<think>#### 18</think>\n18 eggs\n#### ⟦18⟧\n#### 18"),
        ("math", VALUE, r"\boxed{18}, or \boxed{⟦\frac{36}{2}⟧}"),
        ("last_number", VALUE, "18 and ⟦18⟧."),
        ("exact_match", VALUE, " ⟦18⟧\n"),
        ("mmmu", VALUE, "İt is ⟦18⟧\nno more\nThus ⟦Eighteen⟧."),
        ("mmmu", CHOICE, "(B) or (A)? ⟦(B)⟧."),
        ("mmmu", CHOICE, "İn the end I take ⟦Cerium⟧ for it."),
        ("mmlu", CHOICE, "Answer: ⟦B⟧\nAnswer: B"),
        ("mmlu_pro", CHOICE, "no idea"),
        ("bbh", CHOICE, "(B)? So the answer is surely ⟦(B)⟧."),
        ("cmb", SEVERAL, "A和B。答案是⟦A⟧、⟦B⟧。"),
        ("bfcl", TOOL, '```\n⟦[weather(city="Paris")]⟧\n```'),
    ],
)
async def test_a_published_rule_names_what_it_read(rule, item, marked):
    assert await remarked(item, marked, rule=rule) == [marked]


async def test_a_call_through_the_api_is_placed_after_the_words():
    call = {"name": "weather", "arguments": '{"city": "Paris"}'}
    listed = with_calls("", [ToolCall(**call)])
    marked = with_calls(listed, [ToolCall(**call)]).removesuffix(listed) + f"⟦{listed}⟧"
    assert await remarked(TOOL, marked, tool_calls=[call]) == [marked]


async def test_replies_that_share_a_verdict_have_their_own_places():
    replies = ["Answer: ⟦18.0⟧", "<think>Nine twice.</think>Answer: ⟦18.0⟧"]
    assert await remarked(VALUE, *replies) == replies


THOUGHTS = ["", "<think>Answer: @</think>\n", "Answer: @ 😀</think>", "◁think▷@◁/think▷ ", "<s>assistant\n"]
ASIDES = [
    *("𠮷 😀 ➡ ", "**Bold**  and\t`code`.\r\n", "ｆｕｌｌ，⒜。", "soft\u00adly\u200b ", "$\\text{so}\\quad x$<br>"),
    *("Suppose the answer is @.\n", "Confidence: 80%\n", "<|pad|>", "```\nx\n```\n"),
]
STATEMENTS = [
    *("Answer: @", "**Answer:** @", "Answer: **@**", "答案：@", "The answer is @.", "$\\boxed{@}$"),
    *("<answer> @ </answer>", "Final answer: $\\textbf{@}$", '{"answer": "@"}'),
]
ENDINGS = ["", "\r\n", "\nConfidence: 90%", "<|im_end|>\nAnswer: @", "\nUser: Answer: @"]


@pytest.mark.parametrize(
    ("item", "values"), [(CHOICE, "BＢ𝐁"), (TRUTH, ["False", "错误", "錯誤"]), (VALUE, ["18", "铈", "𠮷x"])]
)
async def test_no_rewriting_of_a_reply_moves_the_place(item, values):
    lot, replies = random.Random(19), []
    for _ in range(300):
        value = lot.choice(values)
        before = lot.choice(THOUGHTS) + "".join(lot.choices(ASIDES, k=lot.randrange(6)))
        statement = lot.choice(STATEMENTS).replace("@", "⟦@⟧")
        replies.append(f"{before}\n\n{statement}{lot.choice(ENDINGS)}".replace("@", value))
    assert await remarked(item, *replies) == replies
