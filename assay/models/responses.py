"""Reading a chat response, plain or streamed, into a reply."""

import json
from dataclasses import replace
from typing import Any

import orjson

from assay.domain.completions import fail_if_only_reasoning, with_calls
from assay.models.diagnosis import Fault, Kind, diagnose, meaning_of
from assay.models.streamed_calls import StreamedCalls
from assay.models.usage import read_usage
from assay.v1.domain_pb2 import Reply

MAX_TEXT_BYTES = 2_000_000
# JSON may spend six bytes on one byte of text.
_MAX_HELD_BYTES = 8 * MAX_TEXT_BYTES
_TOO_LARGE = Fault(Kind.REQUEST, f"the reply is over {MAX_TEXT_BYTES // 10**6} MB. Set max_tokens")
_STREAM_STARTS = (b"data:", b":", b"event:", b"id:", b"retry:")
_BOM = b"\xef\xbb\xbf"


def parse_json(data: bytes | bytearray) -> Any:
    """The value, or the text itself if it is not JSON."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # Lone surrogates, broken UTF-8 and NaN are no reason to pay for a reply twice.
        text = data.decode("utf-8", "replace")
        try:
            return json.loads(text, strict=False)
        except (ValueError, RecursionError):
            return text


class ResponseReader:
    """Takes a successful response's body piece by piece. The body, not its header, says if it is a stream."""

    def __init__(self, provider: str) -> None:
        self._provider = provider
        self._held = bytearray()
        self._streamed = False
        self._fault: Fault | None = None
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._refusal: list[str] = []
        self._calls = StreamedCalls()
        self._chars = 0
        self._has_message = False
        self._reply = Reply()
        self._done = self._whole = False
        self.usage: dict[str, Any] = {}
        self.from_ollama = provider == "ollama"

    @property
    def written(self) -> int:
        """How much the model has written so far. Keep-alives and empty events add nothing."""
        return self._chars

    @property
    def finished(self) -> bool:
        """Whether a stream has given its finish reason, so that losing the rest loses only the usage."""
        return bool(self._reply.finish_reason)

    def billed(self, fault: Fault) -> Fault:
        """The fault, with what the provider will charge for although it is no reply."""
        partial = Reply(text=_utf8(self._text).decode(), reasoning=_utf8(self._reasoning).decode())
        partial.MergeFrom(self._reply)
        begun = self._chars if self._streamed else self._held.startswith(b"{") and not self._whole
        return replace(fault, partial=partial, lost=bool(begun) and not self.finished)

    def feed(self, data: bytes) -> bool:
        """Take the next piece, and say whether more is of any use."""
        held = self._held
        held += data if held or self._streamed else data.lstrip()
        if not self._streamed:
            if held.startswith(_BOM):
                del held[: len(_BOM)]
            self._streamed = held.startswith(_STREAM_STARTS)
        if self._streamed and b"\n" in data:
            *lines, self._held = held.split(b"\n")
            for line in lines:
                self._take_line(line)
        if len(self._held) > _MAX_HELD_BYTES or self._chars > MAX_TEXT_BYTES:
            self._fault = _TOO_LARGE
        return self._fault is None and not self._done

    def result(self) -> Reply | Fault:
        if self._fault is None:
            if not self._streamed:
                self._take(parse_json(self._held), "message")
            else:
                self._take_line(self._held)
        if self._fault:
            return self._fault
        reply = self._reply
        meaning = meaning_of(reply.finish_reason)
        if meaning == "failed":
            return Fault(Kind.PASSING, f"the reply ended with finish reason {reply.finish_reason}")
        if self._streamed and not self.finished:
            return Fault(Kind.PASSING, "the stream ended without a finish reason")
        if not self._has_message and meaning is None:
            return Fault(Kind.PASSING, "the response holds no message")
        said = with_calls("".join(self._text or self._refusal), self._calls.calls())
        text, reasoning = _utf8([said]), _utf8(self._reasoning)
        if len(text) + len(reasoning) > MAX_TEXT_BYTES:
            return _TOO_LARGE
        reply.text, reply.reasoning = text.decode(), reasoning.decode()
        reply.cut_off = meaning == "cut_off"
        reply.refused = meaning == "refused" or bool(self._refusal)
        fail_if_only_reasoning(reply)
        return reply

    def _take_line(self, line: bytearray) -> None:
        if line.startswith(b"data:") and self._fault is None and not self._done:
            data = line[5:].strip()
            if data == b"[DONE]":
                self._done = True
            elif data:
                event = parse_json(data)
                # An event torn after the finish reason held only the usage.
                if isinstance(event, dict) or not self.finished:
                    self._take(event, "delta")

    def _take(self, body: Any, field: str) -> None:
        read_usage(body, self._reply)
        self._whole = isinstance(body, dict)
        if isinstance(body, str) and body.startswith("<"):
            self._fault = Fault(Kind.NOT_AN_API, "the response is a web page")
        elif not isinstance(body, dict) or body.get("error") or not ("choices" in body or self._streamed):
            self._fault = self._diagnose(body)
        else:
            choices = body.get("choices")
            if isinstance(choices, list):
                for choice in choices if self._streamed else choices[:1]:
                    # With `n` above 1, a stream interleaves its replies.
                    if isinstance(choice, dict) and not (self._streamed and choice.get("index")):
                        self._take_choice(choice, field)
            if not self._reply.served_model and isinstance(model := body.get("model"), str):
                self._reply.served_model = _utf8([model[:200]]).decode()
            self.from_ollama |= body.get("system_fingerprint") == "fp_ollama"
            if isinstance(usage := body.get("usage"), dict):
                self.usage = usage

    def _diagnose(self, body: Any) -> Fault:
        # A torn reply is the model's own words, which must not be searched for the cues of errors.
        if isinstance(body, str) and not body.replace(" ", "").startswith('{"error"'):
            return Fault(Kind.PASSING, "the response is not valid JSON")
        return diagnose(self._provider, 200, body)

    def _take_choice(self, choice: dict[str, Any], field: str) -> None:
        if choice.get("error"):
            self._fault = self._diagnose(choice)
        if (reason := choice.get("finish_reason")) and isinstance(reason, str):
            # OpenRouter may call a block "error" or "stop", and keep the provider's own word beside that.
            if isinstance(native := choice.get("native_finish_reason"), str) and meaning_of(native) == "refused":
                reason = reason if meaning_of(reason) == "refused" else native
            self._reply.finish_reason = _utf8([reason[:200]]).decode()
        message = choice.get(field, choice.get("message"))
        if not isinstance(message, dict):
            return
        self._has_message = True
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            self._add(self._reasoning, reasoning)
        elif isinstance(details := message.get("reasoning_details"), list):
            for detail in details:
                if isinstance(detail, dict):
                    self._add(self._reasoning, detail.get("text") or detail.get("summary"))
        self._add(self._refusal, message.get("refusal"))
        calls = message.get("tool_calls") or message.get("function_call")
        for call in calls if isinstance(calls, list) else [calls]:
            if isinstance(call, dict):
                self._chars += self._calls.add(call, whole=not self._streamed)
        content = message.get("content")
        if content is None or isinstance(content, str):
            self._add(self._text, content)
        elif isinstance(content, list):
            for part in content:
                self._take_part(part)
        else:
            self._fault = Fault(Kind.PASSING, "the reply's content is not text")

    def _take_part(self, part: Any) -> None:
        if not isinstance(part, dict):
            self._add(self._text, part)
        elif part.get("type") in ("thinking", "reasoning"):
            thought = part.get("thinking") or part.get("reasoning") or part.get("text")
            for piece in thought if isinstance(thought, list) else [thought]:
                self._add(self._reasoning, piece.get("text") if isinstance(piece, dict) else piece)
        else:
            self._add(self._text, part.get("text"))
            self._add(self._refusal, part.get("refusal"))

    def _add(self, pieces: list[str], piece: Any) -> None:
        if piece and isinstance(piece, str):
            pieces.append(piece)
            self._chars += len(piece)


def _utf8(pieces: list[str]) -> bytes:
    text = "".join(pieces)
    try:
        return text.encode()
    except UnicodeEncodeError:
        # Rejoins surrogate pairs that a stream split, and replaces those left alone.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
