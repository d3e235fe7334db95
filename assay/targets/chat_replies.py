"""Reading a chat completion, plain or streamed, into a reply."""

from dataclasses import dataclass, field
from typing import Any

from assay.domain.completions import ToolCall, fail_if_only_reasoning, is_json, tool_call_of
from assay.targets.base import MAX_TEXT_BYTES
from assay.targets.body import TOO_LARGE, BodyReader, utf8
from assay.targets.faults import Fault, FaultKind
from assay.targets.native_tools import ToolNames
from assay.targets.provider_errors import diagnose, meaning_of
from assay.v1.domain_pb2 import Reply


@dataclass
class _PartialCall:
    id: object
    name: str = ""
    arguments: list[str] = field(default_factory=list)

    def is_followed_by(self, piece: ToolCall, call_id: object) -> bool:
        """Whether the piece starts another call. Some servers give every call the same index, or none."""
        if not (piece.name and self.name):
            return False
        if call_id and self.id:
            return call_id != self.id
        return piece.arguments.startswith("{") and is_json("".join(self.arguments))


class ChatReader(BodyReader):
    def __init__(self, provider: str, names: ToolNames | None = None) -> None:
        super().__init__(provider)
        self._names = names or ToolNames()
        self.usage: dict[str, Any] = {}
        self.from_ollama = provider == "ollama"
        self._refusal: list[str] = []
        self._calls: list[_PartialCall] = []
        self._call_at: dict[int | None, _PartialCall] = {}
        self._has_message = False

    def take(self, body: Any) -> None:
        if not isinstance(body, dict) or not ("choices" in body or self.streamed):
            self.fault = diagnose(self.provider, 200, body)
            return
        if isinstance(choices := body.get("choices"), list):
            for choice in choices if self.streamed else choices[:1]:
                # With `n` above 1, a stream interleaves its replies.
                if isinstance(choice, dict) and not (self.streamed and choice.get("index")):
                    self._take_choice(choice)
        if not self.reply.served_model and isinstance(model := body.get("model"), str):
            self.reply.served_model = utf8(model[:200]).decode()
        self.from_ollama |= body.get("system_fingerprint") == "fp_ollama"
        if isinstance(usage := body.get("usage"), dict):
            self.usage = usage

    def finish(self) -> Reply | Fault:
        reply = self.reply
        meaning = meaning_of(reply.finish_reason)
        if meaning == "failed":
            return Fault(FaultKind.TRANSIENT, f"the reply ended with finish reason {reply.finish_reason}")
        if self.streamed and not self.finished:
            return Fault(FaultKind.TRANSIENT, "the stream ended without a finish reason")
        if not self._has_message and meaning is None:
            return Fault(FaultKind.TRANSIENT, "the response holds no message")
        made = [(call.id, ToolCall(call.name, "".join(call.arguments))) for call in self._calls]
        written = "".join(self.text or self._refusal)
        written, calls = self._names.read(written, made) if made else (written, [])
        text, reasoning = utf8(written), utf8(*self.reasoning)
        if len(text) + len(reasoning) + sum(call.ByteSize() for call in calls) > MAX_TEXT_BYTES:
            return TOO_LARGE
        reply.tool_calls.extend(calls)
        reply.text, reply.reasoning = text.decode(), reasoning.decode()
        reply.cut_off = meaning == "cut_off"
        reply.refused = meaning == "refused" or bool(self._refusal)
        fail_if_only_reasoning(reply)
        return reply

    def _take_choice(self, choice: dict[str, Any]) -> None:
        if choice.get("error"):
            self.fault = diagnose(self.provider, 200, choice)
        if (reason := choice.get("finish_reason")) and isinstance(reason, str):
            # OpenRouter may call a block "error" or "stop", and keep the provider's own word beside that.
            if isinstance(native := choice.get("native_finish_reason"), str) and meaning_of(native) == "refused":
                reason = reason if meaning_of(reason) == "refused" else native
            self.reply.finish_reason = utf8(reason[:200]).decode()
        message = choice.get("delta" if self.streamed else "message", choice.get("message"))
        if not isinstance(message, dict):
            return
        self._has_message = True
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            self.add(self.reasoning, reasoning)
        elif isinstance(details := message.get("reasoning_details"), list):
            for detail in details:
                if isinstance(detail, dict):
                    self.add(self.reasoning, detail.get("text") or detail.get("summary"))
        self.add(self._refusal, message.get("refusal"))
        calls = message.get("tool_calls") or message.get("function_call")
        for call in calls if isinstance(calls, list) else [calls]:
            if isinstance(call, dict):
                self._take_call(call)
        content = message.get("content")
        if content is None or isinstance(content, str):
            self.add(self.text, content)
        elif isinstance(content, list):
            for part in content:
                self._take_part(part)
        else:
            self.fault = Fault(FaultKind.TRANSIENT, "the reply's content is not text")

    def _take_part(self, part: Any) -> None:
        if not isinstance(part, dict):
            self.add(self.text, part)
        elif part.get("type") in ("thinking", "reasoning"):
            thought = part.get("thinking") or part.get("reasoning") or part.get("text")
            for piece in thought if isinstance(thought, list) else [thought]:
                self.add(self.reasoning, piece.get("text") if isinstance(piece, dict) else piece)
        else:
            self.add(self.text, part.get("text"))
            self.add(self._refusal, part.get("refusal"))

    def _take_call(self, entry: dict[str, Any]) -> None:
        """A tool call, or in a stream the next piece of one."""
        piece, index = tool_call_of(entry), entry.get("index")
        index = index if isinstance(index, int) else None
        call = self._call_at.get(index)
        if call is None or not self.streamed or call.is_followed_by(piece, entry.get("id")):
            call = self._call_at[index] = _PartialCall(entry.get("id"))
            self._calls.append(call)
        call.id = call.id or entry.get("id")
        # Some servers repeat the name in every piece.
        if piece.name != call.name:
            call.name += piece.name
        call.arguments.append(piece.arguments)
        self.written += len(piece.name) + len(piece.arguments) + 1
