"""Puts together the tool calls that a stream sends in pieces."""

from dataclasses import dataclass, field
from typing import Any

from assay.domain.completions import ToolCall, is_json, tool_call_of


@dataclass
class _Partial:
    id: object
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class StreamedCalls:
    def __init__(self) -> None:
        self._calls: list[_Partial] = []
        self._by_index: dict[int | None, _Partial] = {}

    def add(self, entry: dict[str, Any], *, whole: bool) -> int:
        """Take a call, or the next piece of one, and give about how many characters that adds."""
        piece, index = tool_call_of(entry), entry.get("index")
        index = index if isinstance(index, int) else None
        call = self._by_index.get(index)
        if call is None or whole or _starts_another(call, piece, entry.get("id")):
            call = self._by_index[index] = _Partial(entry.get("id"))
            self._calls.append(call)
        # Some servers repeat the name in every piece.
        if piece.name != call.name:
            call.name += piece.name
        call.arguments.append(piece.arguments)
        return len(piece.name) + len(piece.arguments) + 1

    def calls(self) -> list[ToolCall]:
        return [ToolCall(call.name, "".join(call.arguments)) for call in self._calls]


def _starts_another(call: _Partial, piece: ToolCall, call_id: object) -> bool:
    """Some servers give every call the same index, or none."""
    if not (piece.name and call.name):
        return False
    if call_id and call.id:
        return call_id != call.id
    return piece.arguments.startswith("{") and is_json("".join(call.arguments))
