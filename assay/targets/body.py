"""Reading an HTTP response's body, which is one JSON value or a stream of server-sent events."""

import json
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import orjson

from assay.targets.base import MAX_TEXT_BYTES
from assay.targets.faults import Fault, FaultKind
from assay.targets.provider_errors import diagnose
from assay.v1.domain_pb2 import Reply

TOO_LARGE = Fault(FaultKind.REQUEST, f"the reply is over {MAX_TEXT_BYTES // 10**6} MB. Set max_tokens")
# JSON may spend six bytes on one byte of text.
_MAX_HELD_BYTES = 8 * MAX_TEXT_BYTES
_STREAM_STARTS = (b"data:", b":", b"event:", b"id:", b"retry:")
_BOM = b"\xef\xbb\xbf"


class BodyReader(ABC):
    """Takes a successful response's body piece by piece. The body, not its header, says if it is a stream."""

    def __init__(self, provider: str) -> None:
        self.provider = provider
        self.reply = Reply()
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.fault: Fault | None = None
        self.streamed = False
        self.written = 0
        """The characters that the model has written so far. Keep-alives and empty events add nothing."""
        self._held = bytearray()
        self._done = self._whole = False

    @abstractmethod
    def take(self, body: Any) -> None:
        """Read the whole body, or one event of a stream, as parsed JSON. It is not an error."""

    @abstractmethod
    def finish(self) -> Reply | Fault:
        """The outcome, once everything has been taken."""

    @property
    def finished(self) -> bool:
        """Whether a stream has given its finish reason, so that losing the rest loses only the usage."""
        return bool(self.reply.finish_reason)

    def add(self, pieces: list[str], piece: Any) -> None:
        if piece and isinstance(piece, str):
            pieces.append(piece)
            self.written += len(piece)

    def billed(self, fault: Fault) -> Fault:
        """The fault, with what the provider will charge for although it is no reply."""
        partial = Reply(text=utf8(*self.text).decode(), reasoning=utf8(*self.reasoning).decode())
        partial.MergeFrom(self.reply)
        begun = self.written if self.streamed else self._held.startswith(b"{") and not self._whole
        return replace(fault, partial=partial, lost=bool(begun) and not self.finished)

    def feed(self, data: bytes) -> bool:
        """Take the next piece, and say whether more is of any use."""
        held = self._held
        held += data if held or self.streamed else data.lstrip()
        if not self.streamed:
            if held.startswith(_BOM):
                del held[: len(_BOM)]
            self.streamed = held.startswith(_STREAM_STARTS)
        if self.streamed and b"\n" in data:
            *lines, self._held = held.split(b"\n")
            for line in lines:
                self._take_line(line)
        if len(self._held) > _MAX_HELD_BYTES or self.written > MAX_TEXT_BYTES:
            self.fault = TOO_LARGE
        return self.fault is None and not self._done

    def result(self) -> Reply | Fault:
        if self.streamed:
            self._take_line(self._held)
        elif self.fault is None:
            self._take_value(parse_json(self._held))
        return self.fault or self.finish()

    def _take_line(self, line: bytearray) -> None:
        if line.startswith(b"data:") and self.fault is None and not self._done:
            data = line[5:].strip()
            if data == b"[DONE]":
                self._done = True
            elif data:
                event = parse_json(data)
                # An event torn after the finish reason held only the usage.
                if isinstance(event, dict) or not self.finished:
                    self._take_value(event)

    def _take_value(self, body: Any) -> None:
        read_usage(body, self.reply)
        self._whole = isinstance(body, dict)
        if isinstance(body, str) and body.startswith("<"):
            self.fault = Fault(FaultKind.NOT_AN_API, "the response is a web page")
        elif isinstance(body, str) and not body.replace(" ", "").startswith('{"error"'):
            # A torn reply is the model's own words, which must not be searched for the cues of errors.
            self.fault = Fault(FaultKind.TRANSIENT, "the response is not valid JSON")
        elif isinstance(body, str) or (self._whole and body.get("error")):
            self.fault = diagnose(self.provider, 200, body)
        else:
            self.take(body)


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


def utf8(*pieces: str) -> bytes:
    text = "".join(pieces)
    try:
        return text.encode()
    except UnicodeEncodeError:
        # Rejoins surrogate pairs that a stream split, and replaces those left alone.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def read_usage(body: Any, reply: Reply) -> None:
    """Copy the counts, under OpenAI's names, from a response's body or from one event of a stream."""
    if not (isinstance(body, dict) and isinstance(usage := body.get("usage"), dict)):
        return
    prompt, completion = count_in(usage, "prompt_tokens"), count_in(usage, "completion_tokens")
    thinking = count_in(usage.get("completion_tokens_details"), "reasoning_tokens") or 0
    if completion is not None and thinking > completion:
        completion = min(completion + thinking, 2**32 - 1)
    if prompt is not None:
        reply.prompt_tokens = prompt
        # Gemini and Grok bill thinking as output, and count it only in the total.
        if (rest := (count_in(usage, "total_tokens") or 0) - prompt) > (completion or 0):
            completion = rest
        cached = count_in(usage.get("prompt_tokens_details"), "cached_tokens")
        reply.cached_tokens = min(cached or count_in(usage, "prompt_cache_hit_tokens") or 0, prompt)
    if completion is not None:
        reply.completion_tokens = completion


def count_in(counts: Any, name: str) -> int | None:
    count = counts.get(name) if isinstance(counts, dict) else None
    return count if type(count) is int and 0 <= count < 2**32 else None
