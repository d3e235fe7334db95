"""Chat messages and model outputs, which Inspect AI and EvalScope write alike."""

from collections.abc import Mapping
from typing import Any

from assay.domain.completions import tool_call_of, with_calls
from assay.readers.logs.entries import Entry, Log
from assay.readers.logs.records import Record

_FINISH_REASONS = {"max_tokens": "length", "unknown": None}
_INPUT_TOKENS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
_ATTACHED = "attachment://"


def content_text(content: Any, attachments: Mapping[str, str], kind: str = "text") -> str:
    """The parts of one kind: text or reasoning."""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    # Redacted reasoning is cipher text, beside which there may be a summary.
    texts = [part.get("summary" if part.get("redacted") else kind) or "" for part in parts if part["type"] == kind]
    return "\n".join(
        attachments[text.removeprefix(_ATTACHED)] if text.startswith(_ATTACHED) else text for text in texts
    )


def last_asked(messages: list[Record], attachments: Mapping[str, str], log: Log) -> str:
    content = next((message["content"] for message in reversed(messages) if message["role"] == "user"), "")
    if not isinstance(content, str) and any(part["type"] != "text" for part in content):
        log.note("pictures and other media in its questions are not imported, so a judge does not see them.")
    return content_text(content, attachments)


def add_history(entry: Entry, messages: list[Record], attachments: Mapping[str, str]) -> None:
    """The messages before the user's last, in OpenAI's form."""
    last = max((at for at, message in enumerate(messages) if message["role"] == "user"), default=0)
    history = [
        {name: message.get(name) for name in ("role", "tool_calls", "tool_call_id")} | {"content": text}
        for message in messages[:last]
        if (text := content_text(message["content"], attachments)).strip() or message["role"] != "user"
    ]
    entry.details["history"] = history


def add_output(entry: Entry, output: Record, attachments: Mapping[str, str], input_is_whole: bool) -> None:
    """`input_is_whole` says that the input tokens already count the cached ones."""
    if choices := output.get("choices"):
        message, reason = choices[0]["message"], choices[0].get("stop_reason")
        content, calls = message["content"], map(tool_call_of, message.get("tool_calls") or ())
        entry.reply = with_calls(content_text(content, attachments), list(calls))
        if reason == "model_length":
            # What stands for the reply is the provider's error message.
            entry.reply, entry.error = "", f"The request overflowed the model's context. {entry.reply}".strip()
        entry.details["reasoning"] = content_text(content, attachments, "reasoning")
        entry.details["finish_reason"] = _FINISH_REASONS.get(reason, reason)
    if usage := output.get("usage"):
        counted = _INPUT_TOKENS[:1] if input_is_whole else _INPUT_TOKENS
        entry.details["prompt_tokens"] = sum(usage.get(name) or 0 for name in counted)
        entry.details["completion_tokens"] = usage.get("output_tokens")
    entry.details["latency"] = output.get("time")
