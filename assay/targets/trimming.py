"""Telling from the reported usage that a server read only part of a prompt, as Ollama does without an error."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from zlib import crc32

from assay.domain.conversations import text_of
from assay.messages import msg
from assay.messages.wire import encoded
from assay.targets.body import count_in
from assay.v1.domain_pb2 import ChatMessage, Reply

_SMALLEST_CONTEXT = 256
"""A lower count is a placeholder, or what was left beside a cached prompt."""
_BLOCK_BYTES, _MOST_BLOCKS = 512, 100_000
_CACHED = ("cached_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "prompt_cache_hit_tokens")

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_REPEATED = re.compile(r"(\S{1,4}?)\1{3,}")
# Tokenisers split words, numbers and signs before they merge, and may join a sign to the word after it.
_PIECE = re.compile(
    rf"[\u3400-\u9fff]{{1,2}}|[{_UNSPACED}]{{1,4}}|[^\W\d_{_UNSPACED}][^\s\d!-/:-@\[-`{{-~{_UNSPACED}]{{0,15}}"
    r"|\d{1,4}|[!-/:-@\[-`{-~]{1,16}(?=\s)"
)


def fewest_tokens(text: str) -> int:
    """Fewer than even a tokeniser that packs this text well would count."""
    return _PIECE.subn("", _REPEATED.sub(r"\1", text))[1] * 4 // 5


class TrimCheck:
    """For one endpoint. It remembers how requests began, since some servers leave a cached beginning uncounted."""

    def __init__(self) -> None:
        self._beginnings: Counter[int] = Counter()

    def note(self, request: bytes) -> None:
        if len(request) > _BLOCK_BYTES:
            if len(self._beginnings) > _MOST_BLOCKS:
                self._beginnings = Counter(dict(self._beginnings.most_common(_MOST_BLOCKS // 2)))
            self._beginnings.update(_beginnings(request))

    def problem(
        self, request: bytes, messages: Sequence[ChatMessage], usage: Mapping[str, Any], *, ollama: bool
    ) -> str:
        """What to tell the user, or "" unless the usage shows that the prompt was trimmed."""
        counted = count_in(usage, "prompt_tokens") or 0
        if counted < _SMALLEST_CONTEXT:
            return ""
        # Ollama counts what it had cached. Elsewhere, cached tokens may or may not be in the count.
        cached = 0 if ollama else _cached(usage)
        # A count at a context's size is suspect in itself. Any other may be a gateway's rough guess.
        suspect = ollama or _is_a_context_size(counted)
        read = (counted + cached) * (1 if suspect else 2)
        if len(request) < 2 * read:
            return ""
        fewest = fewest_tokens("\n".join(map(text_of, messages)))
        if fewest <= read or not (suspect or cached or fewest * self._new_share(request) > read):
            return ""
        return msg(
            "The server trimmed the prompt: it read {counted:,} tokens of at least {fewest:,}. Raise its context "
            "length (in Ollama, OLLAMA_CONTEXT_LENGTH or the model's num_ctx), then run again.",
            counted=counted,
            fewest=fewest,
        )

    def _new_share(self, request: bytes) -> float:
        shared = sum(self._beginnings[beginning] > 1 for beginning in _beginnings(request))
        return 1 - (shared + 1) * _BLOCK_BYTES / len(request)


def fail_as_trimmed(reply: Reply, problem: str) -> None:
    """The usage stays, since the call is billed."""
    reply.failed, reply.error, reply.text, reply.cut_off = True, problem, "", False
    reply.translatable.extend(encoded(problem))


def _beginnings(request: bytes) -> Iterator[int]:
    checksum = 0
    for end in range(_BLOCK_BYTES, len(request), _BLOCK_BYTES):
        checksum = crc32(request[end - _BLOCK_BYTES : end], checksum)
        yield checksum


def _is_a_context_size(tokens: int) -> bool:
    """Ollama keeps as much as its context holds, or half of that and a few tokens."""
    return any(near in (256, 512) or near % 1024 == 0 for near in range(tokens - 4, tokens + 2))


def _cached(usage: Mapping[str, Any]) -> int:
    places = (usage, usage.get("prompt_tokens_details"))
    return max(sum(count_in(place, name) or 0 for name in _CACHED) for place in places)
