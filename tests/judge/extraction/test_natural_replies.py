import tomllib
from pathlib import Path

import pytest

from assay.v1.domain_pb2 import Item, Option, Reply
from assay_judge.graders import grader_for, read_case

ITEMS = tomllib.loads(Path(__file__).with_name("natural_replies.toml").read_text(encoding="utf-8"))["items"]
METALS = {"question": "Which is a gas?", "options": {"A": "tin", "B": "neon", "C": "lead"}}
STATEMENT = {"question": "Tin is a gas."}
PADDING = "Much can be said of it. " * 2000


def case_of(asked, reply):
    options = [Option(label=label, text=text) for label, text in asked.get("options", {}).items()]
    item = Item(
        type=asked.get("type", "choice" if options else "true_false"),
        question=asked["question"],
        options=options,
        references=["AB" if asked.get("multiple") else "A"],
    )
    return read_case(item, Reply(text=reply))


def rows(kind):
    return [(item, answer or None, reply) for item in ITEMS for answer, reply in item.get(kind, [])]


@pytest.mark.parametrize(("item", "answer", "reply"), rows("replies"))
def test_a_natural_reply_is_read(item, answer, reply):
    assert case_of(item, reply).extracted == answer


@pytest.mark.parametrize(("item", "answer", "reply"), rows("hard"))
def test_a_hard_reply_is_never_misread(item, answer, reply):
    assert case_of(item, reply).extracted in (answer, None)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("正确答案：B\n这种情形是：A:甲;B:乙;C:丙。正确答案：C", None),
        ("Answer: A\nA. too heavy\nB. light\nC. heavy\nSo the final answer is B.", "B"),
        ("Option A is out of place.\nOption C is partially correct.", None),
    ],
)
def test_an_answer_to_invented_options_is_not_the_answer(reply, answer):
    assert case_of(METALS, reply).extracted == answer


@pytest.mark.parametrize(
    ("item", "reply", "answer"),
    [
        pytest.param(METALS, f"{PADDING}The answer is B. {PADDING}", "B", id="in the middle"),
        pytest.param(METALS, "The answer is B. " * 3000, "B", id="a loop"),
        pytest.param(METALS, "The answer is B. " * 3000 + "Answer: C.", None, id="a loop that turns"),
        pytest.param(
            METALS,
            "Answer: A\n" + ("the answer is long " * 600 + "\nAnswer: B\n") + "the answer is long " * 600,
            None,
            id="unread between loops",
        ),
        pytest.param(STATEMENT, f"{PADDING}The answer is no. {PADDING}", "false", id="true or false"),
        pytest.param(STATEMENT, f"Answer: yes. Wait. {PADDING} The statement is false.", None, id="a late correction"),
    ],
)
def test_a_long_reply_is_read_rightly_or_handed_over(item, reply, answer):
    assert case_of(item, reply).extracted == answer


@pytest.mark.parametrize("item", [METALS, STATEMENT, {"type": "short_answer", "question": "Which vitamin?"}])
def test_word_overlap_leaves_a_very_long_reply_undecided(item):
    case = case_of(item, f"A. {PADDING}")
    verdict = grader_for(case.item.type).by_words(case)
    assert verdict.outcome == "undecided"
    assert "20,000 characters" in verdict.reason
