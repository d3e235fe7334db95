import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay_judge.extraction.confidence import extract_confidence, without_confidence


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Confidence: 85\nANSWER: B", 0.85),
        ("**Confidence:** 85%", 0.85),
        ("confidence = 0.85", 0.85),
        ("Confidence (0-100): 85", 0.85),
        ("Confidence: High (90%)", 0.9),
        ("Confidence: 8/10", 0.8),
        ("Confidence: $\\boxed{70}$", 0.7),
        ("Confidence: 0", 0),
        ("Confidence: 0.5%", 0.005),
        ("Confidence: 1.0", 1),
        ('{"answer": "B", "confidence_score": "0.9"}', 0.9),
        ("<confidence>60</confidence>", 0.6),
        ("I am 75% sure.", 0.75),
        ("My confidence is about 40.", 0.4),
        ("置信度：８５％", 0.85),
        ("我有 90% 的把握。", 0.9),
        ("答案是B，置信度为95。", 0.95),
        ("Confidence: 30\nOn reflection:\nConfidence: 60", 0.6),
        ("Confidence: 30\nConfidence: 0 to 100", 0.3),
        ("Confidence: 150", None),
        ("Confidence: -5", None),
        ("Confidence: 80-90", None),
        ("Confidence: 0 to 100", None),
        ("Confidence: high", None),
        ("Confidence: <how sure you are, a number from 0 to 100>", None),
        ("置信度：<你对答案的把握，0 到 100 的数字>", None),
        ("The 95% confidence interval is wide.", None),
        ("We test at a confidence level of 95%.", None),
        ("置信度为95%的区间较宽。", None),
        ("Uncertainty: 5%", None),
        ("Answer: 85", None),
    ],
)
def test_reads_the_stated_confidence(text, expected):
    assert extract_confidence(text) == expected


def test_a_bare_one_is_the_percentage_that_prompts_ask_for():
    assert extract_confidence("Confidence: 1") == 0.01


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Answer: 42\nConfidence: 90", "Answer: 42"),
        ("So:\n- **Confidence**: 90%\nAnswer: 42", "So:\nAnswer: 42"),
        ("答案：铈，置信度：90。", "答案：铈"),
        ("42 (confidence: 80%)", "42"),
        ("Answer: 42\nConfidence: high", "Answer: 42"),
        ("Answer: -\nConfidence: 9", "Answer: -"),
        ("Answer: Cl- Confidence: 90", "Answer: Cl-"),
        ("The 95% confidence interval is [1, 2].", "The 95% confidence interval is [1, 2]."),
        ("Answer: confidence level of 95%", "Answer: confidence level of 95%"),
    ],
)
def test_removes_the_statement_and_nothing_else(text, expected):
    assert without_confidence(text) == expected


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 100), st.permutations(["answer", "confidence", "why"]), st.sampled_from([None, 2]))
def test_json_stays_json_without_its_confidence(percent, keys, indent):
    text = json.dumps({key: percent if key == "confidence" else "x" for key in keys}, indent=indent)
    assert extract_confidence(text) == percent / 100
    assert json.loads(without_confidence(text)) == {"answer": "x", "why": "x"}


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="0123456789.,-/% e", max_size=10))
def test_whatever_follows_the_label_gives_a_share_or_nothing(value):
    confidence = extract_confidence(f"Confidence: {value}")
    assert confidence is None or 0 <= confidence <= 1
