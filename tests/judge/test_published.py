import pytest

from assay.published import RULES
from assay.v1.domain_pb2 import Item, Judge, Reply
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.graders import read_case
from assay_judge.judging import judge_at_once
from assay_judge.published.rules import TEXT_RULES

OPTIONS = [{"label": label, "text": text} for label, text in zip("ABCD", ("iron", "tin", "lead", "zinc"), strict=True)]


def verdict(rule, key, text, **reply):
    item = Item(type="short_answer", question="Which?", references=[key])
    if set(key) <= set("ABCD"):
        item = Item(type="choice", question="Which?", references=[key], options=OPTIONS)
    event = ReplyCollected(item=item, reply=Reply(text=text, **reply), judge=Judge(kind="rules", rule=rule))
    return judge_at_once(read_case(event.item, event.reply), event)


@pytest.mark.parametrize(
    ("rule", "key", "passed", "failed"),
    [
        ("gsm8k", "1200", ["#### 1,200", "So.\nA: 1200", "#### 1200\n#### 7"], ["#### 1200.", "#### $1200", "1200"]),
        ("math", r"\frac{1}{2}", [r"\boxed{1} \boxed{\dfrac12}", r"\boxed{x = .5}"], [r"\boxed{0.50}", r"\boxed{1/2"]),
        ("math", r"5\sqrt{3}", [r"\boxed{5 \sqrt3\text{ cm}}"], [r"\boxed{\sqrt{75}}"]),
        ("aime", "033", [r"\boxed{33}"], ["33", r"\boxed{x=33}"]),
        ("mmlu", "B", ["Answer: B", "ANSWER: Both are wrong"], ["Answer: (B)", "Answer: A\nNo. Answer: B"]),
        ("gpqa", "B", ["Answer: $B$"], ["**Answer:** B"]),
        ("mmlu_pro", "B", ["The answer is (B)", "Answer: B", "Not A but B."], ["The answer is A. No, B.", "B, I say"]),
        ("bbh", "B", ["So the answer is (B).", "the answer is (B) tin", "tin"], ["So the answer is (A) or (B)."]),
        ("bbh", "true", ["So the answer is Yes."], ["So the answer is **Yes**."]),
        ("mmmu", "B", ["B.", "(A) no, (B)", "I would say that it is tin"], ["Not (A). B"]),
        ("mmmu", "3.141", ["So it is 3.14 m", "It is 2 or 3.14"], ["3.14 was tried.\nThe result is 5"]),
        ("mmmu", "Paris", ["It is not paris"], ["London"]),
        ("ceval", "B", ["B", "答案：A。不，答案：B", "Both"], ["A 不对，答案是B", "我选B"]),
        ("cmmlu", "B", ["B", "答案是：B", "其中A错误，B的说法正确", "我觉得 B 吧"], ["答案是A。不，答案是B"]),
        ("cmb", "AC", ["答案：A、C。", "AC"], ["答案：CA", "AC，见DNA"]),
        ("cmb", "B", ["答案：B或C"], ["DNA 选 B"]),
        ("exact_match", "tin", [" tin\n"], ["Tin"]),
        ("last_number", "1200", ["7 and then 1,200.0."], ["1200 in 2 days"]),
        ("letter", "B", ["Not A but (B)."], ["B, not A"]),
    ],
)
def test_a_rule_keeps_its_publishers_faults(rule, key, passed, failed):
    expected = dict.fromkeys(passed, "correct") | dict.fromkeys(failed, "incorrect")
    assert {text: verdict(rule, key, text).outcome for text in expected} == expected


def test_every_rule_is_applied_by_something():
    by_others = {name for name, rule in RULES.items() if rule.needs_model} | {"ifeval", "humaneval", "bfcl"}
    assert set(RULES) == set(TEXT_RULES) | by_others


def test_a_rule_reads_only_what_follows_the_reasoning():
    assert verdict("gsm8k", "4", "<think>#### 3</think>#### 4").outcome == "correct"
    assert verdict("gsm8k", "4", "<think>#### 4", cut_off=True).outcome == "truncated"


def test_a_failure_never_becomes_a_wrong_answer_or_a_guess():
    assert verdict("mmlu_pro", "B", "", failed=True).outcome == "generation_failed"
    assert verdict("mmlu_pro", "B", "let me see", cut_off=True).outcome == "truncated"


def test_a_guess_is_right_by_chance_and_breaks_the_format():
    guesses = [verdict("cmmlu", "B", f"不知道 {number}") for number in range(200)]
    assert 30 < sum(one.outcome == "correct" for one in guesses) < 70
    assert all(one.HasField("format_ok") and not one.format_ok and not one.extracted for one in guesses)


CALL = '{"name": "area", "arguments": {"confidence": 95}}'


@pytest.mark.parametrize(
    ("text", "native", "is_call"),
    [
        (CALL, False, True),
        (f"```json\n[{CALL}]\n```", False, True),
        ("[area(confidence=95)]", False, True),
        ("```\narea(confidence=95)\n```", False, True),
        ("```python\n[area(confidence=95)]\n```", False, False),
        (f"Here it is: {CALL}", False, False),
        ("[]", False, False),
        ("", False, False),
        (CALL, True, False),
    ],
)
def test_bfcl_sees_a_call_only_in_a_reply_that_is_nothing_else(text, native, is_call):
    for key, right in ((CALL, is_call), ('{"tool_calls": []}', not is_call)):
        item = Item(type="tool_call", question="Area?", references=[key], match="bfcl")
        judge = Judge(kind="rules", rule="bfcl")
        event = ReplyCollected(item=item, reply=Reply(text=text), judge=judge, native_tools=native)
        assert (judge_at_once(read_case(item, event.reply), event).outcome == "correct") == right


def test_an_argument_named_confidence_is_no_stated_confidence():
    item = Item(type="tool_call", question="Area?", references=[CALL])
    case = read_case(item, Reply(text=CALL))
    assert (case.confidence, case.answer_text) == (None, CALL)
    assert read_case(item, Reply(text=f"{CALL}\nConfidence: 70%")).confidence == 0.7
