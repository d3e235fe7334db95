import time
from email.utils import formatdate

import pytest

from assay.targets.faults import quote
from assay.targets.provider_errors import diagnose, retry_after

KEY = "sk-Zq81LmN4xW0pR7tYb2Vc9Hd3"


@pytest.mark.parametrize(
    ("provider", "status", "code", "message", "kind"),
    [
        ("dashscope", 429, "insufficient_quota", "You exceeded your current quota", "throttled"),
        ("dashscope", 429, "insufficient_quota", "Free allocated quota exceeded", "balance"),
        ("dashscope", 400, "Arrearage", "", "balance"),
        ("dashscope", 429, "PostpaidBillOverdue", "", "balance"),
        ("dashscope", 400, "data_inspection_failed", "", "moderated"),
        ("dashscope", 400, "InvalidParameter", "Range of input length should be [1, 8000]", "request"),
        ("dashscope", 400, None, "enable_thinking must be false for non-streaming calls", "parameters"),
        ("tencent", 451, "451001", "", "moderated"),
        ("deepseek", 402, None, "", "balance"),
        ("deepseek", 400, "invalid_request_error", "Content Exists Risk", "moderated"),
        ("ark", 403, "AccountOverdueError", "", "balance"),
        ("ark", 429, "SetLimitExceeded", "", "balance"),
        ("ark", 400, "InputTextSensitiveContentDetected", "", "moderated"),
        ("zhipu", 429, "1113", "", "balance"),
        ("zhipu", 429, 1302, "", "throttled"),
        ("zhipu", 400, "1301", "", "moderated"),
        ("zhipu", 400, "1261", "", "request"),
        ("qianfan", 403, "unsafe_request", "", "moderated"),
        ("qianfan", 401, "invalid_model", "", "model"),
        ("openai", 429, "insufficient_quota", "", "balance"),
        ("openai", 400, "context_length_exceeded", "Lower max_tokens", "request"),
        ("openrouter", 200, 429, "Slow down", "throttled"),
        ("openrouter", 200, 402, "", "balance"),
        ("anthropic", 400, None, "Your credit balance is too low", "balance"),
        ("gemini", 429, 429, "You exceeded your current quota", "throttled"),
        ("llamacpp", 500, "exceed_context_size_error", "", "request"),
        ("", 400, None, "The model `x` does not exist", "model"),
        ("", 400, None, "No.", "rejected"),
        ("", 200, None, "Worker crashed", "passing"),
    ],
)
def test_errors_are_read_as_their_provider_means_them(provider, status, code, message, kind):
    body = {"error": {"code": code, "message": message}}
    assert diagnose(provider, status, body).kind == kind
    assert diagnose(provider, status, [body]).kind == kind


def test_a_402_that_says_when_to_return_is_a_throttle():
    assert diagnose("openrouter", 402, "", retry_after=1.0).kind == "throttled"


def test_retry_after_is_read_in_each_form():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert retry_after({"retry-after": "1.5"}) == 1.5
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert {retry_after({"retry-after": junk}) for junk in ("", "-1", "nan", "soon")} == {None}


@pytest.mark.parametrize(
    ("text", "key", "quoted"),
    [
        (f"密钥{KEY}无效", KEY, "密钥[key]无效"),
        (f"Bad key: {KEY[:8]}****{KEY[-4:]} given", KEY, "Bad key: [key] given"),
        ("token k is unknown", "k", "token [key] is unknown"),
        ("via http://me:pw@proxy.invalid", "", "via http://proxy.invalid"),
        ("a\x1b[31m\r\nb\ud800", "", "a [31m b"),
        ("x " * 145 + KEY, KEY, "x " * 145 + "[key]"),
        ("x" * 9000, "", "x" * 300 + "…"),
    ],
    ids=range(7),
)
def test_quoted_errors_are_one_safe_line(text, key, quoted):
    assert quote(text, key) == quoted
